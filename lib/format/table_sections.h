/* The figures that only some rows have. Each section repeats the part of the tree that has them. */
#ifndef ST_FORMAT_TABLE_SECTIONS_H
#define ST_FORMAT_TABLE_SECTIONS_H

#include "format/table_parts.h"

/* GPU time, threads, quantities and ranks, after the tree. False without memory. */
bool st_table_sections(struct st_table *table);

#endif
