/* One profile made by hand, so that a printer can be shown any figures. It is freed at exit. */
#ifndef ST_TESTS_FORMAT_FIXTURE_H
#define ST_TESTS_FORMAT_FIXTURE_H

#include "profile/profile.h"
#include "support/test.h"

#define US UINT64_C(1000)
#define MS (1000 * US)

struct steptrace_profile *profile(void);
const char *string(const char *text);

/* A loop with so many counted iterations of `ns` each, the last of which has an empty trace. */
struct st_loop *add_loop(const char *name, uint64_t iterations, uint64_t ns);
struct st_loop *add_implicit_loop(uint64_t ns);

/* A row with `calls` calls of `ns` each, which come out of its parent's self time. */
uint32_t add_row(struct st_loop *loop, uint32_t parent, enum st_kind kind, const char *name,
                 uint64_t calls, uint64_t ns);
uint32_t add_step(struct st_loop *loop, uint32_t parent, const char *name, uint64_t calls,
                  uint64_t ns);

/* Their time takes nothing from the parent's self time. */
uint32_t add_worker_step(struct st_loop *loop, uint32_t parent, const char *name, uint64_t calls,
                         uint64_t ns);
uint32_t add_timed_elsewhere(struct st_loop *loop, uint32_t parent, const char *name,
                             uint64_t calls, uint64_t ns);

void add_gpu_calls(struct st_loop *loop, uint32_t row, uint64_t calls, uint64_t ns);
void set_bytes(struct st_loop *loop, uint32_t row, st_wide bytes);
void set_cpu_time(struct st_loop *loop, uint32_t row, uint64_t ns);
struct st_value *add_sample(struct st_loop *loop, const char *name, double x);

/* Appends to the last trace. The result is good until the next call. */
struct st_trace_record *add_record(struct st_loop *loop, uint64_t t_ns, enum st_trace_op op,
                                   const char *name);

/* Puts the rows in order, and gives the format's body. The text is good until the next call. */
const char *print(const char *format);
const char *print_in_colour(const char *format);

/* The name of each format that appends lines of text, and then NULL. */
const char *text_format(size_t index);

/* Shows both texts in full if they differ. */
void assert_text(const char *text, const char *wanted);

/* The text from the first `part` on. */
const char *from(const char *text, const char *part);

size_t widest_line(const char *text);

#endif
