/* Runs a program as if the user had started it directly. */
#ifndef ST_TOOLS_CHILD_H
#define ST_TOOLS_CHILD_H

#include <stdbool.h>

/* Searches PATH, passes signals on and waits. Returns the wait status, or -1 with errno set if the
 * program could not start. Signals are left blocked. `tend` is called ten times a second, for as
 * long as it returns true. */
int st_child_run(char **argv, bool (*tend)(void *), void *argument);

/* The exit status for a wait status. If a signal killed the program, it kills us too. */
int st_child_mirror(int status);

#endif
