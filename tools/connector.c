#include "connector.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/keyword.h"
#include "commands.h"
#include "json/write.h"

/* The real path of the connector in `base`/`folder`, or NULL. */
static char *look_in(const char *base, const char *folder)
{
    char *path;
    if (asprintf(&path, "%s/%s/" ST_CONNECTOR_FILE, base, folder) < 0)
        return NULL;
    char *real = realpath(path, NULL);
    free(path);
    return real;
}

/* Where a link leads to bindir, the way from it to libdir is not the configured one. */
static bool is_bindir(const char *folder)
{
    char *bindir = realpath(ST_BINDIR, NULL);
    bool same = bindir && strcmp(bindir, folder) == 0;
    free(bindir);
    return same;
}

static char *find(void)
{
    char *command = realpath("/proc/self/exe", NULL);
    if (!command) {
        st_complain("cannot tell where this command is installed: %s", strerror(errno));
        return NULL;
    }
    const char *home = dirname(command);
    char *path = look_in(home, "../lib/.libs"); /* in a build tree */
    if (!path)
        path = is_bindir(home) ? look_in("", ST_LIBDIR) : look_in(home, ST_LIBDIR_FROM_BINDIR);
    if (!path)
        st_complain("cannot find %s/" ST_LIBDIR_FROM_BINDIR "/" ST_CONNECTOR_FILE
                    "; install steptrace again",
                    home);
    free(command);
    return path;
}

/* A copy of the environment, for the caller to free, without what is meant for the program. */
static char **without_settings(void)
{
    size_t count = 0, kept = 0;
    while (environ[count])
        count++;
    char **copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        if (!st_starts_with(environ[i], "STEPTRACE_"))
            copy[kept++] = environ[i];
    return copy;
}

static bool open_library(struct st_connector *connector)
{
    void *library = dlopen(connector->path, RTLD_NOW);
    if (library) {
        *(void **)&connector->configure = dlsym(library, "steptrace_configure");
        *(void **)&connector->warn = dlsym(library, "steptrace_private_warn");
        *(void **)&connector->write = dlsym(library, "steptrace_private_write_text");
    }
    if (connector->configure && connector->warn && connector->write)
        return connector->configure("output", "none") == 0;
    st_complain("cannot load %s: %s", connector->path, dlerror());
    return false;
}

bool st_connector_load(struct st_connector *connector)
{
    *connector = (struct st_connector){.path = find()};
    if (!connector->path)
        return false;
    char **programs = environ, **ours = without_settings();
    if (!ours) {
        st_complain("out of memory");
        return false;
    }
    environ = ours;
    bool loaded = open_library(connector);
    environ = programs;
    free(ours);
    return loaded;
}

bool st_connector_accepts_output(const struct st_connector *connector, const char *output)
{
    bool accepted = connector->configure("output", output) == 0;
    connector->configure("output", "none"); /* the command must not report on itself */
    return accepted;
}

bool st_connector_report(const struct st_connector *connector,
                         const struct steptrace_profile *profile)
{
    struct st_buffer text = {0};
    if (profile)
        st_json_profile(&(struct st_json){.out = &text}, profile, true);
    size_t size;
    char *json = st_buffer_take(&text, &size);
    const char *output = getenv("STEPTRACE_OUTPUT");
    connector->configure("output", output && *output ? output : "table");
    bool written = profile && json ? connector->write(json, size) == 0
                                   : !st_complain("no memory to report the samples");
    connector->configure("output", "none");
    free(json);
    return written;
}
