#include "format/fixture.h"

TEST(a_name_is_pooled_over_paths_and_loops)
{
    struct st_loop *init = add_loop("init", 1, 20 * MS), *animate = add_loop("animate", 8, 10 * MS);
    add_step(init, 0, "sort", 1, 15 * MS);
    add_step(animate, add_step(animate, 0, "collide", 8, 6 * MS), "sort", 8, 2 * MS);
    add_step(animate, 0, "sort", 1, 9 * MS);
    add_row(animate, 0, ST_KIND_MARK, "sort", 2, 0);
    assert_text(print("flat"),
                "Flat profile, whole run: 100 ms\n"
                "                      --------- self ---------  ------ inclusive -------\n"
                "name     kind  calls     time      %  per call     time      %  per call\n"
                "sort     step     10  40.0 ms  40.0%   4.00 ms  40.0 ms  40.0%   4.00 ms\n"
                "collide  step      8  32.0 ms  32.0%   4.00 ms  48.0 ms  48.0%   6.00 ms\n"
                "animate  loop      8  23.0 ms  23.0%   2.88 ms  80.0 ms  80.0%   10.0 ms\n"
                "init     loop      1  5.00 ms   5.0%   5.00 ms  20.0 ms  20.0%   20.0 ms\n"
                "sort     mark      2\n");
}

TEST(recursion_counts_once)
{
    struct st_loop *loop = add_loop("solve", 1, 5 * MS);
    for (uint32_t level = 0; level < 5; level++)
        add_step(loop, level, "vcycle", 1, (5 - level) * MS);
    assert_text(print("flat"),
                "Flat profile, whole run: 5.00 ms\n"
                "                     --------- self ----------  ------- inclusive -------\n"
                "name    kind  calls     time       %  per call     time       %  per call\n"
                "vcycle  step      5  5.00 ms  100.0%   1.00 ms  5.00 ms  100.0%   1.00 ms\n"
                "solve   loop      1     0 ns    0.0%      0 ns  5.00 ms  100.0%   5.00 ms\n");
}

TEST(an_inner_loop_counts_once)
{
    struct st_loop *program = add_implicit_loop(100 * MS);
    struct st_loop *outer = add_loop("animate", 2, 40 * MS),
                   *inner = add_loop("newton", 6, 10 * MS);
    add_row(program, 0, ST_KIND_LOOP, "animate", 2, 40 * MS);
    add_row(outer, 0, ST_KIND_LOOP, "newton", 6, 10 * MS);
    add_step(inner, 0, "cg", 6, 9 * MS);
    assert_text(print("flat"),
                "Flat profile, whole run: 100 ms\n"
                "                      --------- self ---------  ------- inclusive -------\n"
                "name     kind  calls     time      %  per call     time       %  per call\n"
                "cg       step      6  54.0 ms  54.0%   9.00 ms  54.0 ms   54.0%   9.00 ms\n"
                "program  run       1  20.0 ms  20.0%   20.0 ms   100 ms  100.0%    100 ms\n"
                "animate  loop      2  20.0 ms  20.0%   10.0 ms  80.0 ms   80.0%   40.0 ms\n"
                "newton   loop      6  6.00 ms   6.0%   1.00 ms  60.0 ms   60.0%   10.0 ms\n");
}

TEST(recursion_through_an_inner_loop_counts_once)
{
    struct st_loop *outer = add_loop("animate", 1, 40 * MS),
                   *inner = add_loop("newton", 3, 10 * MS);
    add_row(outer, add_step(outer, 0, "solve", 1, 32 * MS), ST_KIND_LOOP, "newton", 3, 10 * MS);
    add_step(inner, 0, "solve", 3, 9 * MS);
    assert_text(print("flat"),
                "Flat profile, whole run: 40.0 ms\n"
                "                      --------- self ---------  ------- inclusive -------\n"
                "name     kind  calls     time      %  per call     time       %  per call\n"
                "solve    step      4  29.0 ms  72.5%   7.25 ms  32.0 ms   80.0%   8.00 ms\n"
                "animate  loop      1  8.00 ms  20.0%   8.00 ms  40.0 ms  100.0%   40.0 ms\n"
                "newton   loop      3  3.00 ms   7.5%   1.00 ms  30.0 ms   75.0%   10.0 ms\n");
}

TEST(recursion_through_two_inner_loops_counts_once)
{
    struct st_loop *inner = add_loop("cg", 1, 10 * MS), *middle = add_loop("newton", 1, 20 * MS);
    struct st_loop *outer = add_loop("animate", 1, 40 * MS);
    add_row(outer, add_step(outer, 0, "solve", 1, 32 * MS), ST_KIND_LOOP, "newton", 1, 20 * MS);
    add_row(middle, 0, ST_KIND_LOOP, "cg", 1, 10 * MS);
    add_step(inner, 0, "solve", 1, 9 * MS);
    assert_text(print("flat"),
                "Flat profile, whole run: 40.0 ms\n"
                "                      --------- self ---------  ------- inclusive -------\n"
                "name     kind  calls     time      %  per call     time       %  per call\n"
                "solve    step      2  21.0 ms  52.5%   10.5 ms  32.0 ms   80.0%   16.0 ms\n"
                "newton   loop      1  10.0 ms  25.0%   10.0 ms  20.0 ms   50.0%   20.0 ms\n"
                "animate  loop      1  8.00 ms  20.0%   8.00 ms  40.0 ms  100.0%   40.0 ms\n"
                "cg       loop      1  1.00 ms   2.5%   1.00 ms  10.0 ms   25.0%   10.0 ms\n");
}

TEST(flat_names_the_loops_that_it_leaves_out)
{
    struct st_loop *loop = add_loop("init", 0, 0);
    loop->warmup_iterations = 1;
    loop->warmup_ns = 7 * MS;
    assert_text(print("flat"),
                "Flat profile, whole run: no statistics\n"
                "Left out: init, with only 1 warm-up iteration in 7.00 ms.\n");
}
