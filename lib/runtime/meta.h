/* What the program and its user say about the run. */
#ifndef ST_RUNTIME_META_H
#define ST_RUNTIME_META_H

#include "settings/settings.h"

/* Adds the pairs of the setting `meta`, whose text it changes. Takes the registry's lock. */
void st_meta_add(struct st_by_loop *pairs, enum st_source source);

#endif
