#include "process/shared/mistake_causes.h"

struct st_mistake *st_mistake_find(const struct st_run_state *run_state, uint32_t name)
{
    uint32_t at = st_map_get(&run_state->mistake_index, name, 0);
    return at == ST_NONE ? NULL : &run_state->mistakes[at];
}

enum st_cause st_mistake_cause(const struct st_run_state *run_state, uint32_t name)
{
    const struct st_mistake *mistake = st_mistake_find(run_state, name);
    if (!mistake)
        return ST_CAUSE_NONE;
    bool on_one_thread =
        mistake->left_on == mistake->ended_on && mistake->left_on != ST_SEVERAL_THREADS;
    if (mistake->moved || (mistake->left_open && mistake->ended_on && !on_one_thread))
        return ST_CAUSE_OTHER_THREAD;
    if (!mistake->ended_late)
        return ST_CAUSE_NONE;
    const struct st_mistake *loop = st_mistake_find(run_state, mistake->restarted_loop);
    return loop && loop->ended_late ? ST_CAUSE_REENTERED : ST_CAUSE_OVERLAP;
}
