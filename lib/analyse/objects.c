/* Steps that spend their time on one object. */
#include "analyse/analysis.h"

/* It has half of the row's time, and twice as much as any other can have had. */
static double examine(struct st_analysis *analysis, uint32_t index, struct st_finding *finding)
{
    const struct st_row *row = &analysis->loop->rows[index];
    if (!row->objects || row->objects->count < 2)
        return 0;
    const struct st_object *objects = row->objects->items, *most = objects;
    for (size_t i = 1; i < row->objects->count; i++)
        most = objects[i].ns > most->ns ? &objects[i] : most;
    for (size_t i = 0; i < row->objects->count; i++)
        if (&objects[i] != most && objects[i].ns + objects[i].doubt_ns > most->ns / 2)
            return 0;
    double share = (double)most->ns / (double)analysis->loop->rows[0].figures.call.sum;
    if (most->ns < row->figures.call.sum / 2 || share < 5 * ST_WORTH_MENTIONING)
        return 0;
    finding->kind = ST_FINDING_OBJECT;
    finding->importance = st_describing(share);
    finding->object = most;
    return share;
}

void st_find_objects(struct st_analysis *analysis)
{
    st_analysis_examine(analysis, examine);
    st_analysis_report_candidates(analysis);
}
