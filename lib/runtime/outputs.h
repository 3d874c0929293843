/* Writing reports to the configured outputs. The caller holds st_runtime.control. */
#ifndef ST_RUNTIME_OUTPUTS_H
#define ST_RUNTIME_OUTPUTS_H

#include "runtime/state.h"

struct st_report {
    enum { ST_AT_INTERVAL, ST_AT_FLUSH, ST_AT_END } occasion;
    struct steptrace_profile *window; /* NULL if it is empty */
    struct steptrace_profile *run;    /* NULL if no output wants it */
    bool is_merge;                    /* of ranks, which this rank writes for them all */
    bool one_of_many;                 /* other ranks write reports of their own */
};

/* Tells the user now of each file that could not be written later. */
int st_outputs_check(struct st_output_list *list, struct st_error *error);

/* Lets a new list carry on with the files that an old one has begun. */
void st_outputs_inherit(struct st_output_list *list, struct st_output_list *old);

/* For a forked child: keeps only the outputs that name the process. */
void st_outputs_leave_to_parent(struct st_output_list *list);

/* Undoes that, for a worker. */
void st_outputs_take_back(struct st_output_list *list);

enum st_reporter st_outputs_reporter(const struct st_output_list *list);

bool st_outputs_want_run_midway(const struct st_output_list *list);

/* Writes all that it can, and tells the user of each new failure. If memory is short, the
 * profiles lose their traces and history. */
int st_outputs_write(struct st_output_list *list, const struct st_report *report,
                     struct st_error *error);

#endif
