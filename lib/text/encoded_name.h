/* Names and paths for line-based formats. What would break the format is
 * written as %XX, as in a URL, so names that differ stay different. The empty name is %00. */
#ifndef ST_TEXT_ENCODED_NAME_H
#define ST_TEXT_ENCODED_NAME_H

#include "base/buffer.h"
#include "profile/profile.h"

struct st_encoding {
    char separator;      /* between the names of a path, and so encoded within them; or 0 */
    const char *escaped; /* characters that the format reads right after a backslash; or NULL */
    /* Whether the format's readers would misread the character `at`, within `name`; or NULL. */
    bool (*is_reserved)(const char *name, const char *at);
};

void st_encode_name(struct st_buffer *out, const struct st_encoding *encoding, const char *name);

/* The names from beneath the loop's root down to `row`. */
void st_encode_path(struct st_buffer *out, const struct st_encoding *encoding,
                    const struct st_loop *loop, uint32_t row);

#endif
