#include "runtime/streams.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/descriptor.h"
#include "runtime/messages.h"
#include "runtime/state.h"

struct st_named_stream {
    struct st_named_stream *next;
    struct st_stream stream;
    char path[];
};

#define FOR_EACH_NAMED(each) \
    for (struct st_named_stream * (each) = st_runtime.streams.named; (each); (each) = (each)->next)

struct st_stream *st_streams_at(const char *path)
{
    FOR_EACH_NAMED(named)
    if (strcmp(named->path, path) == 0)
        return &named->stream;
    size_t size = strlen(path) + 1;
    struct st_named_stream *named = calloc(1, sizeof *named + size);
    if (!named)
        return NULL;
    named->stream.path = memcpy(named->path, path, size);
    named->next = st_runtime.streams.named;
    /* A child that is forked at any moment walks the list. */
    __atomic_store_n(&st_runtime.streams.named, named, __ATOMIC_RELEASE);
    return &named->stream;
}

uint64_t st_streams_waited_ns(void)
{
    uint64_t ns = st_runtime.streams.out.waited_ns[0] + st_runtime.streams.err.waited_ns[0];
    FOR_EACH_NAMED(named)
    ns += named->stream.waited_ns[0];
    return ns;
}

/* False if nothing was dropped. */
static bool finish(struct st_stream *stream, FILE *host, const char *name, struct st_error *loss)
{
    static const char *const nouns[] = {[ST_TEXT_LINE] = "line", [ST_TEXT_REPORT] = "report"};
    uint64_t dropped[ST_TEXT_KINDS];
    char counts[96] = "";
    st_stream_finish(stream, host, dropped);
    for (int kind = 0; kind < ST_TEXT_KINDS; kind++)
        if (dropped[kind])
            st_append_text(counts, sizeof counts, "%s%" PRIu64 " %s%s", *counts ? " and " : "",
                           dropped[kind], nouns[kind], dropped[kind] == 1 ? "" : "s");
    st_fail(loss, 0, "dropped %s that the reader of %.400s did not take in time", counts, name);
    return *counts;
}

int st_streams_finish(void *unused, struct st_error *error)
{
    (void)unused;
    FOR_EACH_NAMED(named)
    if (finish(&named->stream, NULL, named->path, error))
        st_say_on_any_rank(error->message);
    if (finish(&st_runtime.streams.out, stdout, "standard output", error))
        st_say_on_any_rank(error->message);
    if (finish(&st_runtime.streams.err, stderr, "standard error", error)) {
        /* Into the room that was left free, after a line that may have been cut short. */
        char line[sizeof error->message + 16];
        int length = snprintf(line, sizeof line, "\nsteptrace: %s\n", error->message);
        st_descriptor_write(fileno(stderr), line, length, true);
    }
    return 0;
}

void st_streams_leave_to_parent(void)
{
    /* Still in reach, so that a leak checker in the child has nothing to report. */
    static volatile struct st_streams parents;
    FOR_EACH_NAMED(named)
    st_stream_close(&named->stream);
    parents = st_runtime.streams;
    (void)parents;
    st_runtime.streams = (struct st_streams){0};
}
