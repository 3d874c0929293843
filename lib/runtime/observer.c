#include "runtime/observer.h"

#include <inttypes.h>

#include "runtime/host_shield.h"
#include "runtime/messages.h"
#include "runtime/nvtx.h"
#include "runtime/state.h"
#include "text/number.h"
#include "text/text.h"

enum { MOST_INDENT = 20 };

struct st_notice {
    enum { PUSH, POP, MARK, ECHO_STEP, ECHO_ITERATION } kind;
    uint32_t name, object, depth;
    uint64_t iteration, ns;
    enum st_unit unit;
};

static const char *name_text(uint32_t name)
{
    return st_names_text(&st_runtime.names, name);
}

static struct st_label label(const char *name)
{
    return st_name_text(name, ST_LABEL_MAX_WIDTH);
}

static bool note(struct st_notices *notices, struct st_notice notice)
{
    bool has_room = ST_RESERVE(notices->items, notices->capacity, notices->count + 1);
    if (has_room)
        notices->items[notices->count++] = notice;
    st_run_state_check(&st_runtime.run_state, has_room);
    return has_room;
}

static void opened(struct st_observer *self, struct st_frame *frame)
{
    struct st_notices *notices = (struct st_notices *)self;
    frame->announced = st_runtime.settings.nvtx &&
                       note(notices, (struct st_notice){.kind = PUSH, .name = frame->name});
    notices->ranges += frame->announced;
}

static bool note_pop(struct st_notices *notices)
{
    bool noted = note(notices, (struct st_notice){.kind = POP});
    notices->ranges -= noted;
    return noted;
}

static void closed(struct st_observer *self, const struct st_frame *frame, uint64_t ns)
{
    struct st_notices *notices = (struct st_notices *)self;
    if (frame->announced)
        note_pop(notices);
    if (st_runtime.settings.echo)
        note(notices,
             (struct st_notice){frame->role == ST_FRAME_ITERATION ? ECHO_ITERATION : ECHO_STEP,
                                frame->name, frame->object, frame->depth, frame->iteration, ns,
                                st_runtime.settings.unit});
}

static void marked(struct st_observer *self, uint32_t name)
{
    if (st_runtime.settings.nvtx)
        note((struct st_notices *)self, (struct st_notice){.kind = MARK, .name = name});
}

const struct st_observer st_observer = {opened, closed, marked};

void st_notices_pop_excess(struct st_notices *notices, const struct st_processor *processor)
{
    size_t open = 0;
    for (size_t at = 0; at < processor->frame_count; at++)
        open += processor->frames[at].announced;
    while (notices->ranges > open && note_pop(notices))
        continue;
}

static void emit(const struct st_notice *notice)
{
    /* The tool may turn out to be ours, which says so as it loads. */
    st_nvtx_load_tool();
    if (st_runtime.acting_as_nvtx_tool)
        return;
    if (notice->kind == POP)
        st_nvtx_pop();
    else
        (notice->kind == PUSH ? st_nvtx_push : st_nvtx_mark)(name_text(notice->name));
}

static void echo(const struct st_notice *notice)
{
    struct st_call call;
    st_call_enter(&call);
    struct st_number time = st_duration_text((double)notice->ns, notice->unit);
    struct st_label name = label(name_text(notice->name));
    int indent = 2 * (int)ST_MIN(notice->depth, MOST_INDENT);
    if (notice->kind == ECHO_ITERATION)
        st_say("%s, iteration %" PRIu64 ": %s", name.text, notice->iteration, time.text);
    else if (notice->object)
        st_say("%*s%s on %s: %s", indent, "", name.text,
               label(st_names_text(&st_runtime.objects, notice->object)).text, time.text);
    else
        st_say("%*s%s: %s", indent, "", name.text, time.text);
    st_call_leave(&call, 0);
}

void st_notices_deliver(struct st_notices *notices)
{
    for (size_t i = 0; i < notices->count; i++)
        (notices->items[i].kind >= ECHO_STEP ? echo : emit)(&notices->items[i]);
    notices->count = 0;
}

void st_echo_gpu(uint32_t name, uint64_t iteration, const struct st_trace_gpu *gpu,
                 enum st_unit unit)
{
    struct st_call call;
    st_call_enter(&call);
    if (gpu->state == ST_GPU_MEASURED)
        st_say("%s, iteration %" PRIu64 ": %s on the GPU", label(name_text(name)).text, iteration,
               st_duration_text((double)gpu->duration_ns, unit).text);
    else
        st_say("%s, iteration %" PRIu64 ": GPU time unmeasured (%s)", label(name_text(name)).text,
               iteration, st_gpu_reason_names[gpu->reason]);
    st_call_leave(&call, 0);
}
