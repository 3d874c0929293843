/* Whether merging is linear in the ranks, at a constant size, and loading linear in the rows. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "format/format.h"
#include "profile/merge.h"
#include "json/read.h"

enum { ITERATIONS = 100, FAN_OUT = 8, REPEATS = 5 };

static void need(bool met, const char *what)
{
    if (met)
        return;
    fprintf(stderr, "bench-profiles: %s\n", what);
    exit(EXIT_FAILURE);
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void fill_row(struct st_row *row, bool with_history, unsigned *seed)
{
    row->history = with_history ? st_series_new(ST_HISTORY_POINTS) : NULL;
    for (int i = 0; i < ITERATIONS; i++) {
        uint64_t ns =
            (uint64_t)(10000000 >> 3 * row->depth) * (10000 + rand_r(seed) % 2000) / 10000;
        need(st_distribution_add(&row->figures.call, ns) &&
                 st_distribution_add(&row->figures.iteration, ns),
             "no memory");
        if (row->history)
            row->history->points[i] =
                (struct st_point){1, (double)ns, (double)ns, (double)ns, i + 1};
    }
}

static void fill_sample(struct st_loop *loop)
{
    need((loop->sampled = calloc(ITERATIONS, sizeof *loop->sampled)), "no memory");
    loop->sampled_count = ITERATIONS;
    for (uint32_t i = 0; i < ITERATIONS; i++) {
        struct st_row_time *times = calloc(loop->row_count, sizeof *times);
        need(times, "no memory");
        for (uint32_t row = 0; row < loop->row_count; row++) {
            float ns = (float)loop->rows[row].history->points[i].sum;
            times[row] = (struct st_row_time){row, ns, ns};
        }
        loop->sampled[i] =
            (struct st_iteration){i, (uint64_t)times->ns, times, .row_count = loop->row_count};
    }
}

static struct steptrace_profile *synthetic(uint32_t rows, bool with_history, unsigned seed)
{
    struct steptrace_profile *profile = st_profile_new();
    const char *name = profile ? st_profile_string(profile, "animate") : NULL;
    struct st_loop *loop = name ? st_profile_loop(profile, name, false) : NULL;
    need(loop, "no memory");
    loop->history = (struct st_history){1, with_history ? ITERATIONS : 0, 0};
    for (uint32_t i = 1; i < rows; i++) {
        char text[32];
        snprintf(text, sizeof text, "step %u", i);
        name = st_profile_string(profile, text);
        need(name && st_loop_row(loop, (i - 1) / FAN_OUT, ST_KIND_STEP, name) == i, "no memory");
    }
    for (uint32_t i = 0; i < rows; i++)
        fill_row(&loop->rows[i], with_history, &seed);
    need(st_loop_order(loop), "no memory");
    loop->rows[rows - 1].is_wait = true;
    if (with_history)
        fill_sample(loop);
    return profile;
}

static char *save(const struct steptrace_profile *profile, size_t *size)
{
    struct st_error error;
    char *text = st_format_render(st_format_by_name("json", &error), profile,
                                  &(struct st_print_options){0}, size);
    need(text, "no memory");
    return text;
}

/* The worst case for size: each rank has its own times and its own host. Returns the size. */
static size_t merge_ranks(uint32_t rows, int ranks)
{
    struct st_error error;
    struct steptrace_profile *all = st_profile_new();
    need(all, "no memory");
    double ms = 0;
    for (int rank = 0; rank < ranks; rank++) {
        struct steptrace_profile *one = synthetic(rows, true, rank);
        char host[32];
        snprintf(host, sizeof host, "node%05d.cluster", rank);
        one->run.host = st_profile_string(one, host);
        double start = now_ms();
        need(!st_profile_merge(all, one, ST_MERGE_RANKS, &error), error.message);
        ms += now_ms() - start;
        st_profile_free(one);
    }
    size_t size;
    free(save(all, &size));
    printf("%8d %10.1f %12.1f %10zu\n", ranks, ms, ms * 1e3 / ranks, size >> 10);
    st_profile_free(all);
    return size;
}

static void merge_jobs(uint32_t rows)
{
    printf("Merging ranks of %u rows, with history and whole iterations\n", rows);
    printf("%8s %10s %12s %10s\n", "ranks", "CPU ms", "us a rank", "JSON KiB");
    size_t small = merge_ranks(rows, 256);
    merge_ranks(rows, 1024);
    need(merge_ranks(rows, 4096) < 2 * small, "4,096 ranks take twice the space of 256");
    putchar('\n');
}

static double load_rows(uint32_t rows)
{
    struct steptrace_profile *profile = synthetic(rows, false, 1);
    size_t size;
    char *text = save(profile, &size);
    double best = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        struct st_error error;
        st_profile_free(profile);
        double start = now_ms();
        profile = st_read_profile(text, size, &error);
        best = fmin(best, now_ms() - start);
        need(profile, error.message);
    }
    printf("%8u %10.1f %12.1f %10zu\n", rows, best, best * 1e3 / rows, size >> 10);
    st_profile_free(profile);
    free(text);
    return best;
}

int main(void)
{
    merge_jobs(20);
    merge_jobs(200);
    printf("Loading, best of %d\n", REPEATS);
    printf("%8s %10s %12s %10s\n", "rows", "CPU ms", "us a row", "JSON KiB");
    double few = load_rows(1000), many = load_rows(10000);
    printf("Ten times the rows take %.1f times as long.\n", many / few);
    return EXIT_SUCCESS;
}
