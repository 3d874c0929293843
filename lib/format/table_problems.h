/* Problems in plain words. Each line starts with the kind's name in the JSON, to search for. */
#ifndef ST_FORMAT_TABLE_PROBLEMS_H
#define ST_FORMAT_TABLE_PROBLEMS_H

#include "format/table_parts.h"

void st_table_problems(struct st_table *table, const struct st_problems *problems, bool in_loop);

#endif
