/* Readers for the values of settings; see struct st_setting. */
#ifndef ST_SETTINGS_SETTING_VALUES_H
#define ST_SETTINGS_SETTING_VALUES_H

#include <stdbool.h>

#include "base/error.h"

typedef bool st_value_reader(char *text, void *field, struct st_error *why);

st_value_reader st_read_switch, st_read_count, st_read_unit, st_read_clock, st_read_enable,
    st_read_interval, st_read_rank;

void st_release_enable(void *field);
void st_release_interval(void *field);

#endif
