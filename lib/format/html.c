/* One self-contained page: the profile's JSON, its view, and the script that draws them. */
#include "base/buffer.h"
#include "format/html_assets.h"
#include "format/html_view.h"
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
    json = begin_data(out, "view-data");
    st_html_view(&json, profile);
    st_put(out, "</script>\n");
    st_putf(out, "<script type=\"module\">\n%s</script>\n</body>\n</html>\n",
            (const char *)st_html_script);
    return true;
}
