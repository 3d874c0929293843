/* The longest that steptrace holds up a loop of 256 rows and 256 values, with no interval. Other
 * programs lengthen some pause in most runs, so it gives the least and the median of several. */
#include <steptrace/profile.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/rounds.h"

enum { NAMES = 256, ITERATIONS = 5000, RUNS = 15 };

static double worst_pause_ns(void)
{
    static char names[NAMES][8];
    for (int n = 0; n < NAMES; n++)
        snprintf(names[n], sizeof *names, "%d", n);
    steptrace_configure("output", "none");
    for (int i = 0; i < ITERATIONS; i++) {
        STEPTRACE_ITERATION_SCOPE("loop");
        for (int n = 0; n < NAMES; n++) {
            steptrace_begin(names[n]);
            steptrace_set(names[n], i + n);
            steptrace_pop();
        }
    }
    double ns = 0;
    steptrace_profile *profile = steptrace_profile_snapshot();
    steptrace_profile_get(profile, steptrace_profile_run(profile), "worst_pause_ns", &ns);
    return ns;
}

int main(void)
{
    double ns[RUNS];
    int results[2];
    if (pipe(results) != 0)
        return 1;
    for (int run = 0; run < RUNS; run++) {
        if (fork() == 0) {
            ns[run] = worst_pause_ns();
            _exit(write(results[1], &ns[run], sizeof *ns) < 0);
        }
        int status;
        if (wait(&status) < 0 || status != 0 || read(results[0], &ns[run], sizeof *ns) < 0)
            return 1;
    }
    double middle = median(ns, RUNS);
    printf("The worst pause of a run: %.2f ms at least, %.2f ms in the median of %d   target 0.5: "
           "%s\n",
           ns[0] / 1e6, middle / 1e6, RUNS, middle < 5e5 ? "met" : "MISSED");
    return 0;
}
