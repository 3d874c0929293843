#include <errno.h>
#include <stdlib.h>

#include "base/array.h"
#include "connect/names.h"
#include "drive.h"

/* A back end's id stands for all its instances, and the next ids for each of them. */
enum { SERIAL = 0, OPENMP = 1 << 24, CUDA = 2 << 24, HPX = 5 << 24 };

static void fence_on(uint32_t device, const char *label, uint64_t ns)
{
    uint64_t id;
    kokkosp_begin_fence(label, device, &id);
    script_now += ns;
    kokkosp_end_fence(id);
}

static void fence(const char *label)
{
    fence_on(SERIAL, label, 1);
}

static void fence_three_back_ends(const char *label)
{
    fence_on(OPENMP, label, 1);
    fence_on(SERIAL, label, 1);
    fence_on(CUDA, label, 10);
}

TEST(a_fence_of_several_back_ends_is_one_call_with_the_time_of_all)
{
    drive_start(NULL);
    fence_three_back_ends("HostSpace::impl_deallocate before free");
    fence_three_back_ends("wait");
    fence_three_back_ends("wait");
    script_step("own", 100);
    assert_rows("program", "wait 2 24, own 1 100");
}

TEST(a_fence_of_several_back_ends_begins_one_iteration)
{
    drive_start("wait");
    for (int i = 0; i < 9; i++) {
        fence_three_back_ends("wait");
        drive_kernel("force", 100);
    }
    assert_number(script_json(), "loops/wait/iterations", 8);
    assert_rows("wait", "wait 8 85, force 8 800"); /* the very first has only its first part */
}

TEST(each_fence_of_an_instance_is_a_call)
{
    drive_start(NULL);
    fence_three_back_ends("Kokkos::resize(View)");
    fence_on(OPENMP + 1, "wait", 100);
    fence_on(CUDA + 1, "wait", 100);
    fence_three_back_ends("wait");
    fence_on(CUDA + 2, "wait", 100);
    assert_rows("program", "wait 4 312");
}

TEST(a_fence_inside_a_kernel_is_never_the_programs)
{
    drive_start(NULL);
    uint64_t id;
    kokkosp_begin_parallel_for("fill", SERIAL + 1, &id);
    fence("a label of some later release");
    fence("Kokkos::fence: Unnamed Global Fence");
    kokkosp_end_parallel_for(id);
    assert_rows("program", "fill 1 2");
}

TEST(only_the_programs_own_fences_are_steps)
{
    drive_start(NULL);
    kokkosp_push_profile_region("r");
    fence("Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence");
    fence("Kokkos::deep_copy: copy between contiguous views, post deep copy fence");
    fence("HostSpace::impl_deallocate before free");
    fence("HostSpace fence");
    fence("DynamicView::resize_serial: Fence after copying chunks to the device");
    fence("Kokkos::ThreadsInternal::fence: Unnamed Instance Fence");
    fence("wait for halo");
    fence("Kokkos::fence: Unnamed Global Fence");
    kokkosp_pop_profile_region();
    assert_rows("program", "r 1 8, r/wait for halo 1 1, r/Kokkos::fence: Unnamed Global Fence 1 1");
}

TEST(a_deep_copy_has_its_views_and_bytes)
{
    drive_start(NULL);
    struct st_kokkos_space host = {"Host"}, device = {"Cuda"};
    kokkosp_begin_deep_copy(device, "x", NULL, host, "", NULL, UINT64_C(5000000000));
    drive_kernel("Kokkos::ViewCopy-1D", 3);
    fence("Kokkos::deep_copy: copy between contiguous views, post copy fence");
    kokkosp_end_deep_copy();
    const cJSON *row = json_at(script_json(), "loops/program/steps/1");
    assert_string(row, "name", "deep_copy (unlabelled) to x");
    assert_number(row, "bytes", 5e9);
    assert_number(row, "total_ns", 4);
}

static const struct {
    struct st_kokkos_space to;
    const char *fence_before, *fence_after;
    uint32_t kernel_on;
    bool has_rate;
} copies[] = {
    {{"Host"}, .has_rate = true},
    {{"Host"}, "HostSpace fence", .kernel_on = OPENMP + 1, .has_rate = true},
    {{"Host"}, .kernel_on = HPX + 1},
    {{"Cuda"}, .has_rate = false},
    {{"CudaHostPinned"}, .has_rate = false},
    {{"Cuda"}, .fence_before = "Kokkos::Impl::DeepCopy<>::DeepCopy: fence before copy"},
    {{"Cuda"}, "Kokkos::Tools: Kokkos Profile Tool Fence", .kernel_on = CUDA + 1},
    {{"Cuda"},
     .fence_after = "Kokkos::Impl::DeepCopyAsyncCuda: Deep Copy Stream Sync",
     .has_rate = true},
};

TEST_LOOP(only_a_copy_that_has_finished_has_a_rate, ST_COUNT(copies))
{
    drive_start(NULL);
    uint64_t id;
    kokkosp_begin_deep_copy(copies[_i].to, "b", NULL, (struct st_kokkos_space){"Host"}, "a", NULL,
                            800);
    if (copies[_i].fence_before)
        fence(copies[_i].fence_before);
    if (copies[_i].kernel_on) {
        kokkosp_begin_parallel_for("Kokkos::ViewCopy-1D", copies[_i].kernel_on, &id);
        kokkosp_end_parallel_for(id);
    }
    if (copies[_i].fence_after)
        fence(copies[_i].fence_after);
    kokkosp_end_deep_copy();

    const cJSON *loop = json_at(script_json(), "loops/program");
    ck_assert_int_eq(cJSON_HasObjectItem(json_at(loop, "steps/1"), "bytes"), copies[_i].has_rate);
    ck_assert_int_eq(json_count(loop, "values"), !copies[_i].has_rate);
    assert_number(
        loop, copies[_i].has_rate ? "steps/1/bytes" : "values/deep_copy a to b (bytes)/total", 800);
}

TEST(a_copy_of_a_view_to_itself_moves_no_bytes)
{
    drive_start(NULL);
    struct st_kokkos_space host = {"Host"};
    kokkosp_begin_deep_copy(host, "a", &host, host, "a", &host, 800);
    kokkosp_end_deep_copy();
    ck_assert(!cJSON_HasObjectItem(json_at(script_json(), "loops/program/steps/1"), "bytes"));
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
