#include "analyse/explain.h"

#include <stdlib.h>

#include "base/array.h"

bool st_explain(const struct st_loop *loop, struct st_findings *findings)
{
    *findings = (struct st_findings){0};
    for (uint32_t i = 0; i < loop->value_count; i++) {
        if (!loop->values[i].non_finite)
            continue;
        if (!ST_RESERVE(findings->items, findings->capacity, findings->count + 1)) {
            st_findings_free(findings);
            return false;
        }
        findings->items[findings->count++] =
            (struct st_finding){.kind = ST_FINDING_NON_FINITE, .row = ST_NONE, .value = i};
    }
    return true;
}

void st_findings_free(struct st_findings *findings)
{
    free(findings->items);
    *findings = (struct st_findings){0};
}

bool st_findings_unusual(const struct st_findings *findings)
{
    return findings->count && findings->items[0].kind != ST_FINDING_PERIODIC;
}
