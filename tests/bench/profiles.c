/* Whether merging is linear in the ranks, at a constant size, and loading linear in the rows. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "format/format.h"
#include "profile/merge.h"
#include "json/read.h"

enum { ITERATIONS = 100, FAN_OUT = 8, RANK_ROWS = 200, DISTINCT_RANKS = 64, REPEATS = 5 };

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
    row->history = with_history ? calloc(1, sizeof *row->history) : NULL;
    for (int i = 0; i < ITERATIONS; i++) {
        uint64_t ns = (10000000 >> 3 * row->depth) * (100 + rand_r(seed) % 20) / 100;
        need(st_distribution_add(&row->figures.call, ns) &&
                 st_distribution_add(&row->figures.iteration, ns),
             "no memory");
        if (row->history)
            row->history->points[i] =
                (struct st_point){1, (double)ns, (double)ns, (double)ns, i + 1};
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

static void merge_ranks(struct steptrace_profile *const *inputs, int ranks)
{
    struct st_error error;
    struct steptrace_profile *all = st_profile_new();
    need(all, "no memory");
    double start = now_ms();
    for (int rank = 0; rank < ranks; rank++)
        need(!st_profile_merge(all, inputs[rank % DISTINCT_RANKS], ST_MERGE_RANKS, &error),
             error.message);
    double ms = now_ms() - start;
    size_t size;
    free(save(all, &size));
    printf("%8d %10.1f %12.1f %10zu\n", ranks, ms, ms * 1e3 / ranks, size >> 10);
    st_profile_free(all);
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
    struct steptrace_profile *inputs[DISTINCT_RANKS];
    for (unsigned i = 0; i < DISTINCT_RANKS; i++)
        inputs[i] = synthetic(RANK_ROWS, true, i);
    printf("Merging ranks of %d rows, with history\n", RANK_ROWS);
    printf("%8s %10s %12s %10s\n", "ranks", "CPU ms", "us a rank", "JSON KiB");
    for (int ranks = 64; ranks <= 4096; ranks *= 4)
        merge_ranks(inputs, ranks);
    for (unsigned i = 0; i < DISTINCT_RANKS; i++)
        st_profile_free(inputs[i]);

    printf("\nLoading, best of %d\n", REPEATS);
    printf("%8s %10s %12s %10s\n", "rows", "CPU ms", "us a row", "JSON KiB");
    double few = load_rows(1000), many = load_rows(10000);
    printf("Ten times the rows take %.1f times as long.\n", many / few);
    return EXIT_SUCCESS;
}
