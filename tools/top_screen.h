/* The terminal side of steptrace top, on ncurses. */
#ifndef ST_TOOLS_TOP_SCREEN_H
#define ST_TOOLS_TOP_SCREEN_H

#include "top_page.h"

enum { ST_NO_SCREEN = -1 };

/* Runs until the user quits. Returns the exit status, or ST_NO_SCREEN if the terminal cannot do. */
int st_top_show(struct st_top_view *view, double delay_s);

#endif
