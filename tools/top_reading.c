#include "top_reading.h"

#include <string.h>

#include "base/array.h"

const struct st_value *st_same_value(const struct steptrace_profile *in, const struct st_loop *loop,
                                     const char *name)
{
    const struct st_loop *same = st_same_loop(in, loop);
    uint32_t at = same ? st_loop_find_value(same, st_profile_find_string(in, name)) : ST_NONE;
    return at == ST_NONE ? NULL : &same->values[at];
}

static bool add_rows(struct steptrace_profile *recent, struct st_loop *into,
                     const struct st_loop *now, const struct steptrace_profile *earlier)
{
    const struct st_loop *before = st_same_loop(earlier, now);
    uint32_t *old = calloc(now->row_count, sizeof *old), *new = calloc(now->row_count, sizeof *new);
    bool ok = old && new;
    if (ok)
        st_same_rows(earlier, now, old);
    for (size_t i = 0; ok && i < now->row_count; i++) {
        const struct st_row *row = &now->rows[i];
        const char *name = st_profile_string(recent, row->name);
        ok = name &&
             (!i || (new[i] = st_loop_row(into, new[row->parent], row->kind, name)) != ST_NONE);
        if (!ok)
            break;
        const struct st_distribution none = {0};
        const struct st_distribution *past =
            old[i] == ST_NONE ? &none : &before->rows[old[i]].figures.call;
        struct st_distribution *sums = &into->rows[new[i]].figures.call;
        sums->count += ST_MINUS_OR_0(row->figures.call.count, past->count);
        sums->sum += ST_MINUS_OR_0(row->figures.call.sum, past->sum);
    }
    free(old);
    free(new);
    return ok;
}

static bool add_values(struct steptrace_profile *recent, struct st_loop *into,
                       const struct st_loop *now, const struct steptrace_profile *earlier)
{
    for (size_t i = 0; i < now->value_count; i++) {
        const struct st_value *value = &now->values[i];
        const struct st_value *past = st_same_value(earlier, now, value->name);
        const char *name = st_profile_string(recent, value->name);
        struct st_value *sums = name ? st_loop_value(into, name) : NULL;
        if (!sums)
            return false;
        sums->samples.count += ST_MINUS_OR_0(value->samples.count, past ? past->samples.count : 0);
        sums->samples.total += value->samples.total - (past ? past->samples.total : 0);
    }
    return true;
}

static double mean_ns(st_wide ns, st_wide count)
{
    return count ? (double)ns / (double)count : NAN;
}

static bool add_loop(struct st_top_reading *reading, const struct st_process *process,
                     const struct st_loop *now, const struct steptrace_profile *earlier)
{
    const char *name = st_profile_string(reading->recent, now->name);
    struct st_loop *into = name ? st_profile_loop(reading->recent, name, now->implicit) : NULL;
    if (!into || !ST_RESERVE(reading->paces, reading->pace_capacity, reading->pace_count + 1))
        return false;
    const struct st_loop *before = st_same_loop(earlier, now);
    const struct st_distribution *all = &now->rows->figures.call, none = {0};
    const struct st_distribution *past = before ? &before->rows->figures.call : &none;
    reading->paces[reading->pace_count++] = (struct st_rank_pace){
        process, into,
        mean_ns(ST_MINUS_OR_0(all->sum, past->sum), ST_MINUS_OR_0(all->count, past->count)),
        mean_ns(all->sum, all->count)};
    into->pace.budget.misses +=
        ST_MINUS_OR_0(now->pace.budget.misses, before ? before->pace.budget.misses : 0);
    return add_rows(reading->recent, into, now, earlier) &&
           add_values(reading->recent, into, now, earlier);
}

static bool add_process(void *context, const struct st_process *process,
                        const struct st_pieces *pieces, const struct steptrace_profile *profile)
{
    struct st_error error;
    struct steptrace_profile *earlier =
        st_live_profile(process, pieces, ST_LIVE_EARLIER_TOTALS, &error);
    bool ok = true;
    for (size_t i = 0; ok && i < profile->loop_count; i++)
        ok = add_loop(context, process, profile->loops[i], earlier);
    st_profile_free(earlier);
    return ok;
}

static void note_warning(void *context, const char *path, const char *why)
{
    struct st_top_reading *reading = context;
    st_fail(&reading->warning, 1, "Passing over %.200s: %.280s.", path, why);
}

void st_top_read(struct st_top_reading *reading, const char *path)
{
    st_top_reading_free(reading);
    reading->job = (struct st_job){.warn = note_warning, .context = reading};
    if (st_job_read(&reading->job, path, &reading->error) == 0 &&
        (reading->recent = st_profile_new()))
        reading->profile = st_job_profile(&reading->job, add_process, reading, &reading->error);
}

void st_top_reading_free(struct st_top_reading *reading)
{
    st_job_free(&reading->job);
    st_profile_free(reading->profile);
    st_profile_free(reading->recent);
    free(reading->paces);
    *reading = (struct st_top_reading){0};
}
