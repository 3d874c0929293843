/* A row's path: the names from below the loop down to the row. */
#ifndef ST_TEXT_PATH_H
#define ST_TEXT_PATH_H

#include "profile/profile.h"
#include "text/labels.h"

/* As safe text, such as solve/cg. A name with a slash in it is quoted, and a very deep path loses
 * its middle. The root's path is the loop's name. */
void st_path_write(struct st_buffer *out, const struct st_loop *loop, uint32_t row,
                   struct st_labels *labels);

/* One name of such a path, or a value's. */
void st_path_write_name(struct st_buffer *out, const char *name, struct st_labels *labels);

#endif
