/* Loops and steps that a setting names and that never ran, as when one is mistyped. */
#ifndef ST_RUNTIME_UNMET_NAMES_H
#define ST_RUNTIME_UNMET_NAMES_H

/* Once. The caller holds st_runtime.control, and stops no thread. */
void st_tell_of_unmet_names(void);

#endif
