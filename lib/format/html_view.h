/* The figures that the page draws beside the profile's own. script/profile.js has their types. */
#ifndef ST_FORMAT_HTML_VIEW_H
#define ST_FORMAT_HTML_VIEW_H

#include "json/writer.h"

void st_html_view(struct st_json *json, const struct steptrace_profile *profile);

/* These add to a loop's object. In html_findings.c. */
void st_html_findings(struct st_json *json, const struct steptrace_profile *profile,
                      const struct st_loop *loop);
void st_html_stutters(struct st_json *json, const struct st_loop *loop);
void st_html_fits(struct st_json *json, const struct st_loop *loop);

#endif
