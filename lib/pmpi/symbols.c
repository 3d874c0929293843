#include "pmpi/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "runtime/private.h"

static const char own_address;

const char *st_pmpi_file_of(const void *address)
{
    Dl_info found;
    return address && dladdr(address, &found) && found.dli_fname ? found.dli_fname : "";
}

void *st_pmpi_symbol_in(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = handle ? dlsym(handle, name) : NULL;
    if (handle && !symbol) /* otherwise it must stay loaded */
        dlclose(handle);
    return symbol;
}

struct listing {
    int to_skip;
    char path[PATH_MAX];
};

/* The loader holds a lock here, so the library is opened afterwards. */
static int copy_path(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct listing *listing = argument;
    if (listing->to_skip--)
        return 0;
    snprintf(listing->path, sizeof listing->path, "%s", object->dlpi_name);
    return 1;
}

/* An MPI that came with a plug-in, as Python's does, is in no scope that we share. */
static void *find(void *scope, const char *name)
{
    int host_errno = errno;
    void *symbol = dlsym(scope, name);
    struct listing listing;
    for (int i = 1; !symbol && (listing.to_skip = i, dl_iterate_phdr(copy_path, &listing)); i++) {
        symbol = st_pmpi_symbol_in(listing.path, name);
        if (strcmp(st_pmpi_file_of(symbol), st_pmpi_file_of(&own_address)) == 0)
            symbol = NULL;
    }
    dlerror(); /* our misses are not the program's */
    errno = host_errno;
    return symbol;
}

void *st_pmpi_next(const char *name)
{
    return find(RTLD_NEXT, name);
}

void *st_pmpi_variable(const char *name)
{
    return find(RTLD_DEFAULT, name);
}

void *st_pmpi_sibling(const char *file, const char *name)
{
    char text[PATH_MAX];
    const char *own = st_pmpi_file_of(&own_address), *slash = strrchr(own, '/');
    snprintf(text, sizeof text, "%.*s%s", slash ? (int)(slash + 1 - own) : 0, own, file);
    void *library = dlopen(text, RTLD_NOW), *symbol = library ? dlsym(library, name) : NULL;
    if (!symbol) {
        snprintf(text, sizeof text, "libsteptrace-pmpi cannot use %s: %s", file, dlerror());
        steptrace_private_warn(text);
    }
    return symbol;
}
