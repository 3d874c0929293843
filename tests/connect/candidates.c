#include "connect/candidates.h"

#include "drive.h"

static void assert_candidates(const char *wanted)
{
    struct st_candidate best[ST_MAX_CANDIDATES];
    steptrace_profile *profile = steptrace_profile_snapshot();
    int count = st_find_candidates(profile, best);
    steptrace_profile_free(profile);

    char text[256] = "";
    for (int i = 0, used = 0; i < count; i++)
        used += snprintf(text + used, sizeof text - used, "%s%s %d", i ? ", " : "", best[i].name,
                         (int)best[i].calls);
    ck_assert_str_eq(text, wanted);
}

TEST(a_range_around_the_work_is_suggested_first)
{
    drive_start(NULL);
    kokkosp_push_profile_region("main");
    drive_region("set up", 1000);
    for (int i = 0; i < 10; i++) {
        drive_kernel("log", 1);
        kokkosp_push_profile_region("step");
        drive_kernel("force", 10);
        for (int j = 0; j < 3; j++)
            drive_kernel("sweep", 2);
        kokkosp_pop_profile_region();
    }
    kokkosp_pop_profile_region();
    assert_candidates("step 10, log 10, sweep 30");
}

TEST(with_no_such_range_the_kernels_that_come_once_a_step_are)
{
    drive_start(NULL);
    for (int i = 0; i < 20; i++) {
        if (i % 10 == 0)
            drive_kernel("neighbours", 30);
        drive_kernel("kick", 1);
        drive_kernel("halo", 1);
        drive_kernel("halo", 1);
        drive_kernel("force", 10);
        drive_kernel("drift", 1);
        drive_kernel("thermostat", 1);
    }
    assert_candidates("kick 20, force 20, drift 20, halo 40, neighbours 2");
}

TEST(a_start_end_range_around_the_work_is_suggested_first)
{
    drive_start(NULL);
    uint32_t step;
    kokkosp_create_profile_section("step", &step);
    for (int i = 0; i < 10; i++) {
        kokkosp_start_profile_section(step);
        drive_kernel("kick", 1);
        drive_kernel("force", 10);
        drive_kernel("drift", 1);
        kokkosp_stop_profile_section(step);
        drive_kernel("log", 1);
    }
    assert_candidates("step 10, kick 10, force 10");
}

TEST(of_two_start_end_ranges_the_outer_is_suggested_first)
{
    drive_start(NULL);
    uint32_t step, solve;
    kokkosp_create_profile_section("step", &step);
    kokkosp_create_profile_section("solve", &solve);
    for (int i = 0; i < 10; i++) {
        kokkosp_start_profile_section(step);
        kokkosp_start_profile_section(solve);
        drive_kernel("sweep", 5);
        drive_kernel("sweep", 5);
        kokkosp_stop_profile_section(solve);
        drive_kernel("log", 1);
        kokkosp_stop_profile_section(step);
    }
    assert_candidates("step 10, solve 10, log 10, sweep 20");
}

TEST(a_copy_does_not_lead_because_of_the_kernel_inside_it)
{
    drive_start(NULL);
    struct st_kokkos_space host = {"Host"};
    for (int i = 0; i < 10; i++) {
        drive_kernel("kick", 1);
        kokkosp_begin_deep_copy(host, "f", NULL, host, "Scalar", NULL, 8);
        drive_kernel("fill", 10);
        kokkosp_end_deep_copy();
    }
    assert_candidates("kick 10, deep_copy Scalar to f 10");
}

/* As in ExaMiniMD: no region is around the time step, and the force is also computed before it. */
static void molecular_dynamics(int steps, uint64_t set_up_ns)
{
    drive_kernel("initialise", 1);
    drive_kernel("initialise", set_up_ns);
    for (int i = 0; i <= steps; i++) {
        if (i)
            drive_kernel("kick", 2);
        kokkosp_push_profile_region(i % 20 ? "update halo" : "exchange");
        for (int phase = 0; phase < 6; phase++)
            drive_kernel(i % 20 ? "pack" : "sort", 1);
        kokkosp_pop_profile_region();
        if (i % 20 == 0) {
            drive_kernel("initialise", 1);
            drive_kernel("neighbours", 400);
        }
        drive_kernel("zero", 1);
        drive_kernel("force", 50);
        if (i)
            drive_kernel("drift", 2);
        if (i % 10 == 0)
            drive_kernel("energy", 50);
    }
}

TEST_LOOP(the_first_kernel_of_the_time_step_leads_whatever_ran_before_the_loop, 2)
{
    drive_start(NULL);
    molecular_dynamics(100, _i ? 5000 : 100);
    assert_candidates(_i ? "kick 100, zero 101, force 101, initialise 8, neighbours 6, pack 570"
                         : "kick 100, zero 101, force 101, neighbours 6, pack 570, energy 11");
}

TEST(a_busy_range_that_leaves_work_outside_follows_what_covers_it_all)
{
    drive_start(NULL);
    for (int i = 0; i < 100; i++) {
        kokkosp_push_profile_region("halo");
        drive_kernel("pack", 25);
        kokkosp_pop_profile_region();
        kokkosp_push_profile_region("solve");
        drive_kernel("force", 75);
        kokkosp_pop_profile_region();
    }
    assert_candidates("pack 100, solve 100, halo 100");

    struct st_candidate best[ST_MAX_CANDIDATES];
    steptrace_profile *profile = steptrace_profile_snapshot();
    st_find_candidates(profile, best);
    steptrace_profile_free(profile);
    ck_assert_double_eq(best[0].share, 0.99);
    ck_assert_double_eq(best[1].share, 0.75);
}

TEST(busy_work_in_setting_up_follows_what_covers_more_of_the_run)
{
    drive_start(NULL);
    for (int i = 0; i < 5; i++)
        drive_kernel("read", 60);
    for (int i = 0; i < 70; i++) {
        drive_kernel("launch", 1);
        script_now += 9;
    }
    assert_candidates("launch 70, read 5");
}

TEST(the_programs_own_steps_are_not_suggested)
{
    drive_start(NULL);
    drive_kernel("once", 1);
    script_step("annotated", 10);
    script_step("annotated", 10);
    assert_candidates("");
}

/* Most waiting is in the bursts of MPI_Wait. One time step stalls for as long as all others. */
static void run_mpi_job(int steps, bool reduces, bool has_kernels)
{
    drive_start(NULL);
    drive_call("MPI_Barrier", 1);
    script_now += 500000;
    for (int i = 0; i < steps; i++) {
        for (int side = 0; side < 4; side++)
            drive_call("MPI_Wait", side ? 200 * side * side : 30000);
        if (has_kernels)
            drive_kernel("force", 5000);
        script_now += i == 50 ? 20000000 : 200000 + i % 7 * 10000;
        if (reduces)
            drive_call("MPI_Allreduce", 1);
        if (reduces && i % 5 == 0)
            drive_call("MPI_Gather", 1);
    }
    drive_call("MPI_Barrier", 1);
}

TEST(the_mpi_call_that_comes_once_a_time_step_is_suggested_first)
{
    run_mpi_job(100, true, false);
    assert_candidates("MPI_Allreduce 100, MPI_Gather 20");
}

TEST(a_kernel_is_suggested_before_an_mpi_call)
{
    run_mpi_job(100, true, true);
    assert_candidates("force 100, MPI_Gather 20");
}

TEST(mpi_calls_in_bursts_are_the_last_resort)
{
    run_mpi_job(100, false, false);
    assert_candidates("MPI_Wait 400, MPI_Barrier 2");
}

TEST(a_long_run_gives_the_same_suggestions)
{
    run_mpi_job(30000, true, false);
    assert_candidates("MPI_Allreduce 30000, MPI_Gather 6000");
}

TEST(polling_is_no_time_step)
{
    drive_start(NULL);
    for (int i = 0; i < 20; i++) {
        for (int poll = 0; poll < 1000; poll++)
            drive_call("MPI_Test", 100);
        drive_call("MPI_Isend", 100);
    }
    assert_candidates("MPI_Isend 20");
}
