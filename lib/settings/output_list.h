/* The `output` setting: formats and where they go. */
#ifndef ST_SETTINGS_OUTPUT_LIST_H
#define ST_SETTINGS_OUTPUT_LIST_H

#include "format/format.h"
#include "settings/setting_values.h"

struct st_output {
    const struct st_format *format;
    enum { ST_TO_STDERR, ST_TO_STDOUT, ST_TO_FILE } target;
    char *pattern;   /* the path as it was given, with %p, %r and %h */
    char *directory; /* that it is relative to, or NULL */
    bool append;

    char *written_path; /* the file that this run has begun, or NULL */
    bool has_head, has_body;
    unsigned moves; /* to another name, because another writer had the file */
    bool has_stalled;
    bool is_starved; /* the report in hand lacked the memory to print it */
    bool failing;    /* and the user has been told */
    bool is_parents; /* in a forked child, which must not write it */
};

struct st_output_list {
    bool is_default;
    bool has_lacked_memory;    /* and the user has been told */
    struct st_output standard; /* the table on standard error, which must not need an allocation */
    struct st_output *items;
    size_t count, capacity;
};

extern const struct st_setting_kind st_output_setting;

/* Ties relative paths to a directory; NULL is the current one. False without memory. */
bool st_output_list_anchor(struct st_output_list *list, const char *directory);

/* The process that writes a file. */
struct st_file_owner {
    const char *host;
    long pid;
    int rank;         /* or -1 */
    bool is_spawned;  /* by a process or world that has the same outputs and ranks */
    bool one_of_many; /* so each rank needs a name of its own */
};

/* For the caller to free. */
char *st_output_path(const struct st_output *output, const struct st_file_owner *owner);

bool st_output_names_process(const struct st_output *output);

#endif
