/* How much room a character takes on a terminal. Unlike wcwidth, this needs no locale. */
#ifndef ST_TEXT_WIDTH_H
#define ST_TEXT_WIDTH_H

#include <stdint.h>

/* 0, 1 or 2 columns, or -1 for a control or an invisible formatting character. */
int st_character_width(uint32_t code_point);

#endif
