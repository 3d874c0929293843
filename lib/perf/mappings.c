#include "perf/mappings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"

/* /proc/self is the main thread's, and empty once that has exited. */
#define OWN "/proc/thread-self/"

bool st_mappings_add(struct st_mappings *mappings, struct st_mapping mapping)
{
    if (mapping.file == ST_NONE ||
        !ST_RESERVE(mappings->items, mappings->capacity, mappings->count + 1))
        return false;
    mappings->items[mappings->count++] = mapping;
    return true;
}

/* "start-end r-xp offset device inode path" */
static bool add_line(struct st_mappings *mappings, struct st_symbols *symbols, char *line,
                     const char *program)
{
    struct st_mapping mapping = {.start = strtoull(line, &line, 16)};
    mapping.size = strtoull(line + 1, &line, 16) - mapping.start;
    if (strlen(line) < strlen(" r-xp ") || line[3] != 'x')
        return true;
    mapping.offset = strtoull(line + strlen(" r-xp "), &line, 16);
    line[strcspn(line, "\n")] = '\0';
    const char *path = line + strcspn(line, "/[");
    /* A file that was built again is listed as "PATH (deleted)", so its successor is never read. */
    mapping.file = st_symbols_file(symbols, path, strcmp(path, program) ? path : OWN "exe");
    return st_mappings_add(mappings, mapping);
}

bool st_mappings_add_own(struct st_mappings *mappings, struct st_symbols *symbols)
{
    FILE *maps = fopen(OWN "maps", "re");
    if (!maps)
        return true;
    char *program = calloc(PATH_MAX, 1), *line = NULL;
    bool ok = program;
    if (ok && readlink(OWN "exe", program, PATH_MAX - 1) < 0)
        *program = '?';
    for (size_t size = 0; ok && getline(&line, &size, maps) > 0;)
        ok = add_line(mappings, symbols, line, program);
    free(line);
    free(program);
    fclose(maps);
    return ok;
}

uint32_t st_mappings_find(const struct st_mappings *mappings, uint64_t *address)
{
    for (size_t i = mappings->count; i-- > 0;) {
        const struct st_mapping *mapping = &mappings->items[i];
        if (*address - mapping->start < mapping->size) {
            *address += mapping->offset - mapping->start;
            return mapping->file;
        }
    }
    return ST_NONE;
}
