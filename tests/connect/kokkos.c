#include <errno.h>
#include <stdlib.h>

#include "base/array.h"
#include "connect/names.h"
#include "drive.h"

static void fence(const char *label)
{
    uint64_t id;
    kokkosp_begin_fence(label, 0, &id);
    script_now += 1;
    kokkosp_end_fence(id);
}

TEST(only_the_programs_own_fences_are_steps)
{
    drive_start(NULL);
    kokkosp_push_profile_region("r");
    fence("Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence");
    fence("Kokkos::deep_copy: copy between contiguous views, post deep copy fence");
    fence("HostSpace::impl_deallocate before free");
    fence("wait for halo");
    fence("Kokkos::fence: Unnamed Global Fence");
    kokkosp_pop_profile_region();
    assert_rows("program", "r 1 5, r/wait for halo 1 1, r/Kokkos::fence: Unnamed Global Fence 1 1");
}

TEST(a_deep_copy_has_its_views_and_bytes)
{
    drive_start(NULL);
    struct st_kokkos_space host = {"Host"}, device = {"Cuda"};
    kokkosp_begin_deep_copy(device, "x", NULL, host, "", NULL, UINT64_C(5000000000));
    drive_kernel("Kokkos::ViewCopy-1D", 4);
    kokkosp_end_deep_copy();
    const cJSON *row = json_at(script_json(), "loops/program/steps/1");
    assert_string(row, "name", "deep_copy (unlabelled) to x");
    assert_number(row, "bytes", 5e9);
    assert_number(row, "total_ns", 4);
}

TEST(sections_overlap_and_keep_their_own_times)
{
    drive_start(NULL);
    uint32_t a, b;
    kokkosp_create_profile_section("a", &a);
    kokkosp_create_profile_section("b", &b);
    kokkosp_stop_profile_section(a);
    kokkosp_start_profile_section(a);
    script_now += 1;
    kokkosp_start_profile_section(b);
    script_now += 10;
    kokkosp_stop_profile_section(a);
    script_now += 100;
    kokkosp_destroy_profile_section(b);
    kokkosp_start_profile_section(b);
    kokkosp_stop_profile_section(b);
    assert_rows("program", "a 1 11, b 1 110");
}

TEST(metadata_describes_the_run)
{
    drive_start(NULL);
    kokkosp_declare_metadata("mesh", "64x64");
    assert_string(script_json(), "run/meta/mesh", "64x64");
}

TEST(a_pop_too_many_is_shown_and_spoils_nothing)
{
    drive_start(NULL);
    kokkosp_pop_profile_region();
    drive_region("r", 5);
    const cJSON *loop = json_at(script_json(), "loops/program");
    assert_string(loop, "problems/0/kind", "unmatched_end");
    assert_number(loop, "steps/r/total_ns", 5);
}

TEST(hooks_keep_errno)
{
    drive_start("step");
    errno = EDOM;
    drive_kernel("4step", 1);
    drive_region("step", 1);
    int after = errno;
    ck_assert_int_eq(after, EDOM);
}

static const struct {
    const char *setting;
    bool fences;
} fencing[] = {{NULL, false}, {"", false}, {"off", false}, {" ON ", true}, {"sometimes", false}};

TEST_LOOP(fencing_is_off_unless_asked_for, ST_COUNT(fencing))
{
    if (fencing[_i].setting)
        setenv("STEPTRACE_KOKKOS_FENCE", fencing[_i].setting, 1);
    struct st_kokkos_settings settings = {!fencing[_i].fences};
    kokkosp_request_tool_settings(1, &settings);
    ck_assert_int_eq(settings.requires_global_fencing, fencing[_i].fences);
}

TEST(wide_names_become_utf8)
{
    ck_assert_str_eq(st_connect_wide_name(L"a\u00e9\u20ac\U0001F600\xd800"),
                     "a\u00e9\u20ac\U0001F600\ufffd");
}
