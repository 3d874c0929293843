/* usage: loader THREADS
 * Each thread loads, uses and unloads the plugin ten times, and ends after the last unloading.
 * This program is not linked to steptrace. */
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_THREADS = 8 };

static char plugin_path[PATH_MAX];
static pthread_barrier_t all_unloaded;

/* The dynamic loader has such a lock too, but ThreadSanitizer cannot see it. */
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static void *use_plugin(void *unused)
{
    for (int i = 0; i < 10; i++) {
        pthread_mutex_lock(&loading);
        void *plugin = dlopen(plugin_path, RTLD_NOW | RTLD_LOCAL);
        void (*const *step)(void) = plugin ? dlsym(plugin, "plugin_step") : NULL;
        pthread_mutex_unlock(&loading);
        if (!step) {
            fprintf(stderr, "%s\n", dlerror());
            exit(1);
        }
        (*step)();
        pthread_mutex_lock(&loading);
        dlclose(plugin);
        pthread_mutex_unlock(&loading);
    }
    pthread_barrier_wait(&all_unloaded);
    return unused;
}

int main(int argc, char **argv)
{
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MAX_THREADS)
        return 2;
    snprintf(plugin_path, sizeof plugin_path, "%s/.libs/plugin.so", dirname(argv[0]));

    pthread_t threads[MAX_THREADS];
    pthread_barrier_init(&all_unloaded, NULL, count);
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, use_plugin, NULL) != 0)
            return 1;
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    puts(dlopen(plugin_path, RTLD_NOW | RTLD_NOLOAD) ? "still loaded" : "unloaded");
    return 0;
}
