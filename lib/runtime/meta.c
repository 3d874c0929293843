#include "runtime/meta.h"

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
    if (old.source > pair->source)
        return true;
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

static void set(const char *key, const char *value, enum st_source source)
{
    struct st_meta_pair pair = {strdup(key), value ? strdup(value) : NULL, source};
    st_lock(&st_runtime.registry);
    st_runtime.editing = true;
    st_run_state_check(&st_runtime.run_state,
                       pair.key && (pair.value || !value) && exchange(&pair));
    st_runtime.editing = false;
    st_unlock(&st_runtime.registry);
    free(pair.key);
    free(pair.value);
}

void st_meta_add(struct st_by_loop *pairs, enum st_source source)
{
    for (size_t i = 0; i < pairs->count; i++) {
        char *value = pairs->items[i].name;
        const char *key = strsep(&value, "=");
        set(key, value, source);
    }
}

void steptrace_meta(const char *key, const char *value)
{
    if (!key || st_thread.inside)
        return;
    int host_errno = errno;
    st_thread.inside = true;
    st_runtime_start();
    set(key, value, ST_FROM_CODE);
    st_thread.inside = false;
    errno = host_errno;
}
