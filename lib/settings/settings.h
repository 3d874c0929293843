/* The settings as plain data, and how their text is read. One table serves steptrace_configure, the
 * environment, the command line and the help. */
#ifndef ST_SETTINGS_SETTINGS_H
#define ST_SETTINGS_SETTINGS_H

#include "base/error.h"
#include "process/shared/loop_state.h"
#include "settings/output_list.h"

/* A later source overrides an earlier one. */
enum st_source { ST_FROM_DEFAULT, ST_FROM_CODE, ST_FROM_ENVIRONMENT, ST_FROM_COMMAND_LINE };

enum st_clock_choice { ST_CHOOSE_AUTO, ST_CHOOSE_COUNTER, ST_CHOOSE_MONOTONIC };

struct st_named_loop {
    char *name;
    uint64_t iterations; /* of an interval */
    bool has_run;
};

struct st_loop_list {
    struct st_named_loop *items;
    size_t count, capacity;
};

struct st_enable {
    bool on;
    struct st_loop_list only; /* empty for all */
};

struct st_interval {
    uint64_t iterations, ns; /* 0 for none */
    struct st_loop_list by_loop;
};

enum { ST_SETTINGS = 12 };

struct st_settings {
    struct st_enable enable;
    struct st_output_list output;
    struct st_interval interval;
    uint64_t warmup, level;
    int unit;  /* enum st_unit */
    int clock; /* enum st_clock_choice */
    struct st_rank_choice rank;
    bool echo, cpu_time, nvtx, gpu_sync;
    enum st_source sources[ST_SETTINGS];
};

struct st_setting {
    const char *key, *allowed, *default_text, *meaning;
    size_t offset, size;
    /* Reads trimmed text, which it may change. A failure may give its reason in `why`. */
    bool (*read)(char *text, void *field, struct st_error *why);
    void (*release)(void *field);
};

extern const struct st_setting st_setting_table[ST_SETTINGS];

/* Takes the first `length` bytes of a key, in any letter case and with '-' for '_'. */
const struct st_setting *st_setting_find(const char *key, size_t length, struct st_error *error);

bool st_setting_is_switch(const struct st_setting *setting);

/* Reads the text into its field of `scratch`, which is all zeros. `spelt` is how the user named it.
 */
int st_setting_read(const struct st_setting *setting, const char *spelt, const char *text,
                    struct st_settings *scratch, struct st_error *error);

void st_setting_swap(const struct st_setting *setting, struct st_settings *a,
                     struct st_settings *b);
void st_setting_release(const struct st_setting *setting, struct st_settings *settings);

/* Sets the defaults, without allocating. */
void st_settings_start(struct st_settings *settings);

enum st_source st_settings_output_source(const struct st_settings *settings);

/* For a loop that has appeared, which is noted where a setting names it. */
struct st_policy st_settings_policy(struct st_settings *settings, const char *loop);

#endif
