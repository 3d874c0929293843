#include "text/path.h"

#include <string.h>

enum { NAME_WIDTH = 60, KEPT_AT_EACH_END = 4 };

static const char *ancestor_name(const struct st_loop *loop, uint32_t row, uint32_t depth)
{
    while (loop->rows[row].depth > depth)
        row = loop->rows[row].parent;
    return loop->rows[row].name;
}

void st_path_write_name(struct st_buffer *out, const char *name, struct st_labels *labels)
{
    struct st_label label = st_label(labels, name, NAME_WIDTH);
    const char *quote = strchr(label.text, '/') ? "\"" : "";
    st_putf(out, "%s%s%s", quote, label.text, quote);
}

void st_path_write(struct st_buffer *out, const struct st_loop *loop, uint32_t row,
                   struct st_labels *labels)
{
    uint32_t last = loop->rows[row].depth;
    for (uint32_t depth = 1; depth < last; depth++) {
        if (depth > KEPT_AT_EACH_END && depth + KEPT_AT_EACH_END < last) {
            st_put(out, "...");
            depth = last - KEPT_AT_EACH_END;
        } else {
            st_path_write_name(out, ancestor_name(loop, row, depth), labels);
        }
        st_put_char(out, '/');
    }
    st_path_write_name(out, loop->rows[row].name, labels);
}
