/* Forked processes that write no last report. Many leave by _exit, where none of our code runs, so
 * they are counted in memory that they share with the first process, which tells the user. */
#ifndef ST_RUNTIME_CHILDREN_H
#define ST_RUNTIME_CHILDREN_H

/* As early as can be, since a program may fork before it first calls us. */
void st_children_start(void);

/* This process has begun to record, or has made a report of its work. */
void st_children_note_work(void);
void st_children_note_report(void);

void st_children_at_exit(void);

#endif
