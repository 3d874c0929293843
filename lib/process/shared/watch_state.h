/* What a loop holds in order to keep whole iterations: see watch.h. All zeros is ready. */
#ifndef ST_PROCESS_SHARED_WATCH_STATE_H
#define ST_PROCESS_SHARED_WATCH_STATE_H

#include <stdatomic.h>

#include "meter/os.h"
#include "process/shared/recent.h"
#include "profile/outliers.h"
#include "profile/pace.h"
#include "profile/quantity.h"

/* Iterations are judged once so many are known. */
enum { ST_FIRST_BASELINE = 8 };

/* One row in the iteration in hand. */
struct st_seen_row {
    uint32_t row;
    bool by_workers, is_added; /* either way, its time is no part of the iteration's own */
    uint64_t ns, self_ns;
    double judged_ns;  /* its self time, or the busiest worker's part of that */
    double earlier_ns; /* its time when it last ran on this thread; negative if it never has */
    uint64_t calls, first_inner, last_inner;
    const char *object; /* whose call was longest beyond its usual, by `object_leap_ns` */
    uint64_t object_leap_ns;
};

struct st_seen {
    uint64_t number, duration_ns;
    bool has_os;
    struct st_os_usage os;
    struct st_hits hits;
    struct st_seen_row *rows;
    size_t row_count, row_capacity;
    struct st_tally *tallies;
    size_t tally_count, tally_capacity;
};

/* What is typical of a row. */
struct st_row_baseline {
    struct st_recent self_ns;
    uint32_t presence; /* a bit for each recent baseline iteration, the latest lowest */
    uint64_t presence_at;
};

struct st_baseline {
    uint64_t iterations;         /* that it has had */
    struct st_recent usual_ns;   /* an iteration without its occasional rows */
    struct st_recent residue_ns; /* a duration less the typical times of its rows */
    struct st_recent *quantities[ST_MOST_QUANTITIES];
};

/* Outliers with consecutive numbers. They wait here until it is known to be no stretch. */
struct st_streak {
    struct st_stretch sums;
    struct st_outlier waiting[ST_SHORTEST_STRETCH - 1];
    struct st_streak_row {
        uint32_t row;
        enum st_slowdown cause;
        uint64_t count;
        double excess_ns;
    } rows[ST_BLAMED]; /* the first few that were first to blame */
};

struct st_watch {
    struct st_seen seen[ST_FIRST_BASELINE]; /* those not yet judged, and then the one in hand */
    size_t unjudged;
    bool has_judged;
    uint32_t were_slow; /* a bit for each recent iteration that was due to teach the baseline */
    uint64_t in_stretches,
        after_stretch; /* how many iterations lately, and the number after them */
    struct st_baseline baseline;
    struct st_streak streak;
    struct st_outliers outliers;
    struct st_iteration *sampled; /* in no order */
    size_t sampled_count, sampled_capacity, last_by_key;
    struct st_outlier verdict; /* room for the one in hand */
    size_t row_capacity, tally_capacity, typical_capacity;
};

/* Which iterations the watch wants to see, for threads to read without the lock. */
struct st_wanted {
    _Atomic uint64_t longer_than_ns;
    _Atomic uint64_t baseline_mask;  /* those whose key has none of these bits */
    _Atomic uint64_t unsampled_keys; /* so many of the highest */
};

#endif
