#include "process/thread/thread_loop.h"

#include <stdlib.h>

#include "process/shared/gpu.h"
#include "process/shared/kept_traces.h"
#include "process/shared/loop_history.h"
#include "process/shared/watch.h"

struct st_thread_loop *st_thread_loop_new(struct st_loop_state *loop_state,
                                          enum st_thread_part kind, uint32_t thread)
{
    struct st_thread_loop *thread_loop = calloc(1, sizeof *thread_loop);
    if (!thread_loop)
        return NULL;
    thread_loop->loop_state = loop_state;
    thread_loop->kind = kind;
    thread_loop->thread = thread;
    thread_loop->counted = st_loop_state_is_implicit(loop_state);
    thread_loop->sums.roomy_histograms = thread_loop->inbox.sums.roomy_histograms =
        &loop_state->run_state->roomy_histograms;
    return thread_loop;
}

void st_thread_loop_free(struct st_thread_loop *thread_loop)
{
    st_sums_free(&thread_loop->sums);
    st_sums_free(&thread_loop->inbox.sums);
    st_hits_free(&thread_loop->inbox.hits);
    st_raw_free(&thread_loop->ended.raw);
    st_distribution_free(&thread_loop->periods.unpublished);
    st_last_tree_free(thread_loop->last_tree);
    free(thread_loop);
}

void st_thread_loop_add_call(struct st_thread_loop *thread_loop, struct st_row_sums *row_sums,
                             const struct st_raw_entry *entry)
{
    row_sums->unusual |= entry->argument != 0;
    row_sums->extras.added_ns += entry->argument;
    st_thread_loop_end_call(thread_loop, row_sums, entry->argument, entry->argument);
    st_raw_append(&thread_loop->sums.raw, entry);
}

void st_thread_loop_open_inbox(struct st_thread_loop *thread_loop)
{
    if (st_thread_loop_is_worker(thread_loop) || thread_loop->inbox_open)
        return;
    struct st_loop_state *loop_state = thread_loop->loop_state;
    st_lock(&loop_state->lock);
    thread_loop->inbox.iteration = thread_loop->iteration;
    thread_loop->inbox.next = loop_state->inboxes;
    loop_state->inboxes = &thread_loop->inbox;
    st_unlock(&loop_state->lock);
    loop_state->run_state->open_inboxes++;
    thread_loop->inbox_open = true;
}

/* The caller holds the loop's lock. */
static bool close_inbox(struct st_thread_loop *thread_loop)
{
    if (!thread_loop->inbox_open)
        return true;
    struct st_inbox **link = &thread_loop->loop_state->inboxes;
    while (*link != &thread_loop->inbox)
        link = &(*link)->next;
    *link = thread_loop->inbox.next;
    thread_loop->loop_state->run_state->open_inboxes--;
    thread_loop->inbox_open = false;
    st_gpu_close_inbox(thread_loop->loop_state, &thread_loop->inbox);
    bool whole = true;
    ST_FOR_EACH_LISTED (from, &thread_loop->inbox.sums) {
        struct st_row_sums *own = st_sums_find(&thread_loop->sums, from->begin.row);
        if (own && own->call_count + from->call_count > ST_WAITING_CALLS)
            whole &= st_row_sums_drain_calls(
                own, st_row_sums_figures(own)
                         ? own->figures
                         : &thread_loop->loop_state->rows[own->begin.row].window);
    }
    return whole &
           st_sums_absorb(&thread_loop->sums, &thread_loop->inbox.sums, thread_loop->start_ns);
}

/* Where a row's ended iterations go: its own figures, or else the loop's, under the lock. */
static struct st_figures *open_figures(const struct st_thread_loop *thread_loop,
                                       struct st_row_sums *row_sums)
{
    if (row_sums->figures || st_row_sums_figures(row_sums))
        return row_sums->figures;
    st_lock(&thread_loop->loop_state->lock);
    return &thread_loop->loop_state->rows[row_sums->begin.row].window;
}

static void close_figures(const struct st_thread_loop *thread_loop,
                          const struct st_row_sums *row_sums, bool had_memory)
{
    if (!row_sums->figures)
        st_unlock(&thread_loop->loop_state->lock);
    st_thread_loop_check(thread_loop, had_memory);
}

void st_thread_loop_add_call_slowly(struct st_thread_loop *thread_loop,
                                    struct st_row_sums *row_sums, uint64_t ns)
{
    if (row_sums->ended_calls && ns < ST_SHORT_NS)
        close_figures(thread_loop, row_sums,
                      st_row_sums_drain_calls(row_sums, open_figures(thread_loop, row_sums)));
    st_thread_loop_check(thread_loop, st_row_sums_add_call_slowly(row_sums, ns));
}

/* The first half of emptying a row's column of iterations. */
static bool count_waiting_iterations(struct st_row_sums *row_sums, struct st_figures *into,
                                     struct st_extremes *ns)
{
    into->self_ns += row_sums->self_sum_ns;
    into->start_sum_ns += row_sums->start_sum_ns;
    row_sums->self_sum_ns = row_sums->start_sum_ns = 0;
    return st_durations_add(&into->iteration, row_sums->iteration_ns, row_sums->iteration_count,
                            ns);
}

static void drain_iterations(struct st_thread_loop *thread_loop, struct st_row_sums *row_sums)
{
    struct st_extremes ns;
    struct st_figures *figures = open_figures(thread_loop, row_sums);
    bool whole = count_waiting_iterations(row_sums, figures, &ns);
    /* Rows that run once an iteration would otherwise all fill their other column in the same one.
     */
    if (row_sums->ended_calls > ST_WAITING_CALLS / 2)
        whole &= st_row_sums_drain_calls(row_sums, figures);
    close_figures(thread_loop, row_sums, whole);
    st_lock(&thread_loop->loop_state->lock);
    st_history_note_waiting(thread_loop->loop_state, row_sums, &ns);
    st_unlock(&thread_loop->loop_state->lock);
    row_sums->iteration_count = 0;
    row_sums->iteration_room = ST_WAITING_ITERATIONS;
}

static void count_long_iteration(struct st_thread_loop *thread_loop, struct st_row_sums *row_sums)
{
    struct st_loop_state *loop_state = thread_loop->loop_state;
    if (row_sums->iteration_count)
        drain_iterations(thread_loop, row_sums);
    st_lock(&loop_state->lock);
    struct st_loop_state_row *row = &loop_state->rows[row_sums->begin.row];
    struct st_figures *figures = st_row_sums_figures(row_sums) ? row_sums->figures : &row->window;
    bool whole = st_distribution_add(&figures->iteration, row_sums->ns);
    figures->self_ns += row_sums->self_ns;
    figures->start_sum_ns += row_sums->start_ns;
    st_history_note(loop_state, &row->history, thread_loop->iteration, (double)row_sums->ns);
    st_unlock(&loop_state->lock);
    st_thread_loop_check(thread_loop, whole);
}

static void count_unusual(struct st_thread_loop *thread_loop, struct st_row_sums *row_sums)
{
    struct st_figures *figures = open_figures(thread_loop, row_sums);
    st_row_sums_count_threads(row_sums, &figures->threads);
    close_figures(thread_loop, row_sums, st_row_sums_count_calls(row_sums, figures));
    row_sums->shares = (struct st_shares){0};
    row_sums->unusual = false;
}

static void count_rows(struct st_thread_loop *thread_loop)
{
    const uint64_t iteration = thread_loop->iteration;
    ST_FOR_EACH_LISTED (row_sums, &thread_loop->sums) {
        if (row_sums->unusual)
            count_unusual(thread_loop, row_sums);
        row_sums->ended_calls = row_sums->call_count;
        row_sums->listed = false;
        row_sums->last_ns = row_sums->ns;
        /* After a long absence, the low bits would not tell the iterations' numbers. */
        if ((row_sums->ns | (iteration - row_sums->after_last)) >= ST_SHORT_NS) {
            count_long_iteration(thread_loop, row_sums);
            row_sums->after_last = iteration + 1;
            continue;
        }
        size_t at = row_sums->iteration_count++;
        row_sums->iteration_ns[at] = (uint32_t)row_sums->ns;
        row_sums->iterations[at] = (uint32_t)iteration;
        row_sums->after_last = iteration + 1;
        row_sums->self_sum_ns += row_sums->self_ns;
        row_sums->start_sum_ns += row_sums->start_ns;
        if (row_sums->iteration_count == row_sums->iteration_room)
            drain_iterations(thread_loop, row_sums);
    }
    thread_loop->sums.listed = NULL;
}

static void forget_iteration(struct st_thread_loop *thread_loop)
{
    ST_FOR_EACH_LISTED (row_sums, &thread_loop->sums)
        st_row_sums_forget_calls(row_sums);
    st_sums_clear(&thread_loop->sums);
}

static void end_warmup_iteration(struct st_thread_loop *thread_loop, uint64_t duration_ns)
{
    struct st_loop_state *loop_state = thread_loop->loop_state;
    for (int scope = 0; scope < ST_SCOPES; scope++) {
        loop_state->in[scope].warmup_iterations++;
        loop_state->in[scope].warmup_ns += duration_ns;
    }
    if (loop_state->in[ST_SCOPE_RUN].warmup_iterations >= loop_state->run_state->rules.warmup)
        loop_state->after_warmup_ns = thread_loop->sums.origin_ns + duration_ns + 1;
    ST_FOR_EACH_LISTED (row_sums, &thread_loop->sums) {
        row_sums->last_ns = row_sums->ns;
        row_sums->after_last = thread_loop->iteration + 1;
    }
    forget_iteration(thread_loop);
}

static void hold_trace(struct st_thread_loop *thread_loop, uint64_t duration_ns)
{
    struct st_raw_trace *raw = &thread_loop->sums.raw, spare = thread_loop->ended.raw;
    thread_loop->ended =
        (struct st_kept_trace){thread_loop->iteration, thread_loop->start_ns, duration_ns, *raw};
    spare.limit = raw->limit;
    *raw = spare;
    st_raw_clear(raw);
    thread_loop->holds_last_trace = true;
}

/* Most iterations have nothing that other threads must see before the next report. */
static bool concerns_others(const struct st_thread_loop *thread_loop, uint64_t duration_ns)
{
    const struct st_raw_trace *raw = &thread_loop->sums.raw;
    return thread_loop->inbox_open || !thread_loop->counted || raw->count > ST_SMALL_TRACE ||
           raw->dropped || st_traces_is_slow(thread_loop->loop_state, duration_ns);
}

/* Adds the iteration's samples to the loop's, and leaves few enough for an outlier to keep. */
static bool count_hits(struct st_loop_state *loop_state, struct st_hits *hits)
{
    enum { KEPT = 128 };
    bool whole = true;
    for (size_t i = 0; i < hits->count; i++)
        whole &= st_hits_add(&loop_state->hits, hits->items[i]);
    if (hits->count > KEPT)
        st_hits_compact(hits, KEPT);
    return whole;
}

static void end_under_lock(struct st_thread_loop *thread_loop, uint64_t duration_ns, bool is_wanted)
{
    struct st_loop_state *loop_state = thread_loop->loop_state;
    struct st_iteration_sums *sums = &thread_loop->sums;
    bool offers_trace = concerns_others(thread_loop, duration_ns);
    st_lock(&loop_state->lock);
    bool whole = close_inbox(thread_loop);
    whole &= count_hits(loop_state, &thread_loop->inbox.hits);
    if (thread_loop->last_tree)
        whole &= st_last_tree_end(thread_loop->last_tree, loop_state, sums, thread_loop->iteration);
    if (thread_loop->counted)
        st_loop_state_count_values(loop_state, sums, thread_loop->iteration, true);
    if (thread_loop->counted && is_wanted)
        whole &= st_watch_see(loop_state, sums, thread_loop->iteration, duration_ns,
                              thread_loop->os.is_read ? &thread_loop->os.usage : NULL,
                              &thread_loop->inbox.hits);
    thread_loop->inbox.hits.count = 0;
    if (offers_trace) {
        struct st_kept_trace trace = {thread_loop->iteration, thread_loop->start_ns, duration_ns,
                                      sums->raw};
        st_traces_offer(loop_state, &trace, thread_loop->counted);
        sums->raw = trace.raw;
        thread_loop->ended.iteration = thread_loop->iteration;
        thread_loop->holds_last_trace = false;
    } else {
        hold_trace(thread_loop, duration_ns);
    }
    if (!thread_loop->counted)
        end_warmup_iteration(thread_loop, duration_ns);
    st_unlock(&loop_state->lock);
    st_sums_clear_values(sums);
    st_thread_loop_check(thread_loop, whole);
}

/* Where a leg's usage is not known, a sample stands for the iterations that went unread. */
static void count_os_usage(struct st_thread_loop *thread_loop, uint64_t duration_ns)
{
    struct st_iteration_os *os = &thread_loop->os;
    struct st_amounts *amounts = st_row_sums_amounts(thread_loop->sums.rows[0]);
    st_thread_loop_check(thread_loop, amounts != NULL);
    bool is_whole_leg = os->leg == ST_LEG_KNOWN;
    uint64_t unread_ns = !is_whole_leg && os->is_sample && duration_ns ? os->unread_ns : 0;
    uint64_t of[ST_OS_QUANTITIES];
    uint32_t first = thread_loop->loop_state->run_state->rules.meters->os;
    ST_FOR_EACH_BIT (quantity,
                     amounts ? st_os_amounts(is_whole_leg ? &os->of_leg : &os->usage, of) : 0)
        st_amounts_add(amounts, first + quantity,
                       of[quantity] +
                           (unread_ns ? (st_wide)of[quantity] * unread_ns / duration_ns : 0));
    os->unread_ns -= is_whole_leg ? os->leg_ns : unread_ns;
    os->is_read = false;
}

static void end_os_usage(struct st_thread_loop *thread_loop, uint64_t duration_ns)
{
    struct st_iteration_os *os = &thread_loop->os;
    if (os->is_read || os->leg == ST_LEG_KNOWN)
        count_os_usage(thread_loop, duration_ns);
    else
        os->unread_ns += duration_ns;
    os->leg_ns = os->leg == ST_LEG_OPEN ? os->leg_ns + duration_ns : 0;
    os->leg = ST_LEG_OPEN;
}

void st_thread_loop_end_iteration(struct st_thread_loop *thread_loop, uint64_t duration_ns)
{
    bool is_wanted = st_watch_wants(thread_loop->loop_state, thread_loop->iteration, duration_ns);
    if (is_wanted || thread_loop->sums.values.count || concerns_others(thread_loop, duration_ns) ||
        thread_loop->inbox.hits.count || thread_loop->last_tree)
        end_under_lock(thread_loop, duration_ns, is_wanted);
    else
        hold_trace(thread_loop, duration_ns);
    if (thread_loop->os.after_started && thread_loop->counted)
        end_os_usage(thread_loop, duration_ns);
    count_rows(thread_loop);
    thread_loop->unpublished_iterations++;
}

void st_thread_loop_abandon_iteration(struct st_thread_loop *thread_loop)
{
    struct st_loop_state *loop_state = thread_loop->loop_state;
    st_lock(&loop_state->lock);
    st_gpu_abandon(loop_state, thread_loop->iteration);
    close_inbox(thread_loop);
    thread_loop->inbox.hits.count = 0;
    for (int scope = 0; scope < ST_SCOPES; scope++)
        loop_state->in[scope].unfinished++;
    st_unlock(&loop_state->lock);
    forget_iteration(thread_loop);
    if (thread_loop->last_tree)
        st_last_tree_abandon(thread_loop->last_tree);
}

void st_thread_loop_publish_last_times(struct st_thread_loop *thread_loop)
{
    struct st_loop_state *loop_state = thread_loop->loop_state;
    uint64_t after_last = thread_loop->ended.iteration + 1;
    st_lock(&loop_state->lock);
    bool is_news = loop_state->rows[0].after_last < after_last;
    for (size_t row = 0; is_news && row < thread_loop->sums.row_capacity; row++) {
        const struct st_row_sums *row_sums = thread_loop->sums.rows[row];
        if (row_sums && row_sums->after_last == after_last) {
            loop_state->rows[row].last_ns = row_sums->last_ns;
            loop_state->rows[row].after_last = after_last;
        }
    }
    st_unlock(&loop_state->lock);
}

/* The caller holds the loop's lock. */
static bool publish_row(struct st_loop_state *loop_state, struct st_row_sums *row_sums)
{
    struct st_figures *window = &loop_state->rows[row_sums->begin.row].window;
    bool whole = st_row_sums_drain_calls(row_sums, window);
    if (row_sums->iteration_count) {
        struct st_extremes ns;
        whole &= count_waiting_iterations(row_sums, window, &ns);
        st_history_note_waiting(loop_state, row_sums, &ns);
        row_sums->iteration_count = 0;
    }
    return (!row_sums->figures || st_figures_move(window, row_sums->figures)) && whole;
}

void st_thread_loop_publish_row(struct st_thread_loop *thread_loop, uint32_t row)
{
    struct st_row_sums *row_sums = st_sums_find(&thread_loop->sums, row);
    st_lock(&thread_loop->loop_state->lock);
    bool whole = !row_sums || publish_row(thread_loop->loop_state, row_sums);
    st_unlock(&thread_loop->loop_state->lock);
    st_thread_loop_check(thread_loop, whole);
}

void st_thread_loop_publish_objects(struct st_thread_loop *thread_loop)
{
    struct st_loop_state *loop_state = thread_loop->loop_state;
    bool whole = true;
    st_lock(&loop_state->lock);
    for (size_t row = 0; row < thread_loop->sums.row_capacity; row++) {
        struct st_objects *own =
            thread_loop->sums.rows[row] ? thread_loop->sums.rows[row]->objects : NULL;
        if (!own)
            continue;
        struct st_objects **all = &loop_state->rows[row].objects;
        if (*all || (*all = calloc(1, sizeof **all)))
            st_objects_merge(*all, own);
        whole &= *all != NULL;
        own->count = 0;
    }
    st_unlock(&loop_state->lock);
    thread_loop->has_objects = false;
    st_thread_loop_check(thread_loop, whole);
}

void st_thread_loop_publish(struct st_thread_loop *thread_loop)
{
    if (!thread_loop->unpublished_iterations)
        return;
    st_thread_loop_publish_last_times(thread_loop);
    struct st_loop_state *loop_state = thread_loop->loop_state;
    bool whole = true;
    st_lock(&loop_state->lock);
    loop_state->ended += thread_loop->unpublished_iterations;
    whole &= st_periods_publish(&thread_loop->periods, loop_state);
    if (thread_loop->holds_last_trace)
        st_traces_offer(loop_state, &thread_loop->ended, false);
    for (size_t row = 0; row < thread_loop->sums.row_capacity; row++)
        whole &=
            !thread_loop->sums.rows[row] || publish_row(loop_state, thread_loop->sums.rows[row]);
    st_unlock(&loop_state->lock);
    thread_loop->unpublished_iterations = 0;
    thread_loop->holds_last_trace = false;
    st_thread_loop_check(thread_loop, whole);
}
