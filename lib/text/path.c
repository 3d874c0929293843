#include "text/path.h"

#include <string.h>

enum { NAME_WIDTH = 60, KEPT_AT_EACH_END = 4 };

void st_path_write_name(struct st_buffer *out, const char *name, struct st_labels *labels)
{
    struct st_label label = st_label(labels, name, NAME_WIDTH);
    const char *quote = strchr(label.text, '/') ? "\"" : "";
    if (labels->for_page)
        quote = ST_NAME_FENCE;
    st_putf(out, "%s%s%s", quote, label.text, quote);
}

void st_path_write(struct st_buffer *out, const struct st_loop *loop, uint32_t row,
                   struct st_labels *labels)
{
    const char *names[ST_MAX_DEPTH];
    uint32_t last = st_row_path(loop, row, names);
    for (uint32_t depth = 1; depth < last; depth++) {
        if (depth > KEPT_AT_EACH_END && depth + KEPT_AT_EACH_END < last) {
            st_put(out, "...");
            depth = last - KEPT_AT_EACH_END;
        } else {
            st_path_write_name(out, names[depth - 1], labels);
        }
        st_put(out, labels->for_page ? " › " : "/");
    }
    st_path_write_name(out, loop->rows[row].name, labels);
}
