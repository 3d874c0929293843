/* Sampled time by row and address, in bounded room. Names come later, with a report. */
#ifndef ST_PROFILE_HITS_H
#define ST_PROFILE_HITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* No code lies at these addresses, which stand for time off the CPU. */
enum { ST_HIT_BLOCKED, ST_HIT_PREEMPTED, ST_HIT_FIRST_CODE };

enum { ST_MOST_HITS = 4096 };

/* All zeros is empty. A row and address may be listed more than once. */
struct st_hits {
    struct st_hit {
        uint32_t row;
        uint64_t address, ns;
    } * items;
    size_t count, capacity;
};

/* Once a report has put its function's name in the address's place. */
static inline const char *st_hit_name(const struct st_hit *hit)
{
    const char *name;
    memcpy(&name, &hit->address, sizeof name);
    return name;
}

/* These two are false without memory. The second replaces `into`. */
bool st_hits_add(struct st_hits *hits, struct st_hit hit);
bool st_hits_copy(struct st_hits *into, const struct st_hits *from);

/* Sorts by row and address, and lists each once. Beyond `most`, light neighbours in a row join at
 * one of their addresses, chosen by their weights, so that no function gains or loses on average.
 */
void st_hits_compact(struct st_hits *hits, size_t most);

void st_hits_free(struct st_hits *hits);

#endif
