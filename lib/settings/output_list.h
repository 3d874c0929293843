/* The `output` setting: formats and where they go. */
#ifndef ST_SETTINGS_OUTPUT_LIST_H
#define ST_SETTINGS_OUTPUT_LIST_H

#include "format/format.h"
#include "runtime/identity.h"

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

bool st_read_output_list(char *text, void *field, struct st_error *why);
void st_release_output_list(void *field);

/* Ties relative paths to a directory; NULL is the current one. False without memory. */
bool st_output_list_anchor(struct st_output_list *list, const char *directory);

/* The file's path, for the caller to free. A rank that is `one_of_many` gets a name of its own. */
char *st_output_path(const struct st_output *output, const struct st_identity *identity,
                     bool one_of_many);

bool st_output_names_process(const struct st_output *output);

#endif
