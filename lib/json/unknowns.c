#include "json/unknowns.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"

#define DISTRIBUTION "min max mean stddev p50 p90 p99"
#define HISTOGRAM "sum sum_squares buckets counts"
#define LOAD "iterations work_ns wait_ns max_work_ns"
#define SERIES "first_iteration last_iteration min_gap max_gap sum count min max max_at"
#define SPREAD "count min_ns mean_ns max_ns stddev_ns min_rank max_rank"
#define TALLIES "name count sum typical"
#define TRACE "iteration duration_ns wait_ns dropped rank source records samples"

/* The first line that matches counts. */
static const struct {
    const char *key, *owner; /* a NULL owner is any */
    const char *fields;
} objects[] = {
    {"records", NULL,
     "t_ns op name row object value infinity duration_ns thread loop repaired gpu"},
    {"", NULL, "format version run hosts quantities loops problems"},
    {"hosts", NULL, "name ranks"},
    {"quantities", "", "name title unit estimated"},
    {"quantities", "steps", "total"},
    {"run", NULL,
     "program clock complete id window host started elapsed_ns records overhead_ns first_loop "
     "worst_pause_ns peak_resident_bytes peak_resident_rank unit sources rank ranks "
     "ranks_by_position world_size samples meta"},
    {"samples", "run", "taken lost unsampled_threads"},
    {"samples", NULL, "t_ns duration_ns function thread"},
    {"functions", "steps", "name self_ns"},
    {"functions", NULL, "name ns"},
    {"off_cpu", NULL, "self_ns preempted_ns"},
    {"loops", NULL,
     "name implicit iterations warmup_iterations warmup_ns ended_iterations "
     "unfinished_iterations common_iterations periods period_ns budget exact longest_gaps history "
     "sampled by_rank steps values outliers traces memory problems"},
    {"by_rank", NULL, "band_width history bands"},
    {"bands", NULL, "ranks " LOAD " max_rank history"},
    {"history", "by_rank", "width points first_iteration"},
    {"history", "bands", LOAD},
    {"memory", NULL, "rank course"},
    {"course", NULL, "iteration resident_bytes"},
    {"steps", "iterations", "row total_ns self_ns"},
    {"values", "iterations", TALLIES},
    {"values", "stutters", TALLIES},
    {"steps", NULL,
     "id parent name kind depth calls iterations total_ns self_ns start_ns call_ns iteration_ns "
     "open_calls added_ns worker_ns bytes cpu_ns quantities threads gpu ranks exact history "
     "gpu_history wait misses objects functions off_cpu sampled by_rank_ns"},
    {"period_ns", NULL, DISTRIBUTION},
    {"budget", NULL,
     "budget_ns misses first_miss longest_streak streak_start over_ns causes longest_misses"},
    {"causes", NULL, "unknown work preempted blocked page_faults waiting steptrace"},
    {"longest_misses", NULL, "iteration duration_ns rank"},
    {"longest_gaps", NULL, "iteration gap_ns period_ns steptrace_ns rank"},
    {"misses", NULL, "count over_ns"},
    {"objects", NULL, "name calls total_ns doubt_ns"},
    {"sampled", "loops",
     "ranks iteration duration_ns max_preempted_ns max_preempted_rank quantities"},
    {"sampled", "steps", "total_ns self_ns work_ns min_ns max_ns max_rank"},
    {"outliers", NULL, "judged iterations stutters stretches"},
    {"iterations", NULL,
     "iteration duration_ns typical_ns spread_ns cause rank other_ranks blamed functions steps "
     "values quantities"},
    {"blamed", NULL, "row excess_ns calls first_call object first_inner last_inner"},
    {"stutters", NULL,
     "row cause rank other_ranks count first_iteration last_iteration duration_ns typical_ns "
     "values quantities"},
    {"stretches", NULL, "first_iteration count duration_ns typical_ns row excess_ns cause rank"},
    {"call_ns", NULL, DISTRIBUTION},
    {"iteration_ns", NULL, DISTRIBUTION},
    {"threads", NULL, "count imbalance lost_ns"},
    {"gpu", "steps", "calls pending unmeasured total_ns call_ns unmeasured_reasons"},
    {"gpu", "records", "state reason device stream start_ns duration_ns"},
    {"gpu", "exact", HISTOGRAM},
    {"call", NULL, HISTOGRAM},
    {"iteration", NULL, HISTOGRAM},
    {"period", NULL, HISTOGRAM},
    {"ranks", NULL, SPREAD " common work"},
    {"work", NULL, "total_ns max_ns max_rank"},
    {"common", NULL, SPREAD},
    {"exact", "values", "total mean squares"},
    {"exact", "loops", "period"},
    {"exact", NULL,
     "start_sum call iteration gpu thread_iterations imbalance_sum rank_sum_squares"},
    {"history", "loops", "width points first_iteration"},
    {"history", NULL, SERIES},
    {"gpu_history", NULL, SERIES},
    {"values", NULL,
     "name samples total min max mean stddev non_finite first_non_finite_iteration exact history "
     "sampled"},
    {"traces", NULL, "last slowest"},
    {"last", NULL, TRACE},
    {"slowest", NULL, TRACE},
    {"problems", NULL, "kind name count first_iteration cause limits"},
};

void st_unknowns_add(struct st_unknowns *list, const char *place, const char *word)
{
    struct st_unknown unknown = {.is_word = word != NULL};
    if (word)
        snprintf(unknown.text, sizeof unknown.text, "%.110s \"%.40s\"", place, word);
    else
        snprintf(unknown.text, sizeof unknown.text, "%.150s", place);
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].text, unknown.text) == 0)
            return;
    if (list->count < ST_UNKNOWNS_LISTED)
        list->items[list->count++] = unknown;
    else
        list->more = true;
}

static bool is_listed(const char *list, const char *name)
{
    size_t length = strlen(name), twin = strlen("_exact");
    if (length > twin && strcmp(name + length - twin, "_exact") == 0)
        length -= twin;
    for (const char *end; *list; list = end + (*end == ' ')) {
        end = strchrnul(list, ' ');
        if ((size_t)(end - list) == length && memcmp(list, name, length) == 0)
            return true;
    }
    return false;
}

bool st_is_unknown_field(const char *owner, const char *key, const char *field)
{
    for (size_t i = 0; i < ST_COUNT(objects); i++)
        if (strcmp(objects[i].key, key) == 0 &&
            (!objects[i].owner || strcmp(objects[i].owner, owner) == 0))
            return !is_listed(objects[i].fields, field);
    return false;
}
