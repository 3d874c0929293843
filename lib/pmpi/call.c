#include "pmpi/call.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/environment.h"
#include "connect/calls.h"
#include "pmpi/symbols.h"
#include "record/record.h"
#include "runtime/core_check.h"

static bool is_recording;
static __typeof__(steptrace_private_connect_call) *tell_connector; /* under `steptrace run` */

/* One MPI call may make others: MPICH's Fortran calls its C, and MPI-IO communicates. */
static _Thread_local bool in_call __attribute__((tls_model("initial-exec")));

static bool has_our_mpi(void)
{
    void *programs = st_pmpi_next("PMPI_Init");
    char ours[] = ST_MPI_SONAMES, *rest = ours;
    for (const char *soname; programs && (soname = strsep(&rest, " "));)
        if (*soname && st_pmpi_symbol_in(soname, "PMPI_Init") == programs)
            return st_pmpi_bytes_start();

    char message[600];
    snprintf(message, sizeof message,
             "MPI calls are not recorded, because the program has another MPI (%.300s) than "
             "steptrace was built with (" ST_MPI_SONAMES "); configure steptrace with the "
             "program's MPICC",
             programs ? st_pmpi_file_of(programs) : "one without PMPI_Init");
    steptrace_private_warn(message);
    return false;
}

static void start(void)
{
    int host_errno = errno;
    if (getenv(ST_RUN_RECEIPT) || getenv(ST_RUN_ITERATION))
        *(void **)&tell_connector =
            st_pmpi_sibling(ST_CONNECTOR_FILE, "steptrace_private_connect_call");
    is_recording = st_check_core("libsteptrace-pmpi") == 0 && has_our_mpi();
    if (tell_connector && !is_recording)
        tell_connector(NULL, NULL);
    errno = host_errno;
}

__attribute__((noinline)) static void prepare(struct st_pmpi_entry *entry)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void *next = st_pmpi_next(entry->symbol);
    if (!next) { /* as the loader would have, without us */
        fprintf(stderr,
                "steptrace: the program calls %s, which none of its libraries has: "
                "libsteptrace-pmpi needs MPI's shared libraries, linked after it\n",
                entry->symbol);
        _Exit(127);
    }
    pthread_once(&once, start);
    if (is_recording && entry->step)
        steptrace_declare_wait(entry->step);
    entry->next = next;
}

#define TYPE(index) st_word
#define WORD(index) words[index]
#define CASE(count) \
    case count:     \
        return ((int (*)(ST_WORDS_##count(TYPE)))next)(ST_WORDS_##count(WORD));

static inline int pass_on(const struct st_pmpi_entry *entry, const st_word *words)
{
    void (*next)(void) = __extension__(void (*)(void)) entry->next;
    /* clang-format off */
    switch (entry->word_count) {
    CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7)
    CASE(8) CASE(9) CASE(10) CASE(11) CASE(12) CASE(13) CASE(14)
    default:
        return ((int (*)(void))next)();
    }
    /* clang-format on */
}

/* Inline, as the macros append, which saves two calls and finding the buffer again. */
static inline void add_bytes(uint64_t bytes)
{
    struct steptrace_buffer_v1 *buffer = steptrace_thread_v1;
    st_record *record = buffer->cursor;
    if (record < STEPTRACE_LOAD_(buffer->limit)) {
        *record = (st_record){bytes, ST_OP_BYTES};
        STEPTRACE_PUBLISH_(buffer, record + 1);
    } else {
        steptrace_bytes(bytes);
    }
}

/* A cleanup, because an error handler may throw. */
static inline void end_step(struct st_pmpi_entry **entry)
{
    steptrace_event_(1, STEPTRACE_OP_END_V1, &(*entry)->end_site, (*entry)->step);
    in_call = false;
}

int st_pmpi_call(struct st_pmpi_entry *entry, st_word *words)
{
    if (!entry->next)
        prepare(entry);
    if (in_call || !is_recording || !STEPTRACE_ON_(0))
        return pass_on(entry, words);

    /* In mpi_f08 it is optional. */
    int unseen_error = 0;
    if (entry->error_at && !words[entry->error_at])
        words[entry->error_at] = &unseen_error;

    in_call = true;
    if (tell_connector)
        tell_connector(entry->step, &entry->range_name);
    struct st_pmpi_entry *open __attribute__((cleanup(end_step))) = entry;
    steptrace_event_(1, STEPTRACE_OP_BEGIN_V1, &open->begin_site, open->step);
    int result = pass_on(entry, words);
    bool failed = entry->error_at ? *(const int *)words[entry->error_at] : result;
    uint64_t bytes = failed ? 0 : entry->bytes((struct st_pmpi_arguments){words, entry->error_at});
    if (bytes && STEPTRACE_ON_(1)) /* or they would go to the iteration */
        add_bytes(bytes);
    return result;
}

static void report(void)
{
    int (*report_world)(void);
    *(void **)&report_world = st_pmpi_sibling(ST_MPI_FILE, "steptrace_private_mpi_report_world");
    if (report_world && report_world() != 0) {
        char message[1024];
        snprintf(message, sizeof message, "%s", steptrace_error());
        steptrace_private_warn(message);
    }
}

int st_pmpi_finalize(struct st_pmpi_entry *entry, st_word *words)
{
    if (!entry->next)
        prepare(entry);
    bool was_in_call = in_call;
    in_call = true;
    if (!was_in_call && is_recording && steptrace_private_reports_at_finalize())
        report();
    int result = pass_on(entry, words);
    in_call = was_in_call;
    return result;
}

/* Nothing else would notice: none of our entries is ever called. */
__attribute__((constructor)) static void check_order(void)
{
    const char *first = st_pmpi_file_of(dlsym(RTLD_DEFAULT, "MPI_Win_flush_local_all"));
    if (*first && strcmp(first, st_pmpi_file_of(dlsym(RTLD_DEFAULT, "PMPI_Init"))) == 0) {
        char message[600];
        snprintf(message, sizeof message,
                 "MPI calls are not recorded, because %.300s comes before libsteptrace-pmpi: link "
                 "them the other way round, or use steptrace run --mpi",
                 first);
        steptrace_private_warn(message);
    }
    dlerror();
}
