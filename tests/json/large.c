/* Large profiles. */
#include <malloc.h>
#include <stdlib.h>

#include "base/array.h"
#include "format/fields.h"
#include "json/saved.h"

TEST_LOOP(a_long_array_of_any_kind_loads_like_a_short_one, 6)
{
    const char *opening = (const char *[]){"\"loops\":[",  "\"steps\":[",    "\"records\":[",
                                           "\"counts\":[", "\"problems\":[", "\"meta\":{"}[_i];
    const char *text = printed(kept(scene_rich(1, 6)), "json");
    const char *saved = formatted("\xef\xbb\xbf%s", lengthened(text, opening));
    assert_same_text(printed(parsed(saved), "json"), text);
}

/* Iterations of `calls` calls of one step. */
static void run_loop(const char *loop, const char *step, int iterations, int calls)
{
    for (int i = 0; i < iterations; i++) {
        steptrace_iteration_begin(loop);
        for (int call = 0; call < calls; call++)
            scene_step(step, 1);
        steptrace_iteration_end(loop);
    }
}

static size_t tree_bytes, most_tree_bytes;

static void *counting_malloc(size_t size)
{
    void *memory = malloc(size);
    tree_bytes += malloc_usable_size(memory);
    most_tree_bytes = ST_MAX(most_tree_bytes, tree_bytes);
    return memory;
}

static void counting_free(void *memory)
{
    tree_bytes -= malloc_usable_size(memory);
    free(memory);
}

TEST(loading_builds_no_tree_of_long_traces)
{
    scene_start();
    run_loop("loop", "a\"],\\", 2, 10000);
    const char *text = printed(snapshot(), "json");
    cJSON_InitHooks(&(cJSON_Hooks){counting_malloc, counting_free});
    steptrace_profile *profile = parsed(text);
    ck_assert_uint_lt(most_tree_bytes, strlen(text) / 20);
    assert_same_text(printed(profile, "json"), text);
}

TEST(a_row_with_every_field_fits_the_list_of_fields)
{
    struct st_row row = {.name = "all"};
    memset(&row.figures, 1, sizeof row.figures);
    row.figures.call = row.figures.iteration = row.figures.gpu.call = (struct st_distribution){0};
    row.ranks.total_ns.count = 1;
    struct st_fields fields;
    st_row_fields(&fields, &(struct st_loop){.rows = &row, .row_count = 1}, 0);
    ck_assert_ptr_nonnull(st_find_field(&fields, "ranks.max_rank"));
    ck_assert_uint_lt(fields.count, ST_MAX_FIELDS);
}
