/* Prints real output, for the schema's test: sample FORMAT run|runs|ranks [ITERATIONS [eventful]]
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "json/scene.h"

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    unsigned iterations = argc > 3 ? strtoul(argv[3], NULL, 10) : 10;
    steptrace_configure("cpu_time", "on");
    steptrace_profile *(*scene)(unsigned, unsigned) = argc > 4 ? scene_eventful : scene_rich;
    steptrace_profile *profile = scene(1, iterations);
    steptrace_profile *other = scene(2, iterations + 1);
    bool failed = !profile || !other;
    if (!failed && strcmp(argv[2], "run") != 0)
        failed = steptrace_profile_merge(profile, other,
                                         strcmp(argv[2], "ranks") == 0 ? STEPTRACE_MERGE_RANKS
                                                                       : STEPTRACE_MERGE_RUNS);
    failed = failed || steptrace_profile_write(profile, argv[1], stdout);
    if (failed)
        fprintf(stderr, "%s\n", steptrace_error());
    steptrace_profile_free(profile);
    steptrace_profile_free(other);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
