/* The table's main part: the tree of rows with the host's times. */
#ifndef ST_FORMAT_TABLE_TREE_H
#define ST_FORMAT_TABLE_TREE_H

#include "format/table_parts.h"

/* It warns wherever children add up to more than their parent. False without memory. */
bool st_table_tree(struct st_table *table);

#endif
