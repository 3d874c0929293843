/* Names as safe, short text that still tells them apart. */
#ifndef ST_TEXT_LABELS_H
#define ST_TEXT_LABELS_H

#include "base/map.h"
#include "text/text.h"

/* The names shown so far. All zeros is none. */
struct st_labels {
    struct st_map numbers; /* a text's hash and a name: that name's number among those alike */
    bool failed;           /* memory ran out, so labels may be alike */
    bool for_page;         /* path.h then puts ST_NAME_FENCE on both sides of each name */
};

/* Safe text never holds it, so the page can restyle a sentence's figures and leave its names. */
#define ST_NAME_FENCE "\x1f"

/* As st_name_text, but where an earlier name looked the same it ends in " #2", " #3" and so on.
 * Names are told apart by address, so they must be one profile's strings. */
struct st_label st_label(struct st_labels *labels, const char *name, size_t width);

/* As st_name_text_showing. */
struct st_label st_label_showing(struct st_labels *labels, const char *name, size_t width,
                                 size_t offset);

/* False if memory ran out at any time. */
bool st_labels_free(struct st_labels *labels);

#endif
