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
    bool is_uneven; /* an MPI call that comes in bursts */
    double share;   /* of the run, from 0 to 1, that its iterations would cover */
};

/* What the profile cannot tell. Both take a name from connect/names.h, on any thread. */
void st_candidate_begins(const char *name);
void st_candidate_encloses(const char *name);

/* Fills `best`, likeliest first. Returns how many there are, or -1 without memory. */
int st_find_candidates(const steptrace_profile *profile,
                       struct st_candidate best[ST_MAX_CANDIDATES]);

#endif
