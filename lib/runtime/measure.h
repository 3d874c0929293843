/* Puts the settings `cpu_time`, `measure` and `measure_steps` into effect. */
#ifndef ST_RUNTIME_MEASURE_H
#define ST_RUNTIME_MEASURE_H

#include "runtime/state.h"

/* Takes out what this machine refuses, with a message for each reason. No thread is stopped. */
void st_measure_try(struct st_measure *measure);

/* While stopped. Returns its part of the mode. */
unsigned st_measure_apply(const struct st_settings *settings);

/* Loads what samples need, if they are on. The caller holds no lock of ours: a library's
 * constructor holds the dynamic loader's, and may call us. */
void st_measure_load(void);

/* Before a report, with no lock held. */
void st_measure_prepare_report(void);

#endif
