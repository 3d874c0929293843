#include "receipt.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/environment.h"

char *st_receipt_open(void)
{
    const char *folder = getenv("TMPDIR");
    char *path;
    if (asprintf(&path, "%s/steptrace-XXXXXX", folder && *folder == '/' ? folder : "/tmp") < 0)
        return NULL;
    if (mkdtemp(path)) {
        if (setenv(ST_RUN_RECEIPT, path, 1) == 0)
            return path;
        rmdir(path);
    }
    free(path);
    return NULL;
}

bool st_receipt_has_event(const char *path)
{
    char event[PATH_MAX];
    return path && snprintf(event, sizeof event, "%s/" ST_RECEIPT_EVENT, path) > 0 &&
           access(event, F_OK) == 0;
}

struct st_receipt st_receipt_close(char *path)
{
    struct st_receipt receipt = {0};
    DIR *folder = path ? opendir(path) : NULL;
    if (folder) {
        receipt.no_event_arrived = true;
        for (const struct dirent *entry; (entry = readdir(folder));) {
            if (unlinkat(dirfd(folder), entry->d_name, AT_REMOVEDIR) != 0)
                continue; /* "." and ".." */
            receipt.no_event_arrived = false;
            receipt.unfinished_processes += strcmp(entry->d_name, ST_RECEIPT_EVENT) != 0;
        }
        closedir(folder);
        rmdir(path);
    }
    free(path);
    return receipt;
}
