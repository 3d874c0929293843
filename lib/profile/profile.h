/* The result of a run or of one window of it, as plain data.
 *
 * Every string is valid UTF-8 and belongs to the profile, which holds one copy of each: within a
 * profile, equal strings are equal pointers. Strings may hold control characters. */
#ifndef ST_PROFILE_PROFILE_H
#define ST_PROFILE_PROFILE_H

#include "base/map.h"
#include "base/order.h"
#include "profile/bands.h"
#include "profile/figures.h"
#include "profile/functions.h"
#include "profile/history.h"
#include "profile/memory.h"
#include "profile/moments.h"
#include "profile/objects.h"
#include "profile/outliers.h"
#include "profile/pace.h"
#include "profile/trace.h"

enum { ST_MAX_DEPTH = 256, ST_MAX_ROWS = 16384 };

/* No count passes this, which leaves room to add two. */
#define ST_MAX_COUNT (UINT64_C(1) << 62)

#define ST_IMPLICIT_LOOP_NAME "program"

enum st_merge { ST_MERGE_RUNS, ST_MERGE_RANKS };

enum st_kind { ST_KIND_ITERATION, ST_KIND_STEP, ST_KIND_MARK, ST_KIND_LOOP, ST_KINDS };

enum st_problem_kind {
    ST_PROBLEM_UNCLOSED,
    ST_PROBLEM_UNMATCHED_END,
    ST_PROBLEM_CLOCK_BACKWARDS,
    ST_PROBLEM_LIMIT,
    ST_PROBLEM_KINDS
};

/* What was passed, for a problem of kind `limit`. */
enum st_limit {
    ST_LIMIT_NULL_NAME,
    ST_LIMIT_NAME_LENGTH,
    ST_LIMIT_NAMES,
    ST_LIMIT_MEMORY,
    ST_LIMIT_ROWS, /* values and problems too */
    ST_LIMIT_DEPTH,
    ST_LIMITS
};

/* What lies behind a problem, where that is known. */
enum st_cause {
    ST_CAUSE_NONE,
    ST_CAUSE_OTHER_THREAD,      /* a step began on one thread and ended on another */
    ST_CAUSE_OVERLAP,           /* steps on one thread do not nest, as with fibers */
    ST_CAUSE_REENTERED,         /* a loop began again inside its own iteration */
    ST_CAUSE_WARMUP_PARENT,     /* work began beneath a warm-up iteration that had ended */
    ST_CAUSE_SPAN_NEVER_ENDED,  /* its first iteration is a lower bound */
    ST_CAUSE_HISTORY_FULL,      /* a row or a value has figures and no history */
    ST_CAUSE_FIGURES_ONLY,      /* a report lacked the memory for traces and history */
    ST_CAUSE_QUANTITY_LEFT_OUT, /* the list was full, or had its name with another unit */
    ST_CAUSE_BUDGETS_DIFFER,    /* so a merge has none */
    ST_CAUSE_NUMBERS_DIFFER, /* ranks' first_iteration, so their merge has no history or sample */
    ST_CAUSES
};

enum st_unit {
    ST_UNIT_AUTO,
    ST_UNIT_NS,
    ST_UNIT_US,
    ST_UNIT_MS,
    ST_UNIT_S,
    ST_UNIT_HMS,
    ST_UNIT_H_MIN_SEC,
    ST_UNIT_MIN_SEC,
    ST_UNITS
};

/* As the JSON and the settings spell them. */
extern const char *const st_kind_names[ST_KINDS];
extern const char *const st_problem_names[ST_PROBLEM_KINDS];
extern const char *const st_limit_names[ST_LIMITS];
extern const char *const st_cause_names[ST_CAUSES];
extern const char *const st_unit_names[ST_UNITS];

/* Each rank's total time in a row, over the ranks that have the row. Empty until ranks merge. */
struct st_rank_figures {
    struct st_moments total_ns;
    int64_t min_rank, max_rank;
    st_wide sum_squares; /* of the totals, so that the order of merging changes no digit */
};

/* The same for its work: see profile/work.h. */
struct st_rank_work {
    st_wide total_ns, most_ns;
    int64_t slowest_rank;
};

struct st_row {
    const char *name;
    enum st_kind kind;
    uint32_t parent; /* ST_NONE for the root, which is row 0 */
    uint32_t depth;
    uint32_t end; /* one past its last descendant; the next sibling, if it has one */
    bool is_wait; /* its time is waiting, not work; so is that of the rows beneath it */
    struct st_figures figures;
    struct st_row_misses misses;    /* a window has none */
    struct st_objects *objects;     /* or NULL, as in a window */
    struct st_functions *functions; /* likewise */
    struct st_rank_figures ranks;
    struct st_rank_figures common; /* the same over the loop's common_iterations, if it has any */
    struct st_rank_work work;
    double *band_ns;                         /* its time in each of ST_BANDS, or NULL */
    struct st_series *history, *gpu_history; /* or NULL */
};

struct st_value {
    const char *name;
    struct st_moments samples;
    uint64_t non_finite, first_non_finite_iteration;
    struct st_series *history; /* or NULL */
};

struct st_problem {
    enum st_problem_kind kind;
    const char *name; /* or NULL */
    uint64_t count, first_iteration;
    uint32_t limits; /* a bit for each enum st_limit */
    enum st_cause cause;
};

/* With its name, what tells one problem from another. A mistake has one entry, whatever its cause.
 */
static inline uint32_t st_problem_key(enum st_problem_kind kind, enum st_cause cause)
{
    return kind == ST_PROBLEM_LIMIT ? kind + cause * ST_PROBLEM_KINDS : kind;
}

struct st_problems {
    struct st_problem *items;
    size_t count, capacity;
    struct st_map index;
};

/* The loop's `iterations` is its root's number of calls. */
struct st_loop {
    const char *name;
    bool implicit;
    uint64_t warmup_iterations;
    st_wide warmup_ns;
    uint64_t ended;      /* iterations ended so far in the run, warm-up and earlier windows too */
    uint64_t unfinished; /* iterations left out because they never ended */

    /* Where merged ranks ran unequal numbers of iterations: how many first ones all have. Else 0.
     */
    uint64_t common_iterations;
    bool compares_common; /* see st_choose_comparisons */

    struct st_row *rows; /* depth-first once st_loop_order has run */
    size_t row_count, row_capacity;
    struct st_value *values;
    size_t value_count, value_capacity;
    struct st_problems problems;
    struct st_history history; /* a window has none */

    struct st_iteration *sampled; /* by number; a window has none */
    size_t sampled_count;
    struct st_outliers outliers;
    struct st_pace pace;
    struct st_memory *memory; /* or NULL, as in a window */
    struct st_bands bands;    /* in a merge of ranks */

    bool has_last;
    struct st_trace last;
    struct st_trace slowest[ST_SLOWEST]; /* slowest first; a window has none */
    size_t slowest_count;

    struct st_map row_index, value_index;
};

struct st_meta {
    const char *key, *value;
};

/* Of the run so far. All zeros without the setting. */
struct st_sampling {
    uint64_t taken, lost, unsampled_threads;
};

/* Any string here may be NULL. */
struct st_run {
    const char *program, *host;
    const char *clock;       /* "counter", "monotonic" or "caller" */
    const char *started;     /* in UTC, as 2026-01-31T12:00:00Z */
    const char *id;          /* tells runs apart */
    const char *first_loop;  /* the first named loop, which a window may lack */
    bool complete;           /* taken at exit */
    enum st_unit unit;       /* for text formats */
    uint64_t window;         /* counted from 1; 0 for the whole run */
    uint64_t sources;        /* the profiles merged into this one; 1 for a plain run */
    int64_t rank;            /* of a single MPI rank, or -1 */
    uint64_t ranks;          /* the ranks merged into this one, or 0 */
    bool ranks_by_position;  /* none of them knew its rank, so they are numbered from 0 */
    uint64_t world_size;     /* the ranks that its job had, or 0 if unknown */
    uint64_t records;        /* in the run so far */
    uint64_t elapsed_ns;     /* since the first record */
    double overhead_ns;      /* our own estimated cost; NaN under a caller's clock */
    uint64_t worst_pause_ns; /* the longest that we have held up a thread; 0 if unknown */
    uint64_t peak_bytes;     /* of resident memory; 0 if unknown */
    int64_t peak_rank;       /* in a merge of ranks, the one that had it */
    struct st_sampling sampling;
    struct st_meta *meta;
    size_t meta_count, meta_capacity;
};

/* What tells a process from all others. */
struct st_member {
    uint64_t hash; /* of its id and host; 0 if it has no id */
    int64_t rank;
};

struct st_host {
    int64_t rank;
    const char *name;
};

struct st_hosts {
    struct st_host *items;
    size_t count, capacity;
    struct st_map index; /* by rank */
};

struct steptrace_profile {
    struct st_run run;
    struct st_quantity quantities[ST_MOST_QUANTITIES]; /* the fixed ones' strings are static */
    size_t quantity_count;
    struct st_loop **loops;
    size_t loop_count, loop_capacity;
    struct st_problems
        problems; /* outside any loop, where there is no implicit loop to hold them */

    struct st_hosts hosts; /* of a merge's ranks: see profile/hosts.h */

    /* The single ranks that steptrace_profile_merge has added. Not saved. */
    struct st_member *members;
    size_t member_count;

    uint64_t cut_records; /* by st_keep_trace_budget; not saved, since each trace counts its own */

    struct st_map loop_index, meta_index, string_index;
    char **strings;
    size_t string_count, string_capacity;
};

/* Whatever returns a pointer or an index below gives NULL or ST_NONE without memory. Names passed
 * in must come from st_profile_string, on the same profile. */

struct steptrace_profile *st_profile_new(void);
void st_profile_free(struct steptrace_profile *profile);

/* The profile's copy of any text. */
const char *st_profile_string(struct steptrace_profile *profile, const char *text);

/* The profile's copy of a UTF-8 text, or NULL if it has none. */
const char *st_profile_find_string(const struct steptrace_profile *profile, const char *text);

uint32_t st_profile_find_quantity(const struct steptrace_profile *profile, const char *name);
uint32_t st_profile_find_os_quantity(const struct steptrace_profile *profile,
                                     enum st_os_quantity quantity);

/* Finds the quantity by its name, or appends a copy. ST_NONE also if the list is full. */
uint32_t st_profile_quantity(struct steptrace_profile *profile, const struct st_quantity *quantity);

bool st_profile_set_meta(struct steptrace_profile *profile, const char *key, const char *value);

/* Sorts the meta by key: JSON tools need not keep an object's order. False without memory. */
bool st_profile_order_meta(struct steptrace_profile *profile);

/* These find an entry or append it. A new loop has its root. Appending moves rows, values and
 * problems, but not loops. */
struct st_loop *st_profile_loop(struct steptrace_profile *profile, const char *name, bool implicit);
uint32_t st_loop_row(struct st_loop *loop, uint32_t parent, enum st_kind kind, const char *name);
struct st_value *st_loop_value(struct st_loop *loop, const char *name);
bool st_problems_add(struct st_problems *problems, const struct st_problem *problem);

/* Says that it lacks its traces and history, for lack of memory. False without memory. */
bool st_profile_note_figures_only(struct steptrace_profile *profile);

struct st_loop *st_profile_find_loop(const struct steptrace_profile *profile, const char *name,
                                     bool implicit);
uint32_t st_loop_find_row(const struct st_loop *loop, uint32_t parent, enum st_kind kind,
                          const char *name);
uint32_t st_loop_find_value(const struct st_loop *loop, const char *name);

/* The loop of that name in another profile, or NULL. So too if `in` is NULL. */
struct st_loop *st_same_loop(const struct steptrace_profile *in, const struct st_loop *loop);

/* For each of the loop's rows, that of the same path in the other profile, or ST_NONE. */
void st_same_rows(const struct steptrace_profile *in, const struct st_loop *loop, uint32_t *rows);

/* Puts the rows depth-first, with siblings in the order that they were added, sets each `end`, and
 * renumbers the rows of traces and iterations. Call it after adding rows. Changes nothing without
 * memory. */
bool st_loop_order(struct st_loop *loop);

/* For the rows of its sampled iterations and outliers. */
void st_loop_renumber_iterations(struct st_loop *loop, const uint32_t *places);

/* Fills in the names from beneath the loop's root down to the row, and returns their number. */
uint32_t st_row_path(const struct st_loop *loop, uint32_t row, const char *names[ST_MAX_DEPTH]);

/* The row's total of the quantity of that name, or NaN. */
double st_row_amount(const struct steptrace_profile *profile, const struct st_row *row,
                     const char *name);

/* Made if it has none. NULL without memory. */
struct st_functions *st_row_functions(struct st_row *row);

/* For compacted hits that hold names: see st_hit_name. False without memory. */
bool st_loop_add_functions(struct st_loop *loop, const struct st_hits *hits);

/* The first two free what it owns, and the last the loop too. */
void st_row_free(struct st_row *row);
void st_problems_free(struct st_problems *problems);
void st_loop_free(struct st_loop *loop);

/* Keeps a copy, as that rank's. False without memory. */
bool st_loop_set_memory(struct st_loop *loop, const struct st_memory *memory, int64_t rank);

void st_profile_forget_hosts(struct steptrace_profile *profile);
void st_loop_forget_bands(struct st_loop *loop);
void st_loop_forget_sample(struct st_loop *loop);

/* Frees the sampled iterations, the outliers and the course of memory. */
void st_loop_forget_iterations(struct st_loop *loop);

struct st_member st_run_member(const struct st_run *run);

/* Whether the program gave its own clock. False also where the clock is not known. */
bool st_run_has_callers_clock(const struct st_run *run);

/* The figures by which to judge whether the row's ranks are even. */
static inline const struct st_rank_figures *st_compared_ranks(const struct st_loop *loop,
                                                              const struct st_row *row)
{
    return loop->compares_common ? &row->common : &row->ranks;
}

/* That of the row of a step's or a mark's record. */
static inline enum st_kind st_record_kind(const struct st_trace_record *record)
{
    if (record->op == ST_TRACE_MARK)
        return ST_KIND_MARK;
    return record->is_loop ? ST_KIND_LOOP : ST_KIND_STEP;
}

/* That ran it; 0 unless it is a merge of ranks. */
static inline uint64_t st_loop_merged_ranks(const struct st_loop *loop)
{
    return loop->rows[0].ranks.total_ns.count;
}

/* What totals are divided by to be per rank. */
static inline uint64_t st_rank_count(const struct st_loop *loop)
{
    return ST_MAX(st_loop_merged_ranks(loop), 1);
}

static inline uint64_t st_loop_iterations(const struct st_loop *loop)
{
    return loop->rows[0].figures.call.count;
}

#endif
