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
    assert_candidates("kick 20, force 20, drift 20, neighbours 2, halo 40");
}

TEST(the_programs_own_steps_are_not_suggested)
{
    drive_start(NULL);
    drive_kernel("once", 1);
    script_step("annotated", 10);
    script_step("annotated", 10);
    assert_candidates("");
}
