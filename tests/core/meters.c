/* Quantities, with a meter that the test moves. */
#include "core/core.h"
#include "meter/counters.h"
#include "runtime/configure.h"
#include "runtime/recorder.h"
#include "runtime/snapshot.h"

enum { FLOPS = ST_FIXED_QUANTITIES, SENT };

static const struct st_quantity quantities[] = {{"flops", "Operations", .unit = ST_IN_COUNT},
                                                {"sent", "Sent", .unit = ST_IN_BYTES}};
static _Thread_local uint64_t flops;
static bool refuses;
static int readings;

static enum st_reading read_scripted(const struct st_meter *meter, struct st_counters *own,
                                     uint64_t *totals)
{
    (void)meter, (void)own;
    readings++;
    totals[0] = flops;
    totals[1] = 8 * flops;
    return refuses ? ST_READ_NOTHING : ST_READ_EXACTLY;
}

static struct st_meter meter = {quantities, ST_COUNT(quantities), .read = read_scripted};

static void switch_meter(bool on)
{
    st_recorders_stop();
    ck_assert(st_meters_switch(&st_runtime.meters, &meter, on));
    st_configure_apply();
    st_recorders_resume();
}

static void compute(const char *step, uint64_t operations)
{
    steptrace_begin(step);
    flops += operations;
    script_now += 10;
    steptrace_end(step);
}

/* -1 if the row lacks the quantity. */
static int64_t total(const char *step, uint32_t quantity)
{
    struct st_error error;
    struct steptrace_profile *profile = st_snapshot(&error);
    ck_assert_str_eq(profile->quantities[SENT].title, "Sent");
    const struct st_row *row = profile->loops[0]->rows;
    while (strcmp(row->name, step) != 0)
        row++;
    const struct st_amounts *amounts = &row->figures.amounts;
    int64_t found = st_amounts_have(amounts, quantity) ? (int64_t)amounts->of[quantity] : -1;
    st_profile_free(profile);
    return found;
}

TEST(a_meters_quantities_add_up_by_row_without_warm_up)
{
    script_start(1);
    switch_meter(true);
    ITERATIONS (i, "sim", 3) {
        steptrace_begin("solve");
        compute("assemble", 100);
        flops += 5;
        steptrace_next("solve", "draw");
        flops += 30;
        script_now += 1;
        steptrace_end("draw");
        flops += 1;
    }
    ck_assert_int_eq(total("assemble", FLOPS), 200);
    ck_assert_int_eq(total("assemble", SENT), 1600);
    ck_assert_int_eq(total("solve", FLOPS), 210);
    ck_assert_int_eq(total("draw", FLOPS), 60);
    ck_assert_int_eq(total("sim", FLOPS), 272);
    ck_assert_int_eq(total("sim", ST_QUANTITY_CPU), -1);
}

TEST(a_call_needs_a_reading_at_both_ends)
{
    script_start(1);
    flops = 1000;
    steptrace_begin("before");
    switch_meter(true);
    compute("whole", 7);
    steptrace_end("before");
    refuses = true;
    script_now += 1;
    compute("refused", 7);
    refuses = false;
    steptrace_begin("after");
    switch_meter(false);
    compute("off", 7);
    steptrace_end("after");
    ck_assert_int_eq(total("whole", FLOPS), 7);
    static const char *const unread[] = {"before", "refused", "after", "off"};
    for (size_t i = 0; i < ST_COUNT(unread); i++)
        ck_assert_int_eq(total(unread[i], FLOPS), -1);
}

static void *work(void *parent)
{
    flops = 1000000;
    steptrace_begin_under(*(steptrace_parent *)parent, "task");
    flops += 40;
    steptrace_end("task");
    return NULL;
}

TEST(workers_read_their_own_totals)
{
    script_start(1);
    switch_meter(true);
    ITERATIONS (i, "sim", 3) {
        steptrace_parent parent = steptrace_here();
        run_thread(work, &parent);
        flops += 2;
    }
    ck_assert_int_eq(total("task", FLOPS), 80);
    ck_assert_int_eq(total("sim", FLOPS), 4);
}

TEST(our_own_pause_adds_to_no_quantity)
{
    script_start(1);
    switch_meter(true);
    steptrace_begin("main");
    flops += 3;
    struct st_pause pause;
    st_pause_begin(&pause);
    flops += 500;
    st_pause_end(&pause);
    compute("inner", 4);
    ck_assert_int_eq(total("main", FLOPS), 7);
    flops += 1;
    steptrace_end("main");
    ck_assert_int_eq(total("main", FLOPS), 8);
}

TEST(cpu_time_is_what_the_process_used)
{
    script_start(1);
    steptrace_configure("cpu_time", "on");
    switch_meter(true);
    uint64_t before = st_system_ns(CLOCK_PROCESS_CPUTIME_ID);
    steptrace_begin("spin");
    for (uint64_t from = st_system_ns(CLOCK_PROCESS_CPUTIME_ID);
         st_system_ns(CLOCK_PROCESS_CPUTIME_ID) - from < 2000000;)
        continue;
    steptrace_end("spin");
    uint64_t around = st_system_ns(CLOCK_PROCESS_CPUTIME_ID) - before;
    ck_assert_int_ge(total("spin", ST_QUANTITY_CPU), 2000000);
    ck_assert_int_le(total("spin", ST_QUANTITY_CPU), around);
}

static void choose(const char *steps)
{
    meter.is_selective = true;
    script_start(0);
    switch_meter(true);
    ck_assert_int_eq(steptrace_configure("measure_steps", steps), 0);
}

TEST(only_iterations_and_chosen_steps_are_read)
{
    choose("solve, assemble");
    ITERATIONS (i, "sim", 3) {
        steptrace_begin("solve");
        for (int k = 0; k < 100; k++)
            compute("inner", 1);
        steptrace_next("solve", "between");
        flops += 7;
        steptrace_next("between", "assemble");
        flops += 20;
        steptrace_pop();
    }
    ck_assert_int_lt(readings, 30);
    ck_assert_int_eq(total("sim", FLOPS), 381);
    ck_assert_int_eq(total("solve", FLOPS), 300);
    ck_assert_int_eq(total("assemble", FLOPS), 60);
    ck_assert_int_eq(total("inner", FLOPS), -1);
    ck_assert_int_eq(total("between", FLOPS), -1);
}

TEST(all_chooses_every_step)
{
    choose("ALL");
    ITERATIONS (i, "sim", 3)
        compute("inner", 1);
    ck_assert_int_eq(total("inner", FLOPS), 3);
}

TEST(a_counter_that_ran_for_part_of_the_time_is_scaled)
{
    struct st_counter counter = {0};
    st_counter_advance(&counter, (struct st_count){1000, 100, 100});
    ck_assert(counter.total == 1000 && !counter.is_estimate);
    st_counter_advance(&counter, (struct st_count){1500, 200, 125});
    ck_assert(counter.total == 3000 && counter.is_estimate);
    st_counter_advance(&counter, (struct st_count){1500, 210, 125});
    ck_assert_uint_eq(counter.total, 3120);
}

TEST(two_counters_give_their_ratio)
{
    static const struct st_quantity pair[] = {
        {"cycles", "cycles", .unit = ST_IN_COUNT},
        {"instructions", "instructions", .unit = ST_IN_COUNT}};
    meter.quantities = pair;
    choose("solve");
    ITERATIONS (i, "sim", 3)
        compute("solve", 1000);
    assert_contains(script_report("table"),
                    "counters of   IPC\nsim          8.00\nsolve        8.00\n");
}

TEST(an_event_that_earlier_ones_leave_no_room_for_is_named)
{
    enter_scratch_directory();
    script_start(1);
    for (size_t event = 0; event < 10; event++)
        ck_assert(st_meters_switch(&st_runtime.meters, &st_events[event].meter, true));
    steptrace_configure("measure", "page-faults");
    assert_contains(file_text("stderr"), "not measuring page-faults: this run has already counted");
}
