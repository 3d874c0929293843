/* The `json` and `jsonl` formats. */
#include "format/printers.h"
#include "json/write.h"

bool st_print_json(struct st_buffer *out, const struct steptrace_profile *profile,
                   const struct st_print_options *options)
{
    (void)options;
    st_json_profile(&(struct st_json){.out = out, .layout = ST_JSON_LINES}, profile, true);
    return true;
}

bool st_print_jsonl(struct st_buffer *out, const struct steptrace_profile *profile,
                    const struct st_print_options *options)
{
    (void)options;
    st_json_profile(&(struct st_json){.out = out}, profile, false);
    return true;
}
