#include <inttypes.h>

#include "base/array.h"
#include "base/buffer.h"
#include "core/core.h"

/* As "depth:name calls ns self_ns", or for a value "depth:name=value samples sum". */
static const char *last_of(const char *loop)
{
    static char text[2048];
    steptrace_item items[32];
    uint64_t iteration = 0;
    size_t count = steptrace_last_iteration(loop, &iteration, items, ST_COUNT(items));
    snprintf(text, sizeof text, "#%" PRIu64, iteration);
    for (const steptrace_item *item = items; item < items + count; item++) {
        st_append_text(text, sizeof text, ", %" PRIu32 ":%s", item->depth, item->name);
        if (item->kind == STEPTRACE_ITEM_VALUE)
            st_append_text(text, sizeof text, "=%g %" PRIu64 " %g", item->value, item->calls,
                           item->sum);
        else
            st_append_text(text, sizeof text, " %" PRIu64 " %" PRIu64 " %" PRIu64, item->calls,
                           item->ns, item->self_ns);
    }
    return count ? text : "none";
}

static void solve(const char *step, int iterations)
{
    steptrace_begin(step);
    ITERATIONS (i, "newton", iterations) {
        script_now += 1;
        steptrace_begin("assemble");
        script_step("element", 10);
        steptrace_end("assemble");
        script_step("factor", 100);
        steptrace_set("residual", 8 >> i);
    }
    steptrace_end(step);
}

TEST_LOOP(the_last_iteration_has_its_inner_loops_beneath_each_caller, 2)
{
    script_start(_i * 100);
    ck_assert_str_eq(last_of("frame"), "none");
    ITERATIONS (i, "frame", 3) {
        steptrace_set("bodies", i);
        if (i == 1)
            script_step("save", 5000);
        solve("cloth", i + 1);
        solve("rods", 1);
        steptrace_mark("drawn");
    }
    ck_assert_str_eq(last_of("frame"),
                     "#2, 0:frame 1 444 0, 1:cloth 1 333 0, 2:newton 3 333 3, 3:assemble 3 30 0, "
                     "4:element 3 30 30, 3:factor 3 300 300, 3:residual=2 3 14, 1:rods 1 111 0, "
                     "2:newton 1 111 1, 3:assemble 1 10 0, 4:element 1 10 10, 3:factor 1 100 100, "
                     "3:residual=8 1 8, 1:drawn 1 0 0, 1:bodies=2 1 2");
    ck_assert_str_eq(last_of("newton"), "#8, 0:newton 1 111 1, 1:assemble 1 10 0, "
                                        "2:element 1 10 10, 1:factor 1 100 100, 1:residual=8 1 8");
    ck_assert_str_eq(last_of("other"), "none");
    ck_assert_str_eq(last_of(NULL), "none");
}

TEST(an_overlay_within_the_frame_never_sees_a_part_of_one)
{
    static const char *const seen[] = {"none", "none",
                                       "#1, 0:frame 1 111 0, 1:cloth 1 111 0, 2:newton 1"};
    script_start(1);
    ITERATIONS (i, "frame", 3) {
        solve("cloth", 1);
        ck_assert_int_eq(strncmp(last_of("frame"), seen[i], strlen(seen[i])), 0);
    }
}

static steptrace_parent parent;

static void do_task(void)
{
    steptrace_begin_under(parent, "task");
    script_now += 7;
    steptrace_add("cells", 5);
    steptrace_end("task");
}

TEST(the_last_iteration_has_its_workers_and_survives_a_reset)
{
    script_start(0);
    start_pool();
    last_of("frame");
    for (int round = 0; round < 2; round++) {
        ITERATIONS (i, "frame", 2) {
            steptrace_begin("mesh");
            parent = steptrace_here();
            on_pool(do_task);
            script_now += 9;
            steptrace_end("mesh");
        }
        ck_assert_str_eq(last_of("frame"),
                         "#1, 0:frame 1 9 0, 1:mesh 1 9 9, 2:task 1 7 7, 1:cells=5 1 5");
        steptrace_item items[3] = {0};
        ck_assert_uint_eq(steptrace_last_iteration("frame", NULL, items, 2), 4);
        ck_assert_ptr_null(items[2].name);
        steptrace_reset();
        ck_assert_str_eq(last_of("frame"), "none");
    }
    on_pool(NULL);
}
