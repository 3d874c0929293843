/* Which host each rank of a merge ran on. */
#ifndef ST_PROFILE_HOSTS_H
#define ST_PROFILE_HOSTS_H

#include "profile/profile.h"

/* `name` is the profile's string. False without memory. */
bool st_set_host(struct st_hosts *hosts, int64_t rank, const char *name);

/* NULL if it is not known. */
const char *st_host_of(const struct st_hosts *hosts, int64_t rank);

/* Those of the ranks that the profile singles out anywhere, in order of rank. Only they are saved,
 * so that the list does not grow with the job. For the caller to free; NULL without memory. */
struct st_host *st_named_hosts(const struct steptrace_profile *profile, size_t *count);

#endif
