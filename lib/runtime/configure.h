/* Putting settings into effect. The caller holds st_runtime.control. */
#ifndef ST_RUNTIME_CONFIGURE_H
#define ST_RUNTIME_CONFIGURE_H

/* Applies the defaults and then the environment. */
void st_configure_start(void);

/* While stopped: makes everything follow st_runtime.settings. */
void st_configure_apply(void);

#endif
