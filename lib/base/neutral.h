/* Shields our work from the host's locale and floating-point traps, and the host from our flags. */
#ifndef ST_BASE_NEUTRAL_H
#define ST_BASE_NEUTRAL_H

#include <fenv.h>
#include <locale.h>

struct st_neutral {
    fenv_t host_environment;
    locale_t host_locale, locale;
};

/* Both affect the calling thread alone. */
void st_neutral_enter(struct st_neutral *neutral);
void st_neutral_leave(struct st_neutral *neutral);

#endif
