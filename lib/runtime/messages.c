#include "runtime/messages.h"

#include <stdarg.h>
#include <string.h>

#include "base/file.h"
#include "runtime/api.h"
#include "runtime/state.h"

bool st_write_standard(FILE *stream, const char *bytes, size_t size)
{
    int fd = fileno(stream);
    if (fd < 0)
        return false;
    fflush(stream);
    return st_write_all(fd, bytes, size);
}

/* One write, so that lines from several threads or ranks never mix. */
void st_say_on_any_rank(const char *message)
{
    char line[1400];
    int length = snprintf(line, sizeof line, "steptrace: %.1380s\n", message);
    st_write_standard(stderr, line, length);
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
    if (!st_thread.inside) {
        st_thread.inside = true;
        st_runtime_start();
        st_thread.inside = false;
    }
    st_say("%s", message);
    st_call_leave(&call, 0);
}
