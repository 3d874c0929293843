#include "runtime/messages.h"

#include <stdarg.h>
#include <string.h>

#include "runtime/host_shield.h"
#include "runtime/state.h"

void st_say_as_is(const char *text)
{
    st_stream_write(&st_runtime.streams.err, stderr,
                    (struct st_stream_text){text, strlen(text), ST_TEXT_LINE, false});
}

/* One write, so that lines from several threads or ranks never mix. */
void st_say_on_any_rank(const char *message)
{
    char line[1400];
    snprintf(line, sizeof line, "steptrace: %.1380s\n", message);
    st_say_as_is(line);
}

void st_say(const char *format, ...)
{
    if (st_runtime.identity.rank > 0)
        return;
    char message[1380];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    st_say_on_any_rank(message);
}

void steptrace_private_warn(const char *message)
{
    struct st_call call;
    st_call_enter(&call);
    bool was_inside = st_thread.inside;
    st_thread.inside = true;
    if (!was_inside)
        st_runtime_start();
    st_say("%s", message);
    st_thread.inside = was_inside;
    st_call_leave(&call, 0);
}
