/* The names in a run without iterations that look like time steps. */
#ifndef ST_CONNECT_CANDIDATES_H
#define ST_CONNECT_CANDIDATES_H

#include <stdbool.h>
#include <steptrace/profile.h>

enum { ST_MAX_CANDIDATES = 6 };

struct st_candidate {
    const char *name; /* lives as long as the process */
    uint64_t calls;
    bool encloses;
};

/* Fills `best`, likeliest first. Returns how many there are, or -1 without memory. */
int st_find_candidates(const steptrace_profile *profile,
                       struct st_candidate best[ST_MAX_CANDIDATES]);

#endif
