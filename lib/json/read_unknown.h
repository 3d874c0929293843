/* Lists what the reader passes over, so that a command that rewrites the file can say so. */
#ifndef ST_JSON_READ_UNKNOWN_H
#define ST_JSON_READ_UNKNOWN_H

#include "json/read_node.h"

/* The node's member `key`, or with a NULL key the node. With a `word`, only that is unknown. */
void st_read_note_unknown(const struct st_node *node, const char *key, const char *word);

/* Each member of an object that this release never writes there. */
void st_read_note_unknown_fields(const struct st_node *node);

#endif
