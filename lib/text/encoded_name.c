#include "text/encoded_name.h"

#include <ctype.h>
#include <string.h>

#include "base/utf8.h"

/* Those that end a line for some reader, or that a terminal would obey. */
static bool is_control(uint32_t code_point)
{
    return code_point < 0x20 || (code_point >= 0x7f && code_point <= 0x9f) ||
           code_point == 0x2028 || code_point == 0x2029;
}

static bool looks_encoded(const char *at)
{
    return at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
}

void st_encode_name(struct st_buffer *out, const struct st_encoding *encoding, const char *name)
{
    if (!*name)
        st_put(out, "%00");
    for (const char *at = name; *at;) {
        uint32_t code_point;
        size_t length = st_utf8_decode(at, &code_point);
        bool encode = !length || is_control(code_point) || looks_encoded(at) ||
                      *at == encoding->separator ||
                      (encoding->is_reserved && encoding->is_reserved(name, at));
        if (encoding->escaped && strchr(encoding->escaped, *at))
            st_put_char(out, '\\');
        for (const char *end = at + (length ? length : 1); at < end; at++) {
            if (encode)
                st_putf(out, "%%%02X", (unsigned char)*at);
            else
                st_put_char(out, *at);
        }
    }
}

void st_encode_path(struct st_buffer *out, const struct st_encoding *encoding,
                    const struct st_loop *loop, uint32_t row)
{
    const char *names[ST_MAX_DEPTH];
    for (uint32_t i = 0, count = st_row_path(loop, row, names); i < count; i++) {
        if (i)
            st_put_char(out, encoding->separator);
        st_encode_name(out, encoding, names[i]);
    }
}
