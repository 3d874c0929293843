#include "profile/objects.h"

static uint64_t most_ns(const struct st_object *object)
{
    return object->ns + object->doubt_ns;
}

static size_t find(const struct st_objects *objects, const char *name)
{
    size_t at = 0;
    while (at < objects->count && objects->items[at].name != name)
        at++;
    return at;
}

static size_t least(const struct st_objects *objects)
{
    size_t found = 0;
    for (size_t at = 1; at < objects->count; at++)
        if (most_ns(&objects->items[at]) < most_ns(&objects->items[found]))
            found = at;
    return found;
}

const struct st_object *st_objects_add(struct st_objects *objects, const struct st_object *object)
{
    size_t at = find(objects, object->name);
    if (at == ST_OBJECTS) {
        at = least(objects);
        objects->items[at] =
            (struct st_object){object->name, .doubt_ns = most_ns(&objects->items[at])};
    } else if (at == objects->count) {
        objects->items[objects->count++] = (struct st_object){.name = object->name};
    }
    struct st_object *entry = &objects->items[at];
    entry->calls += object->calls;
    entry->ns += object->ns;
    entry->doubt_ns += object->doubt_ns;
    return entry;
}

/* The most that an object which is not listed can have had. */
static uint64_t unlisted_ns(const struct st_objects *objects)
{
    for (size_t at = 0; at < objects->count; at++)
        if (objects->items[at].doubt_ns)
            return most_ns(&objects->items[least(objects)]);
    return 0;
}

void st_objects_merge(struct st_objects *into, const struct st_objects *from)
{
    uint64_t unlisted = unlisted_ns(from);
    for (size_t at = 0; at < into->count; at++)
        if (find(from, into->items[at].name) == from->count)
            into->items[at].doubt_ns += unlisted;
    /* Those that both have go first, so that a newcomer does not push one out. */
    for (size_t at = 0; at < from->count; at++)
        if (find(into, from->items[at].name) < into->count)
            st_objects_add(into, &from->items[at]);
    const struct st_objects known = *into;
    for (size_t at = 0; at < from->count; at++)
        if (find(&known, from->items[at].name) == known.count)
            st_objects_add(into, &from->items[at]);
}
