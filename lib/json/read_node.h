/* Checked access to parsed JSON. The first fault is kept, with its place in the file, and what is
 * read after it is harmless, so a caller need only ask at the end whether all went well.
 * A member that is null counts as absent, and an absent object has no members. */
#ifndef ST_JSON_READ_NODE_H
#define ST_JSON_READ_NODE_H

#include "profile/profile.h"
#include "json/read_text.h"
#include "json/unknowns.h"

struct st_reader {
    struct st_read_text text;
    bool figures_only;
    struct st_unknowns *unknowns; /* or NULL */
    struct steptrace_profile *profile;
    struct st_error *error;
    bool failed;
};

/* It points to its parent, which must outlive it. */
struct st_node {
    const cJSON *json; /* NULL if absent */
    struct st_reader *reader;
    const struct st_node *parent;
    const char *key; /* NULL for an array's element */
    size_t index;
    const char *rest; /* of a long array's text */
};

/* The node's member `key`, or with a NULL key the node. With a `word`, only that is unknown. */
void st_read_note_unknown(const struct st_node *node, const char *key, const char *word);

/* Each member of an object that this release never writes there. */
void st_read_note_unknown_fields(const struct st_node *node);

/* These fail the read and return false. The message follows the member's place, or with a NULL
 * key the node's own: "loops[0].steps[2].calls" + " is missing". */
bool st_read_fail(const struct st_node *node, const char *key, const char *format, ...)
    ST_PRINTF(3);
bool st_read_no_memory(const struct st_node *node);

static inline bool st_read_ok(const struct st_node *node)
{
    return !node->reader->failed;
}

bool st_read_has(const struct st_node *node, const char *key);
bool st_read_require(const struct st_node *node, const char *key);

struct st_node st_read_object(const struct st_node *node, const char *key);
struct st_node st_read_array(const struct st_node *node, const char *key);

size_t st_read_length(const struct st_node *array);

/* An element lasts only until the next call of either for the same array. */
struct st_node st_read_first(const struct st_node *array);
void st_read_next(struct st_node *element);

/* Stops at the first fault. */
#define ST_FOR_EACH(element, array)                                                          \
    for (struct st_node element = st_read_first(array); (element).json && st_read_ok(array); \
         st_read_next(&(element)))

/* Each reads a member, or with a NULL key the node itself, and gives `absent` if there is none. */
bool st_read_bool(const struct st_node *node, const char *key, bool absent);
double st_read_number(const struct st_node *node, const char *key, double min, double max,
                      double absent);
uint64_t st_read_integer(const struct st_node *node, const char *key, uint64_t max,
                         uint64_t absent);

/* A time or a size: rounded, as it may have been scaled. */
st_wide st_read_amount(const struct st_node *node, const char *key, st_wide max, st_wide absent);

/* Numbers kept as strings. */
st_wide st_read_sum(const struct st_node *node, const char *key, st_wide absent);
long double st_read_long_double(const struct st_node *node, const char *key, long double absent);

/* The profile's copy, or NULL. */
const char *st_read_string(const struct st_node *node, const char *key);

/* The text as the file has it, which lasts as long as the node, or NULL. */
const char *st_read_raw_string(const struct st_node *node, const char *key);

/* Which of the words it is. Any other, as a later release may write, is noted and is `unknown`. */
int st_read_word(const struct st_node *node, const char *key, const char *const *words,
                 size_t count, int absent, int unknown);

#endif
