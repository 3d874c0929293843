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

void st_path_add(struct st_json *json, cJSON *object, const struct st_loop *loop, uint32_t row)
{
    const char *names[ST_MAX_DEPTH + 1];
    size_t count = 0;
    for (; row > 0 && count <= ST_MAX_DEPTH; row = loop->rows[row].parent)
        names[count++] = loop->rows[row].name;
    cJSON *path = st_json_array(json, object, "path");
    while (count)
        st_json_string(json, path, NULL, names[--count]);
}
