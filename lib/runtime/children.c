#include "runtime/children.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "runtime/host_shield.h"
#include "runtime/messages.h"
#include "runtime/state.h"

struct st_family {
    long first; /* its process id */
    atomic_long unreported;
    atomic_bool first_has_ended, told;
};

static void after_fork_in_child(void)
{
    struct st_children *children = &st_runtime.children;
    children->parent = children->self;
    children->self = getpid();
    children->is_counted = children->has_ended = false;
}

void st_children_start(void)
{
    if (st_runtime.children.family)
        return;
    struct st_family *family =
        mmap(NULL, sizeof *family, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (family == MAP_FAILED)
        return;
    family->first = st_runtime.children.self = getpid();
    st_runtime.children.family = family;
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

static void tell(struct st_family *family)
{
    long count = family->unreported;
    if (!count || atomic_exchange(&family->told, true))
        return;
    struct st_call call;
    st_call_enter(&call);
    st_say("%ld forked process%s recorded work and written no last report. Put %%p in an output's "
           "path, as in STEPTRACE_OUTPUT=run-%%p.json, and call steptrace_flush() in a child that "
           "leaves by _exit, as Python's multiprocessing workers do. With %%p and "
           "STEPTRACE_INTERVAL, such a child loses only its last window",
           count, count == 1 ? " has" : "es have");
    st_call_leave(&call, 0);
}

/* Such as a daemon, whose parent has left without a word. */
static bool has_nobody_to_tell(const struct st_children *children)
{
    return children->family->first_has_ended || getppid() != children->parent;
}

void st_children_note_work(void)
{
    struct st_children *children = &st_runtime.children;
    const char *receipt =
        atomic_exchange(&children->has_recorded, true) ? NULL : getenv(ST_RUN_RECEIPT);
    char *event;
    if (receipt && *receipt && asprintf(&event, "%s/" ST_RECEIPT_EVENT, receipt) > 0) {
        mkdir(event, 0700);
        free(event);
    }
    if (!children->parent || st_runtime.reporter == ST_NOBODY_REPORTS ||
        atomic_exchange(&children->is_counted, true))
        return;
    children->family->unreported++;
    if (st_runtime.reporter == ST_PARENT_REPORTS && has_nobody_to_tell(children))
        tell(children->family);
}

void st_children_note_report(void)
{
    if (atomic_exchange(&st_runtime.children.is_counted, false))
        st_runtime.children.family->unreported--;
}

void st_children_at_exit(void)
{
    struct st_children *children = &st_runtime.children;
    if (!children->family)
        return;
    if (children->family->first == getpid()) {
        children->family->first_has_ended = true;
        tell(children->family);
    } else if (children->is_counted && has_nobody_to_tell(children)) {
        tell(children->family);
    }
}
