/* The help for the command-line options, made from the table of settings. */
#include <pthread.h>
#include <steptrace.h>

#include "runtime/settings.h"

static char help[4096];

static void write_help(void)
{
    size_t used = snprintf(help, sizeof help,
                           "Timing options (or STEPTRACE_KEY=VALUE in the environment):\n");
    for (size_t i = 0; i < ST_SETTINGS; i++) {
        const struct st_setting *setting = &st_setting_table[i];
        used += snprintf(help + used, sizeof help - used,
                         "  --steptrace-%s=VALUE%*s%s (default: %s)\n      %s\n", setting->key,
                         (int)(10 - strlen(setting->key)), "", setting->meaning,
                         setting->default_text, setting->allowed);
    }
    used += snprintf(help + used, sizeof help - used, "Formats:");
    for (size_t i = 0; i < st_format_count; i++)
        used += snprintf(help + used, sizeof help - used, "%s%s", i == 8 ? "\n         " : " ",
                         st_formats[i].name);
    snprintf(help + used, sizeof help - used, "\n");
}

const char *steptrace_help(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, write_help);
    return help;
}
