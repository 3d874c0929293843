/* Runs an engine three times, and prints how often that found steptrace active.
 * usage: host                 with the engine linked
 *        host LIBRARY...      with PLUGINS; each is loaded in turn, and an engine runs at once */
#include <dlfcn.h>
#include <steptrace.h>

int engine_advance(int bodies);

int main(int argc, char **argv)
{
#ifdef PLUGINS
    int (*advance)(int) = NULL;
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        if (!library)
            return puts(dlerror()), 1;
        if (!advance && (*(void **)&advance = dlsym(library, "engine_advance")) && i + 1 < argc)
            advance(0);
    }
    if (!advance)
        return 1;
#else
    int (*advance)(int) = engine_advance;
    (void)argc, (void)argv;
#endif
    int active = 0;
    for (int i = 0; i < 3; i++) {
        STEPTRACE_ITERATION_SCOPE("frame");
        active += advance(7);
    }
    printf("%d\n", active);
    return 0;
}
