/* What the program says about its run. */
#include <errno.h>
#include <stdlib.h>

#include "runtime/state.h"

/* Takes the strings that it keeps out of `pair`, and leaves those that are to be freed. */
static bool exchange(struct st_meta_pair *pair)
{
    struct st_meta_pair *meta = st_runtime.meta;
    size_t at = 0;
    while (at < st_runtime.meta_count && strcmp(meta[at].key, pair->key) != 0)
        at++;

    struct st_meta_pair old = at < st_runtime.meta_count ? meta[at] : (struct st_meta_pair){0};
    if (!pair->value) {
        if (old.key)
            memmove(meta + at, meta + at + 1, (--st_runtime.meta_count - at) * sizeof *meta);
        free(old.key);
        pair->value = old.value;
        return true;
    }
    if (at >= ST_MAX_ROWS || !ST_RESERVE(st_runtime.meta, st_runtime.meta_capacity, at + 1))
        return false;
    st_runtime.meta_count += !old.key;
    st_runtime.meta[at] = *pair;
    *pair = old;
    return true;
}

void steptrace_meta(const char *key, const char *value)
{
    if (!key || st_thread.inside)
        return;
    int host_errno = errno;
    st_thread.inside = true;
    st_runtime_start();
    struct st_meta_pair pair = {strdup(key), value ? strdup(value) : NULL};
    st_lock(&st_runtime.registry);
    st_runtime.editing = true;
    st_run_state_check(&st_runtime.run_state,
                       pair.key && (pair.value || !value) && exchange(&pair));
    st_runtime.editing = false;
    st_unlock(&st_runtime.registry);
    free(pair.key);
    free(pair.value);
    st_thread.inside = false;
    errno = host_errno;
}
