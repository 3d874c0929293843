#include "runtime/launcher.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/keyword.h"

enum { MOST_ANCESTORS = 16 };

/* Those that usually run inside others come first. */
static const struct launcher {
    const char *rank, *size;
    const char *witness; /* must be set too, where the names alone could be anyone's */
} launchers[] = {
    {"RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"},
    {"RANK", "WORLD_SIZE", "LOCAL_RANK"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", NULL},
    {"PMI_RANK", "PMI_SIZE", NULL},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", NULL},
    {"PALS_RANKID", NULL, NULL},
    {"PMIX_RANK", NULL, NULL},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", NULL},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", NULL},
};

static int whole_number(const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;
    char *end = NULL;
    long number = text ? strtol(text, &end, 10) : -1;
    return text && end != text && !*end && number >= 0 && number <= INT_MAX ? (int)number : -1;
}

static struct st_job_place place_from(const struct launcher *launcher)
{
    struct st_job_place place = {whole_number(launcher->rank), whole_number(launcher->size)};
    const char *pmix_job = getenv("PMIX_NAMESPACE");
    /* A batch script is task 0 of no job step. Slurm's own PMIx says less than Slurm does. */
    bool is_script = strcmp(launcher->rank, "SLURM_PROCID") == 0 && !place.rank && place.size < 0;
    bool is_slurms = strcmp(launcher->rank, "PMIX_RANK") == 0 && pmix_job &&
                     st_starts_with(pmix_job, "slurm.") && getenv("SLURM_PROCID");
    if (is_script || is_slurms || (launcher->witness && !getenv(launcher->witness)))
        place.rank = -1;
    return place;
}

/* For the caller to free, after a null byte, so that each variable has one before it. Or NULL. */
static char *read_process_file(long pid, const char *name, size_t *size)
{
    char chunk[4096];
    snprintf(chunk, sizeof chunk, "/proc/%ld/%s", pid, name);
    int fd = open(chunk, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct st_buffer text = {0};
    st_put_char(&text, '\0');
    for (ssize_t count; (count = read(fd, chunk, sizeof chunk)) > 0;)
        st_put_bytes(&text, chunk, count);
    close(fd);
    return st_buffer_take(&text, size);
}

static long parent_of(long pid)
{
    char *status = read_process_file(pid, "status", NULL);
    const char *line = status ? strstr(status + 1, "\nPPid:") : NULL;
    long parent = line ? strtol(line + strlen("\nPPid:"), NULL, 10) : 0;
    free(status);
    return parent;
}

static bool is_inherited(const char *variable, const char *environment, size_t size)
{
    const char *value = variable ? getenv(variable) : NULL;
    if (!value)
        return true;
    char entry[96] = "";
    snprintf(entry + 1, sizeof entry - 1, "%s=%s", variable, value);
    return memmem(environment, size, entry, strlen(entry + 1) + 2) != NULL;
}

/* Any launcher can run inside any other, whose variables it passes on. The innermost is the one
 * whose variables the nearest ancestor did not start with. Where that is hidden, the order decides.
 */
static const struct launcher *innermost(const struct launcher *const *found, size_t count)
{
    const struct launcher *inner = NULL;
    long pid = getppid();
    for (int depth = 0; !inner && depth < MOST_ANCESTORS; depth++, pid = parent_of(pid)) {
        size_t size;
        char *environment = read_process_file(pid, "environ", &size);
        if (!environment)
            break;
        for (size_t i = 0; !inner && i < count; i++)
            if (!is_inherited(found[i]->rank, environment, size) ||
                !is_inherited(found[i]->size, environment, size))
                inner = found[i];
        free(environment);
    }
    return inner ? inner : found[0];
}

struct st_job_place st_launcher_place(void)
{
    const struct launcher *found[ST_COUNT(launchers)];
    struct st_job_place first = {-1, -1};
    size_t count = 0;
    bool differ = false;
    for (size_t i = 0; i < ST_COUNT(launchers); i++) {
        struct st_job_place place = place_from(&launchers[i]);
        if (place.rank < 0)
            continue;
        if (!count)
            first = place;
        differ |= place.rank != first.rank || (place.size >= 0 && place.size != first.size);
        found[count++] = &launchers[i];
    }
    return differ ? place_from(innermost(found, count)) : first;
}

bool st_launcher_has_spawned_us(void)
{
    return getenv("OMPI_PARENT_PORT") || whole_number("PMI_SPAWNED") > 0;
}
