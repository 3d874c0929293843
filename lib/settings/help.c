/* The help for the command-line options, made from the table of settings. */
#include <pthread.h>
#include <steptrace.h>
#include <string.h>

#include "base/array.h"
#include "settings/settings.h"

static char help[4096];

static void write_help(void)
{
    size_t widest = 0;
    for (size_t i = 0; i < ST_SETTINGS; i++)
        widest = ST_MAX(widest, strlen(st_setting_table[i].key));
    st_append_text(help, sizeof help,
                   "Timing options (or STEPTRACE_KEY=VALUE in the environment):\n");
    for (size_t i = 0; i < ST_SETTINGS; i++) {
        const struct st_setting *setting = &st_setting_table[i];
        st_append_text(help, sizeof help, "  --steptrace-%s=VALUE%*s%s (default: %s)\n      %s\n",
                       setting->key, (int)(widest + 2 - strlen(setting->key)), "", setting->meaning,
                       setting->default_text, setting->allowed);
    }
    st_format_help(help, sizeof help);
}

const char *steptrace_help(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, write_help);
    return help;
}
