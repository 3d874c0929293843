/* The CPU time of the whole process. */
#ifndef ST_METER_CPU_TIME_H
#define ST_METER_CPU_TIME_H

#include "meter/meter.h"

extern const struct st_meter st_cpu_time_meter;

#endif
