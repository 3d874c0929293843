/* What steptrace top shows, as lines of safe text with bytes that change the ink. */
#ifndef ST_TOOLS_TOP_PAGE_H
#define ST_TOOLS_TOP_PAGE_H

#include "base/buffer.h"
#include "top_reading.h"

#define ST_PLAIN "\1"
#define ST_BOLD "\2"
#define ST_FAINT "\3"
#define ST_GOOD "\4"
#define ST_BAD "\5"
#define ST_ACCENT "\6"
#define ST_HEADING "\7"
enum { ST_INKS = 8 };

enum st_top_sort {
    ST_BY_ORDER,
    ST_BY_RECENT,
    ST_BY_MEAN,
    ST_BY_SELF,
    ST_BY_MAX,
    ST_BY_NAME,
    ST_TOP_SORTS
};

extern const char *const st_top_sort_names[ST_TOP_SORTS];

struct st_top_view {
    const char *path;
    size_t width;
    bool has_unicode, shows_ranks;
    uint64_t loop; /* see st_top_loop_key; 0 for the busiest */
    enum st_top_sort sort;
    char filter[64];
    struct st_map folded; /* by a line's key: 1 if it is */
};

/* All zeros is empty. The body scrolls, beneath the head's last line. */
struct st_top_page {
    struct st_buffer head, body, values, findings, places;
    uint64_t *keys; /* of the body's lines: what stays the same from one reading to the next */
    size_t line_count, key_capacity;
};

/* Replaces what the page held. False without memory. */
bool st_top_compose(struct st_top_page *page, const struct st_top_reading *reading,
                    const struct st_top_view *view);
void st_top_page_free(struct st_top_page *page);

uint64_t st_top_loop_key(const struct st_loop *loop);

/* The place of the view's loop in the profile, which must have one. */
size_t st_top_chosen_loop(const struct steptrace_profile *profile, const struct st_top_view *view);

#endif
