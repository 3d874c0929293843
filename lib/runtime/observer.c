#include "runtime/observer.h"

#include <inttypes.h>

#include "format/number.h"
#include "format/text.h"
#include "runtime/api.h"
#include "runtime/messages.h"
#include "runtime/nvtx.h"
#include "runtime/state.h"

enum { MOST_INDENT = 20 };

static const char *name_text(uint32_t name)
{
    return st_names_text(&st_runtime.names, name);
}

static struct st_label label(const char *name)
{
    return st_name_text(name, ST_LABEL_MAX_WIDTH);
}

static bool emits_nvtx(void)
{
    /* The tool may turn out to be ours, which says so as it loads. */
    if (st_runtime.settings.nvtx)
        st_nvtx_load_tool();
    return st_runtime.settings.nvtx && !st_runtime.acting_as_nvtx_tool;
}

static void opened(struct st_frame *frame)
{
    frame->announced = emits_nvtx();
    if (frame->announced)
        st_nvtx_push(name_text(frame->name));
}

static void echo(const struct st_frame *frame, uint64_t ns)
{
    struct st_call call;
    st_call_enter(&call);
    struct st_number time = st_duration_text((double)ns, st_runtime.settings.unit);
    struct st_label name = label(name_text(frame->name));
    int indent = 2 * ST_MIN(frame->depth, MOST_INDENT);
    if (frame->role == ST_FRAME_ITERATION)
        st_say("%s, iteration %" PRIu64 ": %s", name.text, frame->iteration, time.text);
    else if (frame->object)
        st_say("%*s%s on %s: %s", indent, "", name.text,
               label(st_names_text(&st_runtime.objects, frame->object)).text, time.text);
    else
        st_say("%*s%s: %s", indent, "", name.text, time.text);
    st_call_leave(&call, 0);
}

static void closed(const struct st_frame *frame, uint64_t ns)
{
    if (frame->announced)
        st_nvtx_pop();
    if (st_runtime.settings.echo)
        echo(frame, ns);
}

static void marked(uint32_t name)
{
    if (emits_nvtx())
        st_nvtx_mark(name_text(name));
}

const struct st_observer st_observer = {opened, closed, marked};

void st_echo_gpu(uint32_t name, uint64_t iteration, const struct st_trace_gpu *gpu)
{
    if (!st_runtime.settings.echo)
        return;
    struct st_call call;
    st_call_enter(&call);
    if (gpu->state == ST_GPU_MEASURED)
        st_say("%s, iteration %" PRIu64 ": %s on the GPU", label(name_text(name)).text, iteration,
               st_duration_text((double)gpu->duration_ns, st_runtime.settings.unit).text);
    else
        st_say("%s, iteration %" PRIu64 ": GPU time unmeasured (%s)", label(name_text(name)).text,
               iteration, st_gpu_reason_names[gpu->reason]);
    st_call_leave(&call, 0);
}
