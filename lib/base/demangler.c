#include "base/demangler.h"

#include <dlfcn.h>

#include "base/array.h"

/* Where the runtime came with a plugin, as under Python, its symbols are not global. */
st_demangler *st_find_demangler(void)
{
    static const char *const runtimes[] = {"libstdc++.so.6", "libc++abi.so.1"};
    void *symbol = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    for (size_t i = 0; i < ST_COUNT(runtimes) && !symbol; i++) {
        void *runtime = dlopen(runtimes[i], RTLD_LAZY | RTLD_NOLOAD);
        if (runtime)
            symbol = dlsym(runtime, "__cxa_demangle");
    }
    dlerror(); /* the host must not take our misses for its own */
    return __extension__(st_demangler *) symbol;
}
