#include <pthread.h>

#include "drive.h"

#define PUSH kokkosp_push_profile_region
#define POP kokkosp_pop_profile_region

static void assert_iterations(int count, double total_ns)
{
    const cJSON *loop = json_at(script_json(), "loops/step");
    assert_number(loop, "iterations", count);
    assert_number(loop, "steps/0/total_ns", total_ns);
}

static void enclosing_step(void)
{
    PUSH("step");
    script_now += 1;
    drive_kernel("force", 10);
    POP();
}

TEST(without_a_name_the_whole_run_is_one_tree)
{
    drive_start(NULL);
    enclosing_step();
    enclosing_step();
    assert_rows("program", "step 2 22, step/force 2 20");
}

TEST(an_enclosing_name_is_the_iteration)
{
    drive_start("step");
    for (int i = 0; i < 5; i++) {
        enclosing_step();
        drive_kernel("output", 100);
    }
    assert_iterations(5, 55);
    assert_rows("step", "force 5 50");
    assert_rows("program", "step 5 55, output 5 500");
}

TEST(ranges_around_an_enclosing_name_stay_outside_the_loop)
{
    drive_start("step");
    PUSH("main");
    enclosing_step();
    enclosing_step();
    POP();
    assert_rows("step", "force 2 20");
    assert_rows("program", "main 1 22, main/step 2 22");
}

TEST_LOOP(a_recurring_name_is_a_step_of_an_iteration_that_lasts_until_the_next, 2)
{
    drive_start("step");
    for (int i = 0; i < 6; i++) {
        (_i ? drive_region : drive_kernel)("step", 3);
        drive_kernel("force", 10);
        script_now += 1;
    }
    assert_iterations(5, 70);
    assert_rows("step", "step 5 15, force 5 50");
    assert_number(script_json(), "loops/step/steps/0/self_ns", 5);
}

TEST(a_mark_recurs)
{
    drive_start("step");
    for (int i = 0; i < 4; i++) {
        kokkosp_profile_event("step");
        drive_kernel("force", 10);
    }
    assert_iterations(3, 30);
    assert_rows("step", "step 3 0, force 3 30");
}

TEST(a_kernel_recurs_whatever_happens_inside_it)
{
    drive_start("step");
    for (int i = 0; i < 3; i++) {
        uint64_t id;
        kokkosp_begin_parallel_reduce("step", 0, &id);
        drive_region("inner", 2);
        kokkosp_end_parallel_reduce(id);
        drive_kernel("force", 10);
    }
    assert_rows("step", "step 2 4, step/inner 2 4, force 2 20");
}

TEST(a_region_around_a_recurring_name_is_split_and_keeps_its_time)
{
    drive_start("step");
    for (int i = 0; i < 4; i++) {
        PUSH("phase");
        drive_kernel("before", 1);
        drive_kernel("step", 10);
        POP();
        drive_kernel("force", 100);
    }
    assert_iterations(3, 333);
    assert_rows("step", "phase 6 33, phase/step 3 30, phase/before 3 3, force 3 300");
    assert_rows("program", "phase 1 1, phase/before 1 1, step 4 443"); /* the last one so far */
}

TEST(a_region_around_the_whole_of_a_recurring_loop_leaves_no_problem)
{
    drive_start("step");
    PUSH("main");
    for (int i = 0; i < 5; i++) {
        drive_region("step", 1);
        drive_kernel("force", 10);
    }
    POP();
    assert_rows("step", "main 4 44, main/step 4 4, main/force 4 40");
}

TEST(an_empty_first_time_step_does_not_settle_the_form)
{
    drive_start("step");
    drive_region("step", 7);
    for (int i = 0; i < 3; i++) {
        enclosing_step();
        script_now += 100;
    }
    assert_iterations(4, 40);
    assert_rows("step", "step 1 7, force 3 30");
}

TEST(an_empty_time_step_of_an_enclosing_name_is_a_short_iteration)
{
    drive_start("step");
    enclosing_step();
    drive_region("step", 7);
    script_now += 100;
    assert_iterations(2, 18);
}

TEST(a_recurring_name_stays_one_when_it_later_encloses)
{
    drive_start("step");
    for (int i = 0; i < 6; i++) {
        if (i == 3)
            enclosing_step();
        else
            drive_region("step", 1);
        drive_kernel("output", 100);
    }
    assert_rows("step", "step 5 15, step/force 1 10, output 5 500");
}

TEST(the_name_inside_itself_is_a_step)
{
    drive_start("step");
    for (int i = 0; i < 2; i++) {
        PUSH("step");
        enclosing_step();
        POP();
        kokkosp_profile_event("step");
    }
    assert_iterations(2, 22);
    assert_rows("step", "step 2 22, step/force 2 20");
}

TEST(a_section_can_be_the_iteration)
{
    drive_start("step");
    uint32_t section;
    kokkosp_create_profile_section("step", &section);
    for (int i = 0; i < 3; i++) {
        kokkosp_start_profile_section(section);
        drive_kernel("force", 10);
        kokkosp_stop_profile_section(section);
        script_now += 100;
    }
    assert_iterations(3, 30);
    assert_rows("step", "force 3 30");
}

TEST(a_section_can_recur)
{
    drive_start("step");
    uint32_t section;
    kokkosp_create_profile_section("step", &section);
    for (int i = 0; i < 5; i++) {
        kokkosp_start_profile_section(section);
        script_now += 1;
        kokkosp_stop_profile_section(section);
        drive_kernel("force", 10);
    }
    assert_rows("step", "step 4 4, force 4 40");
}

static void *run_steps(void *unused)
{
    for (int i = 0; i < 1000; i++)
        enclosing_step();
    return unused;
}

TEST(threads_share_one_loop)
{
    drive_start("step");
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_steps, NULL), 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    assert_rows("step", "force 4000 40000");
}

TEST(past_the_depth_limit_pops_still_pair_up)
{
    drive_start("step");
    PUSH("step");
    for (int i = 0; i < 2000; i++)
        PUSH("deep");
    for (int i = 0; i < 2000; i++)
        POP();
    drive_kernel("force", 10);
    POP();
    const cJSON *loop = json_at(script_json(), "loops/step");
    assert_number(loop, "steps/force/depth", 1);
    assert_number(loop, "iterations", 1);
    for (int i = 0; i < json_count(loop, "problems"); i++)
        assert_string(cJSON_GetArrayItem(json_at(loop, "problems"), i), "kind", "limit");
    ck_assert_int_gt(json_count(loop, "problems"), 0);
}

TEST(past_the_limit_of_names_known_ones_still_count)
{
    drive_start("step");
    for (int i = 0; i < 70; i++) {
        PUSH("step");
        for (int j = 0; j < 1000; j++) {
            char name[32];
            snprintf(name, sizeof name, "cell %d %d", i, j);
            drive_region(name, 0);
            drive_kernel("force", 1);
        }
        POP();
    }
    ck_assert_int_eq(steptrace_last_ns("step", "force"), 1000);
    ck_assert_int_eq(steptrace_last_ns("step", NULL), 1000);
}

TEST(an_mpi_call_begins_iterations_and_splits_the_region_around_it)
{
    drive_start("MPI_Allreduce");
    for (int i = 0; i < 4; i++) {
        kokkosp_push_profile_region("solve");
        drive_kernel("sweep", 10);
        drive_call("MPI_Allreduce", 3);
        kokkosp_pop_profile_region();
    }
    assert_rows("MPI_Allreduce", "solve 6 39, solve/MPI_Allreduce 3 9, solve/sweep 3 30");
}

TEST(a_region_with_only_mpi_calls_inside_encloses_its_iteration)
{
    drive_start("step");
    for (int i = 0; i < 4; i++) {
        kokkosp_push_profile_region("step");
        script_now += 10;
        drive_call("MPI_Barrier", 3);
        kokkosp_pop_profile_region();
        script_now += 100;
    }
    assert_rows("step", "MPI_Barrier 4 12");
}
