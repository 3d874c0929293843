#include "sampling.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/array.h"
#include "base/system_clock.h"
#include "perf/mappings.h"
#include "perf/ring.h"

enum { RING_BYTES = 128 << 10 };

struct process {
    uint32_t pid;
    uint32_t more_threads; /* than one; the main thread may be the first to exit */
    struct st_mappings mappings;
};

/* The kernel lets children inherit an event with a ring only if it keeps to one CPU. */
struct cpu {
    int fd;
    st_ring *ring;
    uint64_t read; /* in this poll */
};

struct st_outside {
    struct cpu *cpus;
    size_t cpu_count;
    struct process *processes;
    size_t process_count, process_capacity;
    struct pending {
        const st_ring *ring;
        uint64_t at, ns;
    } * pending;
    size_t pending_capacity;
    struct st_hits hits; /* by file and offset */
    struct st_symbols symbols;
    uint64_t start_ns;
    bool lacked_memory;
};

/* What follows a record's header. A mapping's path comes after it. */
union body {
    struct {
        uint64_t address;
        uint32_t pid, tid;
    } sample;
    struct {
        uint32_t pid, parent;
    } task;
    struct {
        uint32_t pid, tid;
        uint64_t start, size, offset;
    } mapping;
    struct {
        uint64_t id, count;
    } lost;
};

static bool open_rings(struct st_outside *outside)
{
    struct perf_event_attr attributes = st_perf_sampling();
    attributes.sample_type |= PERF_SAMPLE_TID;
    attributes.disabled = attributes.enable_on_exec = attributes.inherit = 1;
    attributes.mmap = attributes.task = 1;
    int count = (int)sysconf(_SC_NPROCESSORS_CONF);
    if (!(outside->cpus = calloc(count, sizeof *outside->cpus)))
        return false;
    for (int number = 0; number < count; number++) {
        int fd = st_perf_open(attributes, number);
        if (fd < 0 && errno == ENODEV) /* it is offline */
            continue;
        if (fd < 0)
            return false;
        struct cpu *cpu = &outside->cpus[outside->cpu_count++];
        *cpu = (struct cpu){fd, st_ring_map(fd, RING_BYTES), 0};
        if (!cpu->ring)
            return false;
    }
    return true;
}

struct st_outside *st_outside_start(void)
{
    struct st_outside *outside = calloc(1, sizeof *outside);
    if (outside && (outside->symbols.profile = st_profile_new()) && open_rings(outside)) {
        outside->start_ns = st_system_ns(ST_STEADY_CLOCK);
        return outside;
    }
    int code = errno;
    st_outside_free(outside);
    errno = code;
    return NULL;
}

/* Finds or adds. NULL without memory. */
static struct process *process_of(struct st_outside *outside, uint32_t pid)
{
    for (size_t i = 0; i < outside->process_count; i++)
        if (outside->processes[i].pid == pid)
            return &outside->processes[i];
    if (!ST_RESERVE(outside->processes, outside->process_capacity, outside->process_count + 1))
        return NULL;
    outside->processes[outside->process_count] = (struct process){.pid = pid};
    return &outside->processes[outside->process_count++];
}

static bool fork_process(struct st_outside *outside, uint32_t pid, uint32_t parent)
{
    const struct process *from = process_of(outside, parent);
    struct st_mappings inherited = from ? from->mappings : (struct st_mappings){0};
    struct process *child = process_of(outside, pid);
    for (size_t i = 0; child && i < inherited.count; i++)
        if (!st_mappings_add(&child->mappings, inherited.items[i]))
            return false;
    return child;
}

static void end_process(struct st_outside *outside, struct process *process)
{
    free(process->mappings.items);
    *process = outside->processes[--outside->process_count];
}

static bool take(struct st_outside *outside, const struct pending *pending)
{
    struct {
        struct perf_event_header header;
        union body body;
        char path[PATH_MAX];
    } record;
    st_ring_copy(pending->ring, pending->at, &record.header, sizeof record.header);
    st_ring_copy(pending->ring, pending->at, &record, ST_MIN(record.header.size, sizeof record));
    union body *body = &record.body;
    struct st_sampling *sampling = &outside->symbols.profile->run.sampling;
    struct process *process;
    switch (record.header.type) {
    case PERF_RECORD_SAMPLE:
        sampling->taken++;
        if (!(process = process_of(outside, body->sample.pid)))
            return false;
        uint32_t file = st_mappings_find(&process->mappings, &body->sample.address);
        return st_hits_add(&outside->hits,
                           (struct st_hit){file, body->sample.address, ST_SAMPLE_PERIOD_NS});
    case PERF_RECORD_MMAP:
        process = process_of(outside, body->mapping.pid);
        return process &&
               st_mappings_add(&process->mappings,
                               (struct st_mapping){
                                   body->mapping.start, body->mapping.size, body->mapping.offset,
                                   st_symbols_file(&outside->symbols, record.path, record.path)});
    case PERF_RECORD_FORK:
        if (body->task.pid != body->task.parent)
            return fork_process(outside, body->task.pid, body->task.parent);
        if ((process = process_of(outside, body->task.pid)))
            process->more_threads++;
        return process;
    case PERF_RECORD_EXIT:
        process = process_of(outside, body->task.pid);
        /* A lost record may have been a thread's start. */
        if (process && !sampling->lost && !process->more_threads--)
            end_process(outside, process);
        return true;
    default:
        sampling->lost += record.header.type == PERF_RECORD_LOST ? body->lost.count : 0;
        return true;
    }
}

static int by_time(const void *left, const void *right)
{
    const struct pending *a = left, *b = right;
    return ST_COMPARE(a->ns, b->ns);
}

/* A mapping and the samples in it may lie in different rings. */
void st_outside_poll(struct st_outside *outside)
{
    uint64_t until_ns = st_system_ns(ST_STEADY_CLOCK);
    size_t count = 0;
    for (struct cpu *cpu = outside->cpus; cpu < outside->cpus + outside->cpu_count; cpu++) {
        for (cpu->read = 0; cpu->read < st_ring_backlog(cpu->ring);) {
            struct st_ring_record record = st_ring_record(cpu->ring, cpu->read);
            if (record.ns > until_ns ||
                !ST_RESERVE(outside->pending, outside->pending_capacity, count + 1))
                break;
            outside->pending[count++] = (struct pending){cpu->ring, cpu->read, record.ns};
            cpu->read += record.header.size;
        }
    }
    if (count)
        qsort(outside->pending, count, sizeof *outside->pending, by_time);
    for (size_t i = 0; i < count; i++)
        outside->lacked_memory |= !take(outside, &outside->pending[i]);
    for (size_t i = 0; i < outside->cpu_count; i++)
        st_ring_release(outside->cpus[i].ring, outside->cpus[i].read);
}

static bool set_time(struct st_row *row, uint64_t ns)
{
    row->figures.self_ns = ns;
    return st_distribution_add(&row->figures.call, ns) &&
           st_distribution_add(&row->figures.iteration, ns);
}

static uint64_t children_cpu_ns(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * UINT64_C(1000000000) +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * UINT64_C(1000);
}

/* The program's threads are one worker's row beneath the elapsed time. */
const struct steptrace_profile *st_outside_finish(struct st_outside *outside, const char *program)
{
    struct steptrace_profile *profile = outside->symbols.profile;
    struct st_run *run = &profile->run;
    run->elapsed_ns = st_system_ns(ST_STEADY_CLOCK) - outside->start_ns;
    run->complete = true;
    run->program = st_profile_string(profile, basename(program));
    st_outside_poll(outside);
    dlopen("libstdc++.so.6", RTLD_LAZY);
    outside->symbols.demangle = st_find_demangler();

    const char *name = st_profile_string(profile, ST_IMPLICIT_LOOP_NAME);
    const char *step = st_profile_string(profile, "CPU time of all threads");
    struct st_loop *loop = name && step ? st_profile_loop(profile, name, true) : NULL;
    uint32_t row = loop ? st_loop_row(loop, 0, ST_KIND_STEP, step) : ST_NONE;
    uint64_t cpu_ns = ST_MAX(children_cpu_ns(), run->sampling.taken * ST_SAMPLE_PERIOD_NS);
    if (row == ST_NONE || outside->lacked_memory || !set_time(loop->rows, run->elapsed_ns) ||
        !set_time(&loop->rows[row], cpu_ns))
        return NULL;
    loop->rows[row].figures.worker_ns = cpu_ns;
    loop->ended = 1;
    for (size_t i = 0; i < outside->hits.count; i++) {
        struct st_hit *hit = &outside->hits.items[i];
        if (!(hit->address = (uintptr_t)st_symbols_name(&outside->symbols, hit->row, hit->address)))
            return NULL;
        hit->row = row;
    }
    st_hits_compact(&outside->hits, SIZE_MAX);
    return st_loop_add_functions(loop, &outside->hits) && st_loop_order(loop) ? profile : NULL;
}

void st_outside_free(struct st_outside *outside)
{
    if (!outside)
        return;
    for (size_t i = 0; i < outside->cpu_count; i++) {
        st_ring_unmap(outside->cpus[i].ring);
        close(outside->cpus[i].fd);
    }
    for (size_t i = 0; i < outside->process_count; i++)
        free(outside->processes[i].mappings.items);
    st_symbols_free(&outside->symbols);
    st_profile_free(outside->symbols.profile);
    st_hits_free(&outside->hits);
    free(outside->processes);
    free(outside->pending);
    free(outside->cpus);
    free(outside);
}
