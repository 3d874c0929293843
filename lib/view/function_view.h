/* How a row's self time divides, by the samples. */
#ifndef ST_VIEW_FUNCTION_VIEW_H
#define ST_VIEW_FUNCTION_VIEW_H

#include "profile/profile.h"

#define ST_OFF_CPU_NAME "off the CPU"

/* The parts and the rest add up to the self time. */
struct st_function_view {
    struct st_function_part {
        const char *name; /* NULL for time off the CPU */
        uint64_t ns;
        double per_iteration_ns, share; /* of the self time */
        bool is_notable;                /* it has enough samples and time to be worth reading */
    } parts[ST_FUNCTIONS + 1];          /* the largest first */
    size_t count;
    st_wide rest_ns; /* in the kernel, in lesser functions, or between samples */
};

/* An inner loop's row has no parts, since that loop's own rows have them. */
struct st_function_view st_view_functions(const struct st_loop *loop, const struct st_row *row);

#endif
