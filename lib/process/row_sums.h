/* One row's calls on one thread, or in one inbox. Durations wait in short columns, and enter the
 * distributions when a column is full or a report wants them. */
#ifndef ST_PROCESS_ROW_SUMS_H
#define ST_PROCESS_ROW_SUMS_H

#include "process/durations.h"
#include "process/raw_trace.h"
#include "profile/objects.h"

enum { ST_WAITING_CALLS = ST_MOST_DURATIONS, ST_WAITING_ITERATIONS = 32 };

/* What only some calls have. */
struct st_extras {
    uint64_t added_ns, worker_ns;
    const char *object; /* whose call was the longest beyond its usual ones */
    uint64_t object_leap_ns;
};

/* How a row's time in an iteration divides among the threads that worked for it. */
struct st_shares {
    uint64_t busiest_ns;
    uint64_t given_ns; /* a worker's: the part of its time that the inbox has */
    uint32_t threads;
    bool counted;  /* a worker's: the inbox has counted this thread */
    bool has_span; /* so the time says nothing about the threads that ended the calls */
};

struct st_row_sums {
    /* For the short way: see fold_plain.c. Its guesses at the next step save it a lookup. */
    _Alignas(ST_CACHE_LINE) uint64_t begin_code; /* 0 until it may go that way */
    uint64_t end_code;
    struct st_row_sums *parent, *first_child, *next_sibling;
    uint64_t open_ns;     /* when the open call began */
    uint64_t siblings_ns; /* what its parent's call had spent in children by then */

    /* Of the open iteration, while it is listed in its iteration's sums. */
    bool listed;
    bool unusual; /* it has something in `overflow`, `extras`, `shares` or `amounts` */
    bool has_appeared;
    uint8_t call_count, ended_calls; /* in `calls`; those of ended iterations come first */
    uint8_t iteration_count, iteration_room;
    struct st_raw_label begin, end;
    uint64_t ns, self_ns;
    struct st_row_sums *next_listed;
    uint64_t start_ns;

    /* Of the thread's ended iterations. */
    uint64_t after_last, last_ns;       /* one more than the latest in which it ran */
    uint64_t self_sum_ns, start_sum_ns; /* over those that wait */
    uint64_t first_inner, last_inner;   /* an inner loop's iterations in the open one */
    uint32_t depth;

    uint32_t calls[ST_WAITING_CALLS];
    uint32_t iteration_ns[ST_WAITING_ITERATIONS];
    uint32_t iterations[ST_WAITING_ITERATIONS]; /* the low bits of their numbers */

    struct st_distribution overflow; /* the open iteration's calls that `calls` cannot hold */
    struct st_extras extras;
    struct st_shares shares;
    struct st_figures *figures; /* what has left the columns and is not yet published, or NULL */
    _Atomic int *roomy_histograms;
    struct st_objects *objects; /* not yet published, or NULL */
    uint64_t objects_since;
    struct st_amounts *amounts; /* or NULL */
};

/* A guess that is never right. */
extern struct st_row_sums st_no_guess;

/* See st_roomy. NULL without memory. */
struct st_row_sums *st_row_sums_new(uint32_t row, _Atomic int *roomy_histograms);
void st_row_sums_free(struct st_row_sums *row_sums);

/* Its `figures`, which spare it the loop's lock. Rows get them while roomy histograms last. */
struct st_figures *st_row_sums_figures(struct st_row_sums *row_sums);

/* NULL without memory. */
struct st_amounts *st_row_sums_amounts(struct st_row_sums *row_sums);

/* Those that return a bool are false if something was lost for lack of memory. */

/* If the column is full, ended calls must have been drained. So too for st_row_sums_hand_over. */
bool st_row_sums_add_call_slowly(struct st_row_sums *row_sums, uint64_t ns);

/* False if it must be added slowly. */
static inline bool st_row_sums_add_call_quickly(struct st_row_sums *row_sums, uint64_t ns)
{
    size_t count = row_sums->call_count;
    if (__builtin_expect(ns >= ST_SHORT_NS || count == ST_WAITING_CALLS, 0))
        return false;
    row_sums->calls[count] = (uint32_t)ns;
    row_sums->call_count = count + 1;
    return true;
}

bool st_row_sums_add_object(struct st_row_sums *row_sums, const char *object, uint64_t ns,
                            uint64_t iteration);

static inline uint64_t st_row_sums_open_calls(const struct st_row_sums *row_sums)
{
    return row_sums->call_count - row_sums->ended_calls + row_sums->overflow.count;
}

/* What becomes of the open iteration's calls, self time and sums: another row of that iteration
 * takes them over; or they count, all but the self time; or they are forgotten. */
bool st_row_sums_hand_over(struct st_row_sums *from, struct st_row_sums *into);
bool st_row_sums_count_calls(struct st_row_sums *row_sums, struct st_figures *into);
void st_row_sums_forget_calls(struct st_row_sums *row_sums);

/* Empties the column of ended iterations' calls. */
bool st_row_sums_drain_calls(struct st_row_sums *row_sums, struct st_figures *into);

/* How many threads a row has is known only at the end. Until st_finish_threads, `imbalance_sum`
 * holds the busiest one's parts of the whole, and `lost_ns` the time of the others. */
void st_row_sums_count_threads(const struct st_row_sums *row_sums, struct st_thread_figures *into);
void st_finish_threads(struct st_figures *figures);

/* These leave `from` empty, with its histograms' room. */
bool st_figures_move(struct st_figures *into, struct st_figures *from);
bool st_distribution_move(struct st_distribution *into, struct st_distribution *from);

#endif
