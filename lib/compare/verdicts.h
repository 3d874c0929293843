/* The last part of a comparison. */
#ifndef ST_COMPARE_VERDICTS_H
#define ST_COMPARE_VERDICTS_H

#include "compare/comparison.h"

/* Gives intervals and verdicts to the changes that stand as ST_VERDICT_SAME, and counts all
 * verdicts. False without memory. */
bool st_give_verdicts(struct st_comparison *comparison);

#endif
