/* The last part of a comparison. */
#ifndef ST_ANALYSE_VERDICTS_H
#define ST_ANALYSE_VERDICTS_H

#include "analyse/comparison.h"

/* Gives intervals and verdicts to the changes that stand as ST_VERDICT_SAME, and counts all
 * verdicts. False without memory. */
bool st_judge(struct st_comparison *comparison);

#endif
