#include "connect/calls.h"

#include "connect/names.h"
#include "connect/ranges.h"
#include "connect/request.h"

void steptrace_private_connect_call(const char *name, _Atomic(const char *) *copy)
{
    if (!name) {
        st_request_decline();
        return;
    }
    if (!*copy) {
        const char *made = st_connect_name(name);
        if (made)
            st_connect_use(made)->is_call = true;
        *copy = made;
    }
    st_range_call(*copy);
}
