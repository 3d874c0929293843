/* Helps the user to choose a name for --iteration. */
#ifndef ST_CONNECT_ADVICE_H
#define ST_CONNECT_ADVICE_H

#include <stdbool.h>

/* For a run in which no iteration ended. `loop` is the name that was asked for, or NULL. */
void st_advise(const char *loop, bool loop_began);

#endif
