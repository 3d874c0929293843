#include "settings/by_loop.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/keyword.h"

bool st_by_loop_add(struct st_by_loop *setting, const char *loop, uint64_t value,
                    struct st_error *why)
{
    char *name =
        ST_RESERVE(setting->items, setting->capacity, setting->count + 1) ? strdup(loop) : NULL;
    if (!name)
        return !st_fail(why, ENOMEM, "there is no memory for it");
    setting->items[setting->count++] = (struct st_named_loop){.name = name, .value = value};
    return true;
}

static bool parse_named(char *item, struct st_by_loop *setting, st_parser *parse,
                        struct st_error *why)
{
    char *equals = strrchr(item, '=');
    uint64_t value = 0;
    *equals = '\0';
    return parse(st_unquote(equals + 1), &value, why) && *st_trim(item) &&
           st_by_loop_add(setting, st_trim(item), value, why);
}

bool st_by_loop_parse(char *text, void *field, st_parser *plain, st_parser *named,
                      struct st_error *why)
{
    if (st_means_none(text))
        return true;
    /* Only the first may be plain, so that 1,000 and 0,5s are never read as lists. */
    size_t items = 0;
    for (char *item; (item = st_next_item(&text)); items++)
        if (!(strchr(item, '=') ? parse_named(item, field, named, why)
                                : items == 0 && plain(item, field, why)))
            return false;
    return items > 0;
}

uint64_t st_by_loop_meet(struct st_by_loop *setting, const char *loop)
{
    uint64_t value = setting->plain;
    for (size_t i = 0; i < setting->count; i++) {
        if (strcmp(setting->items[i].name, loop) == 0) {
            setting->items[i].has_run = true;
            value = setting->items[i].value;
        }
    }
    return value;
}

void st_by_loop_release(void *field)
{
    struct st_by_loop *setting = field;
    for (size_t i = 0; i < setting->count; i++)
        free(setting->items[i].name);
    free(setting->items);
}
