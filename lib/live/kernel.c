#include "live/kernel.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/own_descriptor.h"

struct st_kernel st_kernel_identify(void)
{
    struct st_kernel kernel = {0};
    struct stat status;
    st_read_small_file("/proc/sys/kernel/random/boot_id", kernel.boot, sizeof kernel.boot);
    gethostname(kernel.host, sizeof kernel.host - 1);
    if (stat("/proc/self/ns/pid", &status) == 0)
        kernel.pid_namespace = status.st_ino;
    return kernel;
}

struct st_kernel_process st_kernel_process(uint64_t pid)
{
    enum { FIELDS_FROM_STATE_TO_START = 19 };
    char path[48] = "/proc/self/stat", text[1024];
    if (pid)
        snprintf(path, sizeof path, "/proc/%" PRIu64 "/stat", pid);
    st_read_small_file(path, text, sizeof text);
    /* The program's name may hold anything. */
    const char *name_end = strrchr(text, ')'), *space = name_end ? strchr(name_end, ' ') : NULL;
    const char *state = space;
    for (int i = 0; space && i < FIELDS_FROM_STATE_TO_START; i++)
        space = strchr(space + 1, ' ');
    return space ? (struct st_kernel_process){strtoull(space, NULL, 10), state[1]}
                 : (struct st_kernel_process){0};
}

bool st_kernel_may_map(uint64_t pid, const char *name)
{
    char path[48], *line = NULL;
    snprintf(path, sizeof path, "/proc/%" PRIu64 "/maps", pid);
    FILE *maps = fopen(path, "re");
    if (!maps)
        return true;
    bool found = false;
    for (size_t size = 0; !found && getline(&line, &size, maps) > 0;)
        found = strstr(line, name) != NULL;
    free(line);
    fclose(maps);
    return found;
}
