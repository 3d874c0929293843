/* The library's side of <steptrace/optional.h>. */
#ifndef ST_RUNTIME_OPTIONAL_H
#define ST_RUNTIME_OPTIONAL_H

/* Switches on the optional annotations of all modules, those loaded later too. */
void st_optional_offer(void);

#endif
