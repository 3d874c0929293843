/* What a loop remembers of single iterations: its history, and its last and slowest traces.
 * The caller holds the account's lock. */
#ifndef ST_PROCESS_JOURNAL_H
#define ST_PROCESS_JOURNAL_H

#include "process/account.h"

struct st_ended_iteration {
    uint64_t number, start_ns, duration_ns;
    bool counted;
};

/* Gives a row or value a history if there is room, or if a deeper row can give way. */
void st_journal_follow_row(struct st_account *account, uint32_t row);
void st_journal_follow_value(struct st_account *account, uint32_t value);

/* NULL once the process has its share of series, which it reports, and without memory. */
struct st_series *st_journal_new_series(struct st_account *account);

/* The history's point for an iteration. It widens the history to reach it. */
uint32_t st_journal_point(struct st_account *account, uint64_t iteration);

static inline void st_series_note_gap(struct st_series *series, uint64_t gap)
{
    series->min_gap = series->max_gap ? ST_MIN(series->min_gap, gap) : gap;
    series->max_gap = ST_MAX(series->max_gap, gap);
}

static inline void st_series_note_iteration(struct st_series *series, uint64_t iteration)
{
    if (!series->occurred) {
        series->occurred = true;
        series->first_iteration = series->last_iteration = iteration;
    } else if (iteration > series->last_iteration) {
        st_series_note_gap(series, iteration - series->last_iteration);
        series->last_iteration = iteration;
    } else {
        /* Threads end a loop's iterations in any order. */
        series->first_iteration = ST_MIN(series->first_iteration, iteration);
        st_series_note_gap(series, 1);
    }
}

static inline void st_series_note(struct st_series *series, uint32_t point, uint64_t iteration,
                                  double x)
{
    st_point_merge(&series->points[point], &(struct st_point){1, x, x, x, iteration + 1});
    st_series_note_iteration(series, iteration);
}

/* Finishes the samples of a counted iteration, and enters them in the figures and the history. */
void st_journal_enter_values(struct st_account *account, struct st_sheet *sheet,
                             uint64_t iteration);

bool st_journal_is_among_slowest(const struct st_account *account, uint64_t duration_ns);

/* Keeps `log` as the last trace, or as one of the slowest, in exchange for an empty one. */
void st_journal_keep_trace(struct st_account *account, const struct st_ended_iteration *ended,
                           struct st_log *log, bool is_last);

/* After the last trace has been kept. */
static inline void st_journal_note_last_time(struct st_account *account, uint32_t row, uint64_t ns)
{
    account->rows[row].last_ns = ns;
    account->rows[row].last_serial = account->last_serial;
}

/* Enters an ended iteration's sheet: all of it but the rows' statistics, which threads keep. */
void st_journal_enter(struct st_account *account, const struct st_ended_iteration *ended,
                      struct st_sheet *sheet);

#endif
