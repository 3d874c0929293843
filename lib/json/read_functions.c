/* What samples showed: a row's and an outlier's `functions`, and a trace's `samples`. */
#include <stdlib.h>

#include "base/array.h"
#include "json/read_parts.h"

static struct st_functions load_list(const struct st_node *owner, const char *time_key)
{
    struct st_functions functions = {0};
    struct st_node list = st_read_array(owner, "functions");
    ST_FOR_EACH (node, &list) {
        st_read_require(&node, "name");
        struct st_function function = {st_read_string(&node, "name"),
                                       st_read_amount(&node, time_key, UINT64_MAX, 0)};
        if (function.name)
            st_functions_add(&functions, function);
    }
    return functions;
}

void st_read_functions(const struct st_node *node, struct st_row *row)
{
    struct st_functions functions = load_list(node, "self_ns");
    struct st_node off = st_read_object(node, "off_cpu");
    functions.off_cpu_ns = st_read_amount(&off, "self_ns", UINT64_MAX, 0);
    functions.preempted_ns = st_read_amount(&off, "preempted_ns", functions.off_cpu_ns, 0);
    if (!functions.count && !functions.off_cpu_ns)
        return;
    if (st_row_functions(row))
        *row->functions = functions;
    else
        st_read_no_memory(node);
}

void st_read_outlier_functions(const struct st_node *node, struct st_outlier *outlier)
{
    struct st_functions functions = load_list(node, "ns");
    outlier->function_count = ST_MIN(functions.count, ST_BLAMED);
    for (size_t i = 0; i < outlier->function_count; i++)
        outlier->functions[i] = functions.items[i];
}

void st_read_trace_samples(const struct st_node *node, struct st_trace *trace)
{
    struct st_node list = st_read_array(node, "samples");
    size_t capacity = 0;
    ST_FOR_EACH (element, &list) {
        struct st_trace_sample sample = {st_read_amount(&element, "t_ns", UINT64_MAX, 0),
                                         st_read_amount(&element, "duration_ns", UINT64_MAX, 0),
                                         st_read_string(&element, "function"),
                                         st_read_integer(&element, "thread", UINT32_MAX, 0)};
        if (!ST_RESERVE(trace->samples, capacity, trace->sample_count + 1))
            st_read_no_memory(node);
        else
            trace->samples[trace->sample_count++] = sample;
    }
}
