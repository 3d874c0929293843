/* The table's sections on what goes on inside steps. Both are false without memory. */
#ifndef ST_FORMAT_TABLE_INSIDE_H
#define ST_FORMAT_TABLE_INSIDE_H

#include "format/table_parts.h"

bool st_table_functions(struct st_table *table);
bool st_table_ratios(struct st_table *table);

#endif
