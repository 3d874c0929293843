#include "process/thread/mistakes.h"

#include "process/shared/mistake_causes.h"

/* Without memory the problem is still reported, with no cause. */
static struct st_mistake *find_or_add(struct st_run_state *run_state, uint32_t name)
{
    if (!st_mistake_find(run_state, name) &&
        ST_RESERVE(run_state->mistakes, run_state->mistake_capacity,
                   run_state->mistake_count + 1) &&
        st_map_put(&run_state->mistake_index, name, 0, run_state->mistake_count))
        run_state->mistake_count++;
    return st_mistake_find(run_state, name);
}

static void add_thread(uint32_t *threads, uint32_t thread)
{
    *threads = !*threads || *threads == thread ? thread : ST_SEVERAL_THREADS;
}

static uint32_t ends_owed(const struct st_processor *processor, uint32_t name)
{
    uint32_t owed = st_map_get(&processor->ends_owed, name, 0);
    return owed == ST_NONE ? 0 : owed;
}

void st_mistake_left_open(struct st_processor *processor, const struct st_frame *frame,
                          uint32_t restarted_loop)
{
    struct st_run_state *run_state = processor->run_state;
    st_lock(&run_state->lock);
    struct st_mistake *mistake = find_or_add(run_state, frame->name);
    if (mistake &&
        st_map_put(&processor->ends_owed, frame->name, 0, ends_owed(processor, frame->name) + 1)) {
        mistake->left_open++;
        mistake->restarted_loop = restarted_loop;
        add_thread(&mistake->left_on, processor->thread);
    }
    st_unlock(&run_state->lock);
}

void st_mistake_stray_end(struct st_processor *processor, uint32_t name)
{
    struct st_run_state *run_state = processor->run_state;
    uint32_t owed = ends_owed(processor, name);
    st_lock(&run_state->lock);
    struct st_mistake *mistake = find_or_add(run_state, name);
    if (mistake && owed && !mistake->moved &&
        st_map_put(&processor->ends_owed, name, 0, owed - 1)) {
        mistake->left_open--;
        mistake->ended_late = true;
    } else if (mistake) {
        add_thread(&mistake->ended_on, processor->thread);
        if (processor->now_ns >= mistake->latest_end_ns) {
            mistake->latest_end_ns = processor->now_ns;
            mistake->latest_end_on = processor->thread;
        }
    }
    st_unlock(&run_state->lock);
}

bool st_mistake_ended_elsewhere(struct st_processor *processor, const struct st_frame *frame)
{
    struct st_run_state *run_state = processor->run_state;
    st_lock(&run_state->lock);
    struct st_mistake *mistake =
        frame->role == ST_FRAME_STEP ? st_mistake_find(run_state, frame->name) : NULL;
    bool moved = mistake && mistake->ended_on && mistake->latest_end_on != processor->thread &&
                 mistake->latest_end_ns >= frame->start_ns;
    if (moved)
        mistake->moved = true;
    st_unlock(&run_state->lock);
    return moved;
}
