/* What the hosts record. */
#ifndef ST_TESTS_WORKLOAD_H
#define ST_TESTS_WORKLOAD_H

#include "format/printers.h"

extern const char *const formats[];
enum { FORMAT_COUNT = ST_FORMAT_COUNT };

/* An `output` setting that writes each format to a file named after it. */
const char *every_output(void);

/* Makes script_now the clock, and leaves the settings alone. */
void use_scripted_clock(void);

/* Iterations of the loop "animate", each with one step "solve". By script_now it takes 1000 ns. */
void plain_iterations(long count);

/* Iterations of the loop "animate" with every kind of record, a worker thread, values that are
 * extreme or not finite, a spike and mistakes. They do no floating-point arithmetic that traps. */
void varied_iterations(int count);

/* What happens outside any loop shares one trace, which grows until it is full. */
void fill_the_programs_trace(void);

/* The run so far, which the caller frees. */
char *report_text(const char *format);

/* Runs the function on a new thread and waits for it. */
void on_thread(void *(*function)(void *), void *argument);

#endif
