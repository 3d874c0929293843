#include "base/neutral.h"

void st_neutral_enter(struct st_neutral *neutral)
{
    fegetenv(&neutral->host_environment);
    fesetenv(FE_DFL_ENV);
    /* The C locale is static, so this allocates nothing. */
    neutral->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    neutral->host_locale = uselocale(neutral->locale);
}

void st_neutral_leave(struct st_neutral *neutral)
{
    uselocale(neutral->host_locale);
    if (neutral->locale)
        freelocale(neutral->locale);
    fesetenv(&neutral->host_environment);
}
