/* Through NVIDIA's headers, with the tool linked in instead of loaded. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/array.h"
#include "drive.h"

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table);

static void start(const char *iteration)
{
    InitializeInjectionNvtx2_fnptr = InitializeInjectionNvtx2;
    drive_start(iteration);
}

#define EVENT(...)             \
    (&(nvtxEventAttributes_t){ \
        .version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE, __VA_ARGS__})
#define NAMED(name) .messageType = NVTX_MESSAGE_TYPE_ASCII, .message.ascii = (name)

TEST(every_push_is_a_step_and_returns_its_level)
{
    start(NULL);
    nvtxStringHandle_t d = nvtxDomainRegisterStringA(NULL, "d");
    nvtxStringHandle_t e = nvtxDomainRegisterStringW(NULL, L"e");
    ck_assert_int_eq(nvtxRangePushA("a"), 0);
    ck_assert_int_eq(nvtxRangePushW(L"b"), 1);
    nvtxRangePushEx(EVENT(.messageType = NVTX_MESSAGE_TYPE_UNICODE, .message.unicode = L"c"));
    nvtxRangePushEx(EVENT(.messageType = NVTX_MESSAGE_TYPE_REGISTERED, .message.registered = d));
    nvtxDomainRangePushEx(
        NULL, EVENT(.messageType = NVTX_MESSAGE_TYPE_REGISTERED, .message.registered = e));
    for (int level = 4; level >= 0; level--) {
        script_now += 1;
        ck_assert_int_eq(nvtxRangePop(), level);
    }
    assert_rows("program", "a 1 5, a/b 1 4, a/b/c 1 3, a/b/c/d 1 2, a/b/c/d/e 1 1");
    ck_assert_int_lt(nvtxRangePop(), 0);
}

TEST(a_range_without_a_message_still_pairs_up)
{
    start(NULL);
    nvtxRangePushA(NULL);
    nvtxRangePop();
    nvtxRangePushEx(NULL);
    nvtxRangePop();
    nvtxRangePushEx(EVENT(.category = 1));
    nvtxRangePop();
    assert_rows("program", "(unnamed) 3 0");
}

TEST(every_mark_is_a_mark)
{
    start(NULL);
    nvtxMarkA("m");
    nvtxMarkW(L"m");
    nvtxMarkEx(EVENT(NAMED("m")));
    nvtxDomainMarkEx(nvtxDomainCreateW(L"library"), EVENT(NAMED("m")));
    assert_rows("program", "m 4 0");
    assert_string(script_json(), "loops/program/steps/m/kind", "mark");
}

static const struct {
    nvtxEventAttributes_t event;
    double value;
} payloads[] = {
    {{.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, .payload.ullValue = 1ULL << 63}, 0x1p63},
    {{.payloadType = NVTX_PAYLOAD_TYPE_INT64, .payload.llValue = -5000000000}, -5e9},
    {{.payloadType = NVTX_PAYLOAD_TYPE_DOUBLE, .payload.dValue = 0.1}, 0.1},
    {{.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT32, .payload.uiValue = 4000000000}, 4e9},
    {{.payloadType = NVTX_PAYLOAD_TYPE_INT32, .payload.iValue = -7}, -7},
    {{.payloadType = NVTX_PAYLOAD_TYPE_FLOAT, .payload.fValue = 0.5F}, 0.5},
};

TEST_LOOP(a_payload_is_a_value, ST_COUNT(payloads))
{
    start(NULL);
    const nvtxEventAttributes_t *event = EVENT(NAMED("v"), .payload = payloads[_i].event.payload,
                                               .payloadType = payloads[_i].event.payloadType);
    nvtxMarkEx(event);
    nvtxRangePushEx(event);
    nvtxRangePop();
    nvtxRangeEnd(nvtxRangeStartEx(event));
    const cJSON *value = json_at(script_json(), "loops/program/values/v");
    assert_number(value, "samples", 3);
    assert_number(value, "min", payloads[_i].value);
    assert_number(value, "max", payloads[_i].value);
}

TEST(the_time_steps_payload_belongs_to_its_iteration)
{
    start("step");
    for (int i = 1; i <= 3; i++) {
        nvtxRangePushEx(
            EVENT(NAMED("step"), .payloadType = NVTX_PAYLOAD_TYPE_INT32, .payload.iValue = i));
        drive_kernel("force", 10);
        nvtxRangePop();
    }
    assert_number(script_json(), "loops/step/values/step/total", 6);
    assert_rows("step", "force 3 30");
}

TEST(each_domain_has_its_own_stack)
{
    start(NULL);
    nvtxDomainHandle_t library = nvtxDomainCreateA("library");
    nvtxRangePushA("a");
    script_now += 1;
    ck_assert_int_eq(nvtxDomainRangePushEx(library, EVENT(NAMED("b"))), 0);
    script_now += 10;
    nvtxRangePop();
    script_now += 100;
    nvtxDomainRangePop(nvtxDomainCreateW(L"library"));
    assert_rows("program", "a 1 11, a/b 1 10, b 1 100");
}

TEST(ranges_that_cross_an_iterations_edges_do_not_split_it)
{
    start("step");
    nvtxDomainHandle_t library = nvtxDomainCreateA("library");
    nvtxDomainRangePushEx(library, EVENT(NAMED("early")));
    nvtxRangePushA("step");
    drive_kernel("force", 1);
    nvtxDomainRangePop(library);
    nvtxDomainRangePushEx(library, EVENT(NAMED("late")));
    script_now += 10;
    nvtxRangePop();
    script_now += 100;
    nvtxDomainRangePop(library);
    assert_rows("step", "force 1 1, late 1 10");
    assert_rows("program", "early 1 11, early/step 1 11, late 1 100");
}

TEST(started_ranges_overlap_without_touching_the_nesting)
{
    start(NULL);
    nvtxRangeId_t a = nvtxRangeStartA("a");
    nvtxRangePushA("outer");
    script_now += 1;
    nvtxRangeId_t b = nvtxRangeStartW(L"b");
    nvtxRangeId_t c = nvtxDomainRangeStartEx(NULL, EVENT(NAMED("c")));
    script_now += 10;
    nvtxRangeEnd(a);
    nvtxRangePop();
    script_now += 100;
    nvtxRangeEnd(b);
    nvtxDomainRangeEnd(NULL, c);
    assert_rows("program", "outer 1 11, outer/b 1 110, outer/c 1 110, a 1 11");
}

TEST(an_end_with_a_spent_or_unknown_id_is_ignored)
{
    start(NULL);
    nvtxRangeId_t spent = nvtxRangeStartA("a");
    nvtxRangeEnd(spent);
    nvtxRangeId_t open = nvtxRangeStartA("b");
    nvtxRangeEnd(spent);
    nvtxRangeEnd(0);
    nvtxRangeEnd(open + (1ULL << 32));
    assert_rows("program", "a 1 0");
}

static void *end_at_500(void *id)
{
    script_now = 500;
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

static void end_on_another_thread(nvtxRangeId_t id)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, end_at_500, &id), 0);
    pthread_join(thread, NULL);
}

TEST(a_range_may_end_on_another_thread)
{
    start(NULL);
    script_now = 100;
    end_on_another_thread(nvtxRangeStartA("request"));
    assert_rows("program", "request 1 400");
}

TEST(a_range_that_ends_on_another_thread_belongs_to_its_iteration)
{
    start("step");
    nvtxRangePushA("step");
    script_now = 100;
    end_on_another_thread(nvtxRangeStartA("request"));
    nvtxRangePop();
    assert_rows("step", "request 1 400");
}

TEST(a_range_from_warmup_counts_if_it_lasts_through_an_iteration)
{
    start("step");
    ck_assert_int_eq(steptrace_configure("warmup", "1"), 0);
    nvtxRangeId_t load = 0, stream = 0;
    for (int i = 0; i < 4; i++) {
        nvtxRangePushA("step");
        if (i == 0) {
            load = nvtxRangeStartA("load");
            stream = nvtxRangeStartA("stream");
        }
        drive_kernel("force", 10);
        nvtxRangeEnd(i == 1 ? load : i == 2 ? stream : 0);
        nvtxRangePop();
    }
    assert_rows("step", "stream 1 30, force 3 30");
}

TEST(a_time_step_that_ends_on_another_thread_lasts_until_the_next)
{
    start("step");
    for (int i = 0; i < 4; i++) {
        nvtxRangeId_t id = nvtxRangeStartA("step");
        drive_kernel("force", 10);
        end_on_another_thread(id);
    }
    assert_rows("step", "force 3 30");
}

TEST(a_long_range_outlives_any_number_of_short_ones)
{
    start(NULL);
    nvtxRangeId_t whole = nvtxRangeStartA("whole");
    for (int i = 0; i < 50000; i++) {
        nvtxRangeId_t part = nvtxRangeStartA("part");
        script_now += 1;
        nvtxRangeEnd(part);
    }
    nvtxRangeEnd(whole);
    assert_rows("program", "part 50000 50000, whole 1 50000");
}

TEST(ranges_that_never_end_are_dropped_at_the_limit)
{
    start(NULL);
    nvtxRangeId_t first = nvtxRangeStartA("first");
    for (int i = 0; i < 20000; i++)
        nvtxRangeStartA("leaked");
    nvtxRangeEnd(first);
    const cJSON *loop = json_at(script_json(), "loops/program");
    assert_number(loop, "steps/first/calls", 1);
    assert_string(loop, "problems/0/kind", "limit");
    assert_number(loop, "problems/0/count", 20001 - 8192);
}

/* Three domains and three started ranges, which cross each other and the iterations at random. */
static void tangle(unsigned seed)
{
    static const char *const names[] = {"step", "a", "b", "c"};
    nvtxDomainHandle_t domains[] = {NULL, nvtxDomainCreateA("x"), nvtxDomainCreateA("y")};
    nvtxRangeId_t started[3] = {0};
    int depths[3] = {0};
    for (int i = 0; i < 2000; i++) {
        int k = rand_r(&seed) % 3, choice = rand_r(&seed) % 10;
        const nvtxEventAttributes_t *event = EVENT(NAMED(names[rand_r(&seed) % 4]));
        script_now += 1;
        if (choice < 3 && depths[k] < 4) {
            ck_assert_int_eq(nvtxDomainRangePushEx(domains[k], event), depths[k]++);
        } else if (choice < 7 && depths[k] > 0) {
            ck_assert_int_eq(nvtxDomainRangePop(domains[k]), --depths[k]);
        } else if (choice < 8) {
            nvtxDomainMarkEx(domains[k], event);
        } else {
            nvtxRangeId_t last = started[k];
            started[k] = choice == 8 ? nvtxRangeStartEx(event) : 0;
            nvtxRangeEnd(last);
        }
    }
}

TEST_LOOP(no_tangle_of_balanced_ranges_gives_a_problem, 8)
{
    start("step");
    for (int i = 0; _i % 2 && i < 3; i++)
        drive_region("step", 1); /* which settles that it recurs */
    tangle(_i);
    assert_no_problems();
    ck_assert_double_gt(json_number(script_json(), "loops/step/iterations"), 20);
}
