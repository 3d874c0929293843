/* The folder through which the program's processes tell `steptrace run` what became of their
 * events: see ST_RUN_RECEIPT. */
#ifndef ST_TOOLS_RECEIPT_H
#define ST_TOOLS_RECEIPT_H

#include <stdbool.h>
#include <stddef.h>

struct st_receipt {
    bool no_event_arrived;
    size_t unfinished_processes;
};

/* Makes the folder and names it in the environment. NULL is a failure, and the program can run all
 * the same. */
char *st_receipt_open(void);

/* Whether any process has recorded so far. NULL gives false. */
bool st_receipt_has_event(const char *path);

/* Removes the folder and frees its path. NULL gives all zeros. */
struct st_receipt st_receipt_close(char *path);

#endif
