/* The settings as plain data, and how their text is read. One table serves steptrace_configure, the
 * environment, the command line and the help. */
#ifndef ST_SETTINGS_SETTINGS_H
#define ST_SETTINGS_SETTINGS_H

#include "settings/output_list.h"

/* A later source overrides an earlier one. */
enum st_source { ST_FROM_DEFAULT, ST_FROM_CODE, ST_FROM_ENVIRONMENT, ST_FROM_COMMAND_LINE };

/* A row is a key, its field's type, its kind, its default, what it allows, and what it means. */
/* clang-format off */
#define ST_SETTING_ROWS(ROW) \
    ROW(enable, struct st_enable, st_enable_setting, "on", \
        "on, off, or a comma list of loop names", "what to record") \
    ROW(output, struct st_output_list, st_output_setting, "table", \
        "none, or a comma list of FORMAT, FILE or FORMAT:FILE", "where reports go") \
    ROW(interval, struct st_interval, st_interval_setting, "none", \
        "a number of iterations, a time such as 30s, a list such as animate=100,init=1, or none", \
        "also report during the run") \
    ROW(live, char *, st_folder_setting, "none", \
        "none, or a folder such as /dev/shm/job", "publish the run there, for steptrace top and where") \
    ROW(warmup, uint64_t, st_count_setting, "1", \
        "a whole number of iterations", "how many to leave out at the start") \
    ROW(first_iteration, struct st_by_loop, st_count_by_loop_setting, "0", \
        "a whole number, or a list such as animate=1,init=0", "the number of a loop's first iteration") \
    ROW(budget, struct st_by_loop, st_budget_setting, "none", \
        "a time such as 16.7ms, a rate such as 60Hz, a list such as frame=60Hz,control=1ms, or none", \
        "the longest that an iteration should take") \
    ROW(waits, struct st_by_loop, st_names_setting, "none", \
        "none, or a comma list of step names", "steps whose time is waiting, not work") \
    ROW(meta, struct st_by_loop, st_pairs_setting, "none", \
        "a comma list of KEY=VALUE, such as mesh=fine,cells=\"64,64\", or none", "added to the run's meta") \
    ROW(level, uint64_t, st_count_setting, "1", \
        "a whole number", "the highest level of step to record") \
    ROW(unit, int, st_unit_setting, "auto", \
        "auto, ns, us, ms, s, hms, h-min-sec or min-sec", "how times are printed") \
    ROW(echo, bool, st_switch_setting, "off", \
        "on or off", "print each step as it ends") \
    ROW(cpu_time, bool, st_switch_setting, "off", \
        "on or off", "also measure the process's CPU time") \
    ROW(measure, struct st_measure, st_measure_setting, "os", \
        "a comma list of os, samples and events such as instructions, or none", \
        "what to measure besides time") \
    ROW(measure_steps, struct st_by_loop, st_names_setting, "none", \
        "none, all, or a comma list of step names", "the steps for which events are counted") \
    ROW(clock, int, st_clock_setting, "auto", \
        "auto, counter or monotonic", "the source of time") \
    ROW(nvtx, bool, st_switch_setting, "off", \
        "on or off", "also emit steps as NVTX ranges") \
    ROW(gpu_sync, bool, st_switch_setting, "off", \
        "on or off", "wait for the GPU at the end of each GPU step") \
    ROW(mpi_report, bool, st_mpi_report_setting, "none", \
        "finalize or none", "with libsteptrace-pmpi, merge the ranks in MPI_Finalize") \
    ROW(rank, struct st_rank_choice, st_rank_setting, "auto", \
        "auto, none or a whole number", "this process's rank in its job")
/* clang-format on */

#define ST_SETTING_INDEX(key, ...) ST_SETTING_##key,
enum { ST_SETTING_ROWS(ST_SETTING_INDEX) ST_SETTINGS };

#define ST_SETTING_FIELD(key, type, ...) type key;
struct st_settings {
    ST_SETTING_ROWS(ST_SETTING_FIELD)
    enum st_source sources[ST_SETTINGS];
};

struct st_setting {
    const char *key, *default_text, *allowed, *meaning;
    const struct st_setting_kind *kind;
    size_t offset, size;
};

extern const struct st_setting st_setting_table[ST_SETTINGS];

/* Takes the first `length` bytes of a key, in any letter case and with '-' for '_'. */
const struct st_setting *st_setting_find(const char *key, size_t length, struct st_error *error);

void *st_setting_field(const struct st_setting *setting, struct st_settings *settings);

/* Reads the text into its field of `scratch`, which is all zeros. `spelt` is how the user named it.
 */
int st_setting_read(const struct st_setting *setting, const char *spelt, const char *text,
                    struct st_settings *scratch, struct st_error *error);

void st_setting_swap(const struct st_setting *setting, struct st_settings *a,
                     struct st_settings *b);
void st_setting_release(const struct st_setting *setting, struct st_settings *settings);

/* Sets the defaults, without allocating. */
void st_settings_start(struct st_settings *settings);

#endif
