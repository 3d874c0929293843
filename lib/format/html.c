/* One self-contained page: the profile's JSON, the findings, and the script that draws them. */
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "format/findings.h"
#include "format/html_assets.h"
#include "format/printers.h"
#include "json/write_value.h"

/* The policy forbids the page any use of the network. */
static const char page_head[] =
    "<!DOCTYPE html>\n"
    "<html lang=\"en\">\n"
    "<head>\n"
    "<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<title>steptrace</title>\n"
    "<link rel=\"icon\" href=\"data:,\">\n";

static void add_index(struct st_json *json, cJSON *to, const char *key, uint32_t index)
{
    if (index != ST_NONE)
        st_json_integer(json, to, key, index);
}

static void add_spike_links(struct st_json *json, cJSON *to, const struct st_loop *loop,
                            const struct st_spike *spike)
{
    add_index(json, to, "value", spike->value_count ? spike->values[0].index : ST_NONE);
    for (uint32_t i = 0; i < loop->slowest_count; i++)
        if (spike->trace == &loop->slowest[i])
            add_index(json, to, "slowest", i);
}

static bool add_finding(struct st_json *json, cJSON *list, const struct steptrace_profile *profile,
                        const struct st_loop *loop, const struct st_finding *finding)
{
    static const char *const kinds[ST_FINDING_KINDS] = {
        [ST_FINDING_NON_FINITE] = "non-finite",
        [ST_FINDING_SPIKE] = "spike",
        [ST_FINDING_DRIFT] = "drift",
        [ST_FINDING_PHASE] = "phase",
        [ST_FINDING_RANK_IMBALANCE] = "ranks",
        [ST_FINDING_THREAD_IMBALANCE] = "threads",
        [ST_FINDING_COST] = "cost",
        [ST_FINDING_PERIODIC] = "periodic",
    };
    char *sentence = st_finding_sentence(profile, loop, finding);
    if (!sentence)
        return false;
    cJSON *to = st_json_object(json, list, NULL);
    st_json_string(json, to, "kind", kinds[finding->kind]);
    st_json_string_copy(json, to, "sentence", sentence);
    free(sentence);
    if (finding->kind == ST_FINDING_SPIKE) {
        add_spike_links(json, to, loop, &finding->spike);
    } else {
        add_index(json, to, "row", finding->row);
        add_index(json, to, "value", finding->value);
    }
    return true;
}

static bool print_findings(struct st_buffer *out, const struct steptrace_profile *profile,
                           const struct st_print_options *options)
{
    (void)options;
    struct st_json json;
    cJSON *loops = st_json_array(&json, st_json_start(&json), "loops");
    for (size_t i = 0; i < profile->loop_count && !json.failed; i++) {
        struct st_findings findings = {0};
        json.failed |= !st_explain(profile->loops[i], &findings);
        cJSON *to = st_json_object(&json, loops, NULL);
        st_json_bool(&json, to, "unusual", st_findings_unusual(&findings));
        st_json_integer(&json, to, "more_spikes", findings.more_spikes);
        cJSON *list = st_json_array(&json, to, "findings");
        for (size_t at = 0; at < findings.count; at++)
            if (!add_finding(&json, list, profile, profile->loops[i], &findings.items[at]))
                json.failed = true;
        st_findings_free(&findings);
    }
    return st_json_print(&json, out, false);
}

/* Without a "<", no name can end the element or open a comment. JSON has it only in strings. */
static bool embed_json(struct st_buffer *out, const char *id, st_printer *print,
                       const struct steptrace_profile *profile,
                       const struct st_print_options *options)
{
    struct st_buffer text = {0};
    bool printed = print(&text, profile, options);
    char *json = st_buffer_take(&text, NULL);
    printed = printed && json;
    st_putf(out, "<script type=\"application/json\" id=\"%s\">\n", id);
    for (const char *rest = json; printed && *rest;) {
        size_t length = strcspn(rest, "<");
        st_put_bytes(out, rest, length);
        for (rest += length; *rest == '<'; rest++)
            st_put(out, "\\u003c");
    }
    st_put(out, "</script>\n");
    free(json);
    return printed;
}

bool st_print_html(struct st_buffer *out, const struct steptrace_profile *profile,
                   const struct st_print_options *options)
{
    st_putf(out, "%s<style>\n%s</style>\n</head>\n<body>\n", page_head,
            (const char *)st_html_style);
    st_put(out, "<noscript>This report draws itself with JavaScript.</noscript>\n");
    if (!embed_json(out, "profile-data", st_print_json, profile, options) ||
        !embed_json(out, "findings-data", print_findings, profile, options))
        return false;
    st_putf(out, "<script type=\"module\">\n%s</script>\n</body>\n</html>\n",
            (const char *)st_html_script);
    return true;
}
