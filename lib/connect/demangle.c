#include "connect/demangle.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

typedef char *demangler(const char *mangled, char *buffer, size_t *length, int *status);

/* We borrow the host's C++ runtime and load none. Where it came with a plugin, as under Python,
 * its symbols are not global. */
static demangler *find_demangler(void)
{
    static const char *const runtimes[] = {"libstdc++.so.6", "libc++abi.so.1"};
    void *symbol = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    for (size_t i = 0; i < ST_COUNT(runtimes) && !symbol; i++) {
        void *runtime = dlopen(runtimes[i], RTLD_LAZY | RTLD_NOLOAD);
        if (runtime)
            symbol = dlsym(runtime, "__cxa_demangle");
    }
    dlerror(); /* the host must not take our misses for its own */
    return __extension__(demangler *) symbol;
}

/* A class: plain, nested, local, from std, or a lambda. The demangler accepts more, and would turn
 * the label "f" into "float". */
static bool may_be_class(const char *text)
{
    return (*text && strchr("123456789NZ", *text)) || strncmp(text, "St", 2) == 0 ||
           strncmp(text, "Ul", 2) == 0;
}

static char *demangle_class(const char *text, size_t length)
{
    demangler *demangle = may_be_class(text) ? find_demangler() : NULL;
    char *mangled = demangle ? strndup(text, length) : NULL;
    int status;
    char *readable = mangled ? demangle(mangled, NULL, NULL, &status) : NULL;
    free(mangled);
    return readable;
}

char *st_demangle_label(const char *label)
{
    size_t length = strcspn(label, "/");
    char *functor = demangle_class(label, length);
    if (!functor || !label[length])
        return functor;

    const char *mangled_tag = label + length + 1;
    char *tag = demangle_class(mangled_tag, strlen(mangled_tag));
    char *both;
    if (asprintf(&both, "%s/%s", functor, tag ? tag : mangled_tag) < 0)
        both = NULL;
    free(functor);
    free(tag);
    return both;
}
