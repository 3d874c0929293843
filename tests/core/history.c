#include "core/core.h"
#include "runtime/snapshot.h"

static struct steptrace_profile *snapshot(void)
{
    struct st_error error;
    struct steptrace_profile *profile = st_snapshot(&error);
    ck_assert_ptr_nonnull(profile);
    return profile;
}

TEST(a_spike_stays_visible_as_buckets_widen)
{
    script_start(1);
    ITERATIONS (i, "sim", 100000) {
        script_step("solve", i == 4321 ? 5000 : 10);
        if (i % 1000 == 7)
            script_step("save", 3);
    }
    struct steptrace_profile *profile = snapshot();
    const struct st_loop *loop = profile->loops[0];
    ck_assert_uint_eq(loop->history.width, 256);
    ck_assert_uint_eq(loop->history.points, 391);
    const struct st_point *point = &loop->rows[1].history->points[4321 / 256];
    ck_assert_double_eq(point->max, 5000);
    ck_assert_double_eq(point->sum, 5000 + 255 * 10);
    ck_assert_uint_eq(loop->rows[2].history->min_gap, 1000);
    ck_assert_uint_eq(loop->rows[2].history->max_gap, 1000);
    st_profile_free(profile);
}

TEST(outer_rows_get_history_before_inner_ones)
{
    char name[16];
    script_start(0);
    ITERATIONS (i, "sim", 1) {
        steptrace_begin("first");
        for (int k = 0; k < 300; k++) {
            snprintf(name, sizeof name, "%d", k);
            script_step(name, 1);
        }
        steptrace_end("first");
        script_step("last", 1);
    }
    struct steptrace_profile *profile = snapshot();
    const struct st_loop *loop = profile->loops[0];
    int with_history = 0;
    for (size_t row = 1; row < loop->row_count; row++)
        with_history += loop->rows[row].history != NULL;
    ck_assert_int_eq(with_history, ST_HISTORY_ROWS);
    ck_assert_ptr_nonnull(loop->rows[loop->row_count - 1].history);
    st_profile_free(profile);
}
