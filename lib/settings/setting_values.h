/* The kinds of value that settings take. */
#ifndef ST_SETTINGS_SETTING_VALUES_H
#define ST_SETTINGS_SETTING_VALUES_H

#include "settings/by_loop.h"

struct st_setting_kind {
    st_parser *parse;
    void (*release)(void *field); /* or NULL */
    bool is_switch;               /* on the command line, its key alone means on */
    bool is_by_loop;              /* its field starts with a struct st_by_loop */
};

/* The fields of the last two are lists of names, or of KEY=VALUE, in a struct st_by_loop. */
extern const struct st_setting_kind st_switch_setting, st_count_setting, st_unit_setting,
    st_clock_setting, st_rank_setting, st_enable_setting, st_interval_setting, st_measure_setting,
    st_count_by_loop_setting, st_budget_setting, st_names_setting, st_pairs_setting,
    st_mpi_report_setting;

/* Its field is a path, or NULL for none. */
extern const struct st_setting_kind st_folder_setting;

/* Makes such a field absolute, from `directory` or else the current one. False with errno set. */
bool st_folder_anchor(char **folder, const char *directory);

enum st_clock_choice { ST_CHOOSE_AUTO, ST_CHOOSE_COUNTER, ST_CHOOSE_MONOTONIC };

/* All zeros asks the launcher. */
struct st_rank_choice {
    bool is_given;
    int rank; /* -1 for none */
};

struct st_enable {
    struct st_by_loop only; /* 1 for a loop to record; it names none unless some are left out */
    bool on;
};

struct st_measure {
    bool os, samples;
    uint32_t events; /* a bit for each of st_events */
};

/* 0 for none. */
struct st_interval {
    struct st_by_loop iterations;
    uint64_t ns;
};

#endif
