/* One self-contained page: the profile's JSON, the findings, and the script that draws them. */
#include <stdlib.h>

#include "base/buffer.h"
#include "format/findings.h"
#include "format/html_assets.h"
#include "format/printers.h"
#include "json/write.h"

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

static void add_index(struct st_json *json, const char *key, uint32_t index)
{
    if (index != ST_NONE)
        st_json_integer(json, key, index);
}

static void add_spike_links(struct st_json *json, const struct st_loop *loop,
                            const struct st_spike *spike)
{
    add_index(json, "value", spike->value_count ? spike->values[0].index : ST_NONE);
    for (uint32_t i = 0; i < loop->slowest_count; i++)
        if (spike->trace == &loop->slowest[i])
            add_index(json, "slowest", i);
}

static void add_finding(struct st_json *json, const struct steptrace_profile *profile,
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
    json->out->failed |= !sentence;
    st_json_object(json, NULL);
    st_json_string(json, "kind", kinds[finding->kind]);
    st_json_string(json, "sentence", sentence);
    free(sentence);
    if (finding->kind == ST_FINDING_SPIKE) {
        add_spike_links(json, loop, &finding->spike);
    } else {
        add_index(json, "row", finding->row);
        add_index(json, "value", finding->value);
    }
    st_json_end(json);
}

static void add_findings(struct st_json *json, const struct steptrace_profile *profile)
{
    st_json_object(json, NULL);
    st_json_array(json, "loops");
    for (size_t i = 0; i < profile->loop_count; i++) {
        struct st_findings findings = {0};
        json->out->failed |= !st_explain(profile->loops[i], &findings);
        st_json_object(json, NULL);
        st_json_bool(json, "unusual", st_findings_unusual(&findings));
        st_json_integer(json, "more_spikes", findings.more_spikes);
        st_json_array(json, "findings");
        for (size_t at = 0; at < findings.count; at++)
            add_finding(json, profile, profile->loops[i], &findings.items[at]);
        st_json_end(json);
        st_json_end(json);
        st_findings_free(&findings);
    }
    st_json_end(json);
    st_json_end(json);
}

/* Without a "<", no name can end the element or open a comment. */
static bool is_markup(uint32_t code_point)
{
    return code_point == '<';
}

/* The caller ends the element. */
static struct st_json begin_data(struct st_buffer *out, const char *id)
{
    st_putf(out, "<script type=\"application/json\" id=\"%s\">\n", id);
    return (struct st_json){.out = out, .layout = ST_JSON_LINES, .escapes = is_markup};
}

bool st_print_html(struct st_buffer *out, const struct steptrace_profile *profile,
                   const struct st_print_options *options)
{
    (void)options;
    st_putf(out, "%s<style>\n%s</style>\n</head>\n<body>\n", page_head,
            (const char *)st_html_style);
    st_put(out, "<noscript>This report draws itself with JavaScript.</noscript>\n");
    struct st_json json = begin_data(out, "profile-data");
    st_json_profile(&json, profile, true);
    st_put(out, "</script>\n");
    json = begin_data(out, "findings-data");
    add_findings(&json, profile);
    st_put(out, "</script>\n");
    st_putf(out, "<script type=\"module\">\n%s</script>\n</body>\n</html>\n",
            (const char *)st_html_script);
    return true;
}
