/* Keeps arithmetic on users' values from trapping, or from raising the host's flags. Saving the
 * floating-point environment is slow, so it is only done where it can matter. */
#ifndef ST_PROCESS_THREAD_FP_GUARD_H
#define ST_PROCESS_THREAD_FP_GUARD_H

#include <fenv.h>

#include "process/shared/run_state.h"

struct st_fp_guard {
    bool holding;
    fenv_t host;
};

static inline void st_fp_guard_hold(struct st_fp_guard *guard)
{
    if (!guard->holding)
        feholdexcept(&guard->host);
    guard->holding = true;
}

static inline void st_fp_guard_enter(struct st_fp_guard *guard,
                                     const struct st_run_state *run_state)
{
    guard->holding = false;
    if (atomic_load_explicit(&run_state->extreme_values, memory_order_relaxed) ||
        fegetexcept() & FE_INEXACT)
        st_fp_guard_hold(guard);
}

static inline void st_fp_guard_admit(struct st_fp_guard *guard, struct st_run_state *run_state,
                                     uint64_t bits)
{
    if (!st_is_ordinary(bits)) {
        run_state->extreme_values = true;
        st_fp_guard_hold(guard);
    }
}

static inline void st_fp_guard_leave(struct st_fp_guard *guard)
{
    if (guard->holding)
        fesetenv(&guard->host);
}

#endif
