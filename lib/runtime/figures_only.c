#include "runtime/figures_only.h"

#include <stdlib.h>

#include "process/shared/watch.h"

static void drop_detail(struct st_loop *loop)
{
    for (struct st_row *row = loop->rows; row < loop->rows + loop->row_count; row++) {
        free(row->history);
        free(row->gpu_history);
        row->history = row->gpu_history = NULL;
    }
    for (size_t i = 0; i < loop->value_count; i++) {
        free(loop->values[i].history);
        loop->values[i].history = NULL;
    }
    loop->history.points = 0;
    st_loop_forget_iterations(loop);
    while (loop->slowest_count)
        st_trace_free(&loop->slowest[--loop->slowest_count]);
    st_trace_free(&loop->last);
    loop->last = (struct st_trace){0};
    loop->has_last = false;
}

void st_figures_only(struct steptrace_profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < profile->loop_count; i++)
        drop_detail(profile->loops[i]);
    if (!st_is_figures_only(profile))
        st_profile_note_figures_only(profile);
}

bool st_is_figures_only(const struct steptrace_profile *profile)
{
    for (size_t i = 0; profile && i < profile->problems.count; i++)
        if (profile->problems.items[i].cause == ST_CAUSE_FIGURES_ONLY)
            return true;
    return false;
}

void st_figures_only_make_room(struct st_run_state *run_state)
{
    for (size_t i = 0; i < run_state->loop_count; i++) {
        struct st_loop_state *loop_state = run_state->loops[i];
        for (size_t row = 0; row < loop_state->row_index.count; row++) {
            free(loop_state->rows[row].history);
            loop_state->rows[row].history = NULL;
        }
        for (size_t value = 0; value < loop_state->value_index.count; value++) {
            free(loop_state->values[value].history);
            loop_state->values[value].history = NULL;
        }
        for (size_t trace = 0; trace < ST_COUNT(loop_state->traces); trace++) {
            st_raw_free(&loop_state->traces[trace].raw);
            loop_state->traces[trace] = (struct st_kept_trace){0};
        }
        st_watch_free(loop_state->watch);
        loop_state->watch = NULL;
        loop_state->last = NULL;
        loop_state->slowest_count = 0;
    }
}
