#include "preload.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/environment.h"
#include "commands.h"

/* To a list with colons. */
static bool append(const char *variable, const char *item)
{
    const char *old = getenv(variable);
    char *list;
    if (asprintf(&list, "%s%s%s", old ? old : "", old && *old ? ":" : "", item) < 0)
        return false;
    bool done = setenv(variable, list, 1) == 0;
    free(list);
    return done;
}

bool st_preload_pmpi(const struct st_connector *connector)
{
    char path[PATH_MAX];
    int folder = (int)(strrchr(connector->path, '/') - connector->path);
    snprintf(path, sizeof path, "%.*s/" ST_PMPI_FILE, folder, connector->path);
    if (access(path, R_OK) != 0)
        return !st_complain("--mpi needs %s: configure steptrace with --with-mpi", path);
    if (strpbrk(path, " :"))
        return !st_complain("--mpi cannot preload \"%s\", since the loader splits a path at spaces "
                            "and colons: link steptrace-pmpi, or install steptrace elsewhere",
                            path);
    const char *report = getenv("STEPTRACE_MPI_REPORT");
    /* GCC's AddressSanitizer would end a program in which any library comes before it. */
    if (append("LD_PRELOAD", path) && append("ASAN_OPTIONS", "verify_asan_link_order=0") &&
        setenv("STEPTRACE_MPI_REPORT", "finalize", !report || !*report) == 0)
        return true;
    return !st_complain("out of memory");
}
