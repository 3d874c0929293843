#include "settings/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/keyword.h"

#define ROW(key, type, kind, ...) \
    {#key, __VA_ARGS__, &(kind), offsetof(struct st_settings, key), sizeof(type)},

const struct st_setting st_setting_table[ST_SETTINGS] = {ST_SETTING_ROWS(ROW)};

void *st_setting_field(const struct st_setting *setting, struct st_settings *settings)
{
    return (char *)settings + setting->offset;
}

void st_settings_start(struct st_settings *settings)
{
    /* A list of outputs would need memory, so the default one is only a flag. */
    *settings = (struct st_settings){.output.is_default = true};
    for (size_t i = 0; i < ST_SETTINGS; i++) {
        const struct st_setting *setting = &st_setting_table[i];
        char text[64];
        struct st_error unused;
        snprintf(text, sizeof text, "%s", setting->default_text);
        if (i != ST_SETTING_output)
            setting->kind->parse(text, st_setting_field(setting, settings), &unused);
    }
}

const struct st_setting *st_setting_find(const char *key, size_t length, struct st_error *error)
{
    char typed[64], keys[sizeof error->message] = "";
    snprintf(typed, sizeof typed, "%.*s", (int)ST_MIN(length, sizeof typed), key);
    for (char *dash = strchr(typed, '-'); dash; dash = strchr(dash, '-'))
        *dash = '_';
    for (size_t i = 0; i < ST_SETTINGS; i++) {
        if (st_same_keyword(typed, st_setting_table[i].key))
            return &st_setting_table[i];
        st_list_choice(keys, sizeof keys, st_setting_table[i].key);
    }
    st_fail(error, EINVAL, "the settings are %s", keys);
    return NULL;
}

int st_setting_read(const struct st_setting *setting, const char *spelt, const char *text,
                    struct st_settings *scratch, struct st_error *error)
{
    struct st_error why = {0};
    char *copy = strdup(text);
    if (!copy)
        st_fail(&why, ENOMEM, "there is no memory for it");
    bool read =
        copy && setting->kind->parse(st_unquote(copy), st_setting_field(setting, scratch), &why);
    free(copy);
    if (read)
        return 0;
    st_setting_release(setting, scratch);
    if (why.code)
        return st_fail(error, why.code, "ignoring %.60s: %s", spelt, why.message);
    return st_fail(error, EINVAL, "ignoring %.60s \"%.200s\": it must be %s", spelt, text,
                   setting->allowed);
}

void st_setting_swap(const struct st_setting *setting, struct st_settings *a, struct st_settings *b)
{
    struct st_settings spare;
    memcpy(&spare, st_setting_field(setting, a), setting->size);
    memcpy(st_setting_field(setting, a), st_setting_field(setting, b), setting->size);
    memcpy(st_setting_field(setting, b), &spare, setting->size);
}

void st_setting_release(const struct st_setting *setting, struct st_settings *settings)
{
    if (setting->kind->release)
        setting->kind->release(st_setting_field(setting, settings));
}
