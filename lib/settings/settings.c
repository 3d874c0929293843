#include "settings/settings.h"

#include <errno.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/keyword.h"
#include "settings/setting_values.h"

#define FIELD(name) offsetof(struct st_settings, name), sizeof(((struct st_settings *)0)->name)

const struct st_setting st_setting_table[ST_SETTINGS] = {
    {"enable", "on, off, or a comma list of loop names", "on", "what to record", FIELD(enable),
     st_read_enable, st_release_enable},
    {"output", "none, or a comma list of FORMAT, FILE or FORMAT:FILE", "table", "where reports go",
     FIELD(output), st_read_output_list, st_release_output_list},
    {"interval",
     "a number of iterations, a time such as 30s, a list such as animate=100,init=1, or none",
     "none", "also report during the run", FIELD(interval), st_read_interval, st_release_interval},
    {"warmup", "a whole number of iterations", "1", "how many to leave out at the start",
     FIELD(warmup), st_read_count, NULL},
    {"level", "a whole number", "1", "the highest level of step to record", FIELD(level),
     st_read_count, NULL},
    {"unit", "auto, ns, us, ms, s, hms, h-min-sec or min-sec", "auto", "how times are printed",
     FIELD(unit), st_read_unit, NULL},
    {"echo", "on or off", "off", "print each step as it ends", FIELD(echo), st_read_switch, NULL},
    {"cpu_time", "on or off", "off", "also measure the process's CPU time", FIELD(cpu_time),
     st_read_switch, NULL},
    {"clock", "auto, counter or monotonic", "auto", "the source of time", FIELD(clock),
     st_read_clock, NULL},
    {"nvtx", "on or off", "off", "also emit steps as NVTX ranges", FIELD(nvtx), st_read_switch,
     NULL},
    {"gpu_sync", "on or off", "off", "wait for the GPU at the end of each GPU step",
     FIELD(gpu_sync), st_read_switch, NULL},
    {"rank", "auto, none or a whole number", "auto", "this process's rank in its job", FIELD(rank),
     st_read_rank, NULL},
};

void st_settings_start(struct st_settings *settings)
{
    *settings =
        (struct st_settings){.enable.on = true, .output.is_default = true, .warmup = 1, .level = 1};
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

bool st_setting_is_switch(const struct st_setting *setting)
{
    return setting->read == st_read_switch || setting->read == st_read_enable;
}

static void *field_of(const struct st_setting *setting, struct st_settings *settings)
{
    return (char *)settings + setting->offset;
}

/* Files of variables, such as Docker's, keep the quotes that a shell would have removed. */
static char *unquote(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || !strchr("\"'", text[0]) || strchr(text + 1, text[0]) != text + length - 1)
        return text;
    text[length - 1] = '\0';
    return st_trim(text + 1);
}

int st_setting_read(const struct st_setting *setting, const char *spelt, const char *text,
                    struct st_settings *scratch, struct st_error *error)
{
    struct st_error why = {0};
    char *copy = strdup(text);
    if (!copy)
        st_fail(&why, ENOMEM, "there is no memory for it");
    bool read = copy && setting->read(unquote(st_trim(copy)), field_of(setting, scratch), &why);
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
    memcpy(&spare, field_of(setting, a), setting->size);
    memcpy(field_of(setting, a), field_of(setting, b), setting->size);
    memcpy(field_of(setting, b), &spare, setting->size);
}

void st_setting_release(const struct st_setting *setting, struct st_settings *settings)
{
    if (setting->release)
        setting->release(field_of(setting, settings));
}

enum st_source st_settings_output_source(const struct st_settings *settings)
{
    struct st_error unused;
    return settings
        ->sources[st_setting_find("output", strlen("output"), &unused) - st_setting_table];
}

/* The last of that name. */
static const struct st_named_loop *meet_loop(struct st_loop_list *list, const char *name)
{
    const struct st_named_loop *found = NULL;
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].name, name) == 0) {
            list->items[i].has_run = true;
            found = &list->items[i];
        }
    }
    return found;
}

struct st_policy st_settings_policy(struct st_settings *settings, const char *loop)
{
    const struct st_named_loop *own = meet_loop(&settings->interval.by_loop, loop);
    return (struct st_policy){
        .enabled = !settings->enable.only.count || meet_loop(&settings->enable.only, loop),
        .interval = own ? own->iterations : settings->interval.iterations,
    };
}
