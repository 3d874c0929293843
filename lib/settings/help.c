/* The help for the command-line options, made from the table of settings. */
#include <pthread.h>
#include <steptrace.h>

#include "settings/settings.h"

static char help[4096];

static void write_help(void)
{
    st_append_text(help, sizeof help,
                   "Timing options (or STEPTRACE_KEY=VALUE in the environment):\n");
    for (size_t i = 0; i < ST_SETTINGS; i++) {
        const struct st_setting *setting = &st_setting_table[i];
        st_append_text(help, sizeof help, "  --steptrace-%s=VALUE%*s%s (default: %s)\n      %s\n",
                       setting->key, ST_MAX(10 - (int)strlen(setting->key), 1), "",
                       setting->meaning, setting->default_text, setting->allowed);
    }
    st_format_help(help, sizeof help);
}

const char *steptrace_help(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, write_help);
    return help;
}
