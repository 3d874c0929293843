#include "connect/advice.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/neutral.h"
#include "connect/candidates.h"
#include "runtime/private.h"
#include "text/text.h"

/* The name is given whole, since the user may have to type it. */
static void say(const char *before, const char *name, const char *after)
{
    struct st_buffer out = {0};
    st_putf(&out, "%s\"", before);
    st_text_write(&out, name);
    st_putf(&out, "\"%s", after);
    char *message = st_buffer_take(&out, NULL);
    if (message)
        steptrace_private_warn(message);
    free(message);
}

static bool has_named_loop(const steptrace_profile *profile)
{
    size_t implicit_loops = steptrace_profile_find_loop(profile, NULL) != 0;
    return steptrace_profile_loop(profile, implicit_loops) != 0;
}

static void suggest(bool was_asked)
{
    struct st_candidate best[ST_MAX_CANDIDATES];
    steptrace_profile *profile = steptrace_profile_snapshot();
    int count = profile ? st_find_candidates(profile, best) : -1;
    bool lacks_a_loop = profile && !has_named_loop(profile); /* it may link steptrace itself */
    steptrace_profile_free(profile);

    if (!lacks_a_loop && !was_asked)
        return;
    if (count == 0 && lacks_a_loop)
        steptrace_private_warn("no name repeats, so none is a time step to give to --iteration");
    else if (count > 0 && best[0].is_uneven)
        steptrace_private_warn("no MPI call comes at even intervals, as a time step would; given "
                               "to --iteration, these may split a time step or join several:");
    else if (count > 0)
        steptrace_private_warn("these names look like time steps; give one to --iteration:");
    for (int i = 0; i < count; i++) {
        char how[80];
        snprintf(how, sizeof how, " (%" PRIu64 " times%s) covers %.0f%% of the run", best[i].calls,
                 best[i].encloses ? ", around other ranges" : "", 100 * best[i].share);
        say("  ", best[i].name, how);
    }
}

void st_advise(const char *loop, bool loop_began)
{
    if (!steptrace_active())
        return;
    struct st_neutral neutral;
    st_neutral_enter(&neutral);
    if (loop_began) {
        say("", loop,
            " began an iteration that never ended; --iteration needs a name that repeats");
    } else {
        if (loop)
            say("no range, kernel, mark or MPI call was named ", loop,
                ", so the report covers the whole run");
        suggest(loop != NULL);
    }
    st_neutral_leave(&neutral);
}
