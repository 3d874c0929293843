#include "format/findings.h"

#include <inttypes.h>
#include <stdio.h>

char *st_finding_sentence(const struct steptrace_profile *profile, const struct st_loop *loop,
                          const struct st_finding *finding)
{
    (void)profile;
    const struct st_value *value = &loop->values[finding->value];
    char *sentence;
    if (asprintf(&sentence, "%s stopped being finite in iteration %" PRIu64 ".", value->name,
                 value->first_non_finite_iteration) < 0)
        return NULL;
    return sentence;
}

bool st_top_finding(const struct steptrace_profile *profile, char **sentence)
{
    *sentence = NULL;
    for (size_t i = 0; i < profile->loop_count; i++) {
        struct st_findings findings;
        if (!st_explain(profile->loops[i], &findings))
            return false;
        bool unusual = st_findings_unusual(&findings);
        if (unusual)
            *sentence = st_finding_sentence(profile, profile->loops[i], &findings.items[0]);
        st_findings_free(&findings);
        if (unusual)
            return *sentence != NULL;
    }
    return true;
}
