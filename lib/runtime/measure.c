#include "runtime/measure.h"

#include <errno.h>

#include "base/keyword.h"
#include "meter/counters.h"
#include "meter/cpu_time.h"
#include "perf/symbols.h"
#include "runtime/host_shield.h"
#include "runtime/messages.h"

static void try_events(struct st_measure *measure)
{
    int codes[ST_EVENTS] = {0};
    ST_FOR_EACH_BIT (event, measure->events)
        codes[event] = st_event_try(&st_events[event]);
    for (size_t first = 0; first < ST_EVENTS; first++) {
        char names[512] = "";
        const char *reason = st_perf_refusal(codes[first]);
        for (size_t event = first; codes[first] && event < ST_EVENTS; event++) {
            if (!codes[event] || st_perf_refusal(codes[event]) != reason ||
                !(measure->events & 1U << event))
                continue;
            measure->events &= ~(1U << event);
            st_list_choice(names, sizeof names, st_events[event].quantity.name);
        }
        if (*names)
            st_say("not measuring %s: %s", names, reason);
    }
}

/* An event keeps its place among the quantities after it is switched off. */
static void try_room(struct st_measure *measure)
{
    st_lock(&st_runtime.registry);
    struct st_meters trial = st_runtime.meters;
    st_unlock(&st_runtime.registry);
    char names[512] = "";
    ST_FOR_EACH_BIT (event, measure->events) {
        if (st_meters_switch(&trial, &st_events[event].meter, true))
            continue;
        measure->events &= ~(1U << event);
        st_list_choice(names, sizeof names, st_events[event].quantity.name);
    }
    if (*names)
        st_say("not measuring %s: this run has already counted as many events as it can", names);
}

void st_measure_try(struct st_measure *measure)
{
    if (measure->samples && !st_runtime.open_ring) {
        struct st_sampler *sampler = st_sampler_open(st_sampler_open_ring, 1);
        if (!(measure->samples = sampler != NULL))
            st_say("not measuring samples: %s", st_perf_refusal(errno));
        st_sampler_close(sampler);
    }
    try_room(measure);
    try_events(measure);
}

void st_measure_load(void)
{
    static atomic_flag has_tried = ATOMIC_FLAG_INIT;
    if (!(st_mode() & ST_MODE_SAMPLED) || atomic_flag_test_and_set(&has_tried))
        return;
    struct st_call call;
    st_call_enter(&call);
    const char *why = st_symbols_load();
    if (why)
        st_say("samples will show libraries, and no functions: %s", why);
    st_call_leave(&call, 0);
}

/* A macro that has run holds its step's code, and calls us again only if no record goes inline. */
static bool is_any_chosen_inline(void)
{
    const struct st_names *names = &st_runtime.names;
    for (uint32_t name = ST_NAME_FIRST; name < ST_NAME_FIRST + names->count; name++)
        if (names->flags[name] & ST_NAME_MEASURED && names->flags[name] & ST_NAME_IN_SITE)
            return true;
    return false;
}

unsigned st_measure_apply(const struct st_settings *settings)
{
    const struct st_measure *measure = &settings->measure;
    const struct st_by_loop *steps = &settings->measure_steps;
    struct st_meters *meters = &st_runtime.meters;
    bool is_real = st_runtime.clock.kind != ST_CLOCK_CALLER;
    st_meters_switch(meters, &st_cpu_time_meter, settings->cpu_time);
    for (size_t event = 0; event < ST_EVENTS; event++)
        st_meters_switch(meters, &st_events[event].meter, is_real && measure->events & 1U << event);
    meters->for_all_steps = steps->count == 1 && st_same_keyword(steps->items->name, "all");

    bool is_inline = !st_meters_for_any_step(meters) && !(meters->on && is_any_chosen_inline());
    return (meters->on ? ST_MODE_METERED : 0) | (is_inline ? 0 : ST_MODE_STEPS_METERED) |
           (measure->os && (is_real || st_runtime.read_os) ? ST_MODE_OS : 0) |
           (measure->samples && (is_real || st_runtime.open_ring) ? ST_MODE_SAMPLED : 0);
}

void st_measure_prepare_report(void)
{
    struct st_run_state *run_state = &st_runtime.run_state;
    if ((run_state->samples || st_mode() & ST_MODE_SAMPLED) && !run_state->rules.demangle)
        run_state->rules.demangle = st_find_demangler();
}
