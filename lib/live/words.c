#include "live/words.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/hash.h"
#include "text/number.h"
#include "text/text.h"

enum { NAME_WIDTH = 60, MOST_RANGES = 24, GROUPS_WITH_RECORDS = 3 };

static struct st_label name_text(const struct st_process *process, uint32_t name)
{
    return st_name_text(st_process_name(process, name).text, NAME_WIDTH);
}

static struct st_number time_text(double ns)
{
    return st_duration_text(ns, ns < 600e9 ? ST_UNIT_AUTO : ST_UNIT_HMS);
}

static const char *state_word(const struct st_process *process)
{
    return process->is_unchecked ? "on other machines"
           : process->is_stopped ? "stopped"
                                 : st_process_state_names[process->state];
}

void st_write_job_title(struct st_buffer *out, const struct st_job *job)
{
    static const char *const words[] = {"running", "stopped", "on other machines", "exited",
                                        "died"};
    size_t ranks = 0;
    for (size_t i = 0; i < job->count; i++)
        ranks += job->processes[i].rank >= 0 && st_job_counts(job, &job->processes[i]);
    st_putf(out, "%s, %zu %s%s:", st_name_text(job->processes->identity.program, NAME_WIDTH).text,
            job->count, ranks == job->count ? "rank" : "process",
            job->count == 1       ? ""
            : ranks == job->count ? "s"
                                  : "es");
    const char *comma = "";
    for (size_t word = 0; word < ST_COUNT(words); word++) {
        size_t count = 0;
        for (size_t i = 0; i < job->count; i++)
            count += strcmp(state_word(&job->processes[i]), words[word]) == 0;
        if (count)
            st_putf(out, "%s %zu %s", comma, count, words[word]);
        comma = count ? "," : comma;
    }
}

/* Writes rising numbers as "0-1, 3-63". All zeros, but for `out`, is ready. */
struct ranges {
    struct st_buffer *out;
    uint64_t first, end;
    size_t written;
};

static void end_ranges(struct ranges *ranges)
{
    if (ranges->first == ranges->end || ranges->written++ > MOST_RANGES)
        return;
    st_put(ranges->out, ranges->written > 1 ? ", " : "");
    if (ranges->written > MOST_RANGES)
        st_put(ranges->out, "...");
    else if (ranges->first + 1 == ranges->end)
        st_putf(ranges->out, "%" PRIu64, ranges->first);
    else
        st_putf(ranges->out, "%" PRIu64 "-%" PRIu64, ranges->first, ranges->end - 1);
}

static void add_range(struct ranges *ranges, uint64_t first, uint64_t end)
{
    if (first >= end)
        return;
    if (first > ranges->end || first < ranges->first) {
        end_ranges(ranges);
        ranges->first = first;
    }
    ranges->end = end;
}

static void note_missing_ranks(struct st_buffer *out, const struct st_job *job)
{
    uint64_t size = 0, found = 0, next = 0;
    for (const struct st_process *process = job->processes; process < job->processes + job->count;
         process++) {
        size = ST_MAX(size, ST_MAX(process->world_size, (uint64_t)(process->rank + 1)));
        found += process->rank >= 0 && st_job_counts(job, process);
    }
    if (!found || found >= size)
        return;
    st_putf(out, "There is no file of rank%s ", size - found > 1 ? "s" : "");
    struct ranges ranges = {.out = out};
    for (size_t i = 0; i < job->count && job->processes[i].rank >= 0; i++) {
        add_range(&ranges, next, job->processes[i].rank);
        next = job->processes[i].rank + 1;
    }
    add_range(&ranges, next, size);
    end_ranges(&ranges);
    st_put(out, ": on another node, or not started.\n");
}

void st_write_job_notes(struct st_buffer *out, const struct st_job *job)
{
    note_missing_ranks(out, job);
    if (job->stale_count)
        st_putf(out, "Passing over %zu file%s from an earlier job.\n", job->stale_count,
                job->stale_count == 1 ? "" : "s");
    uint64_t unseen = 0;
    bool has_failure = false, has_unchecked = false;
    for (const struct st_process *process = job->processes; process < job->processes + job->count;
         process++) {
        unseen += process->unseen_threads;
        has_unchecked |= process->is_unchecked;
        if (process->failure && !has_failure) {
            st_put(out, "The file of ");
            st_write_process(out, process);
            st_putf(out, " may be out of date: %s.\n", strerror(process->failure));
            has_failure = true;
        }
    }
    if (unseen)
        st_putf(out, "%" PRIu64 " thread%s found no room in the files.\n", unseen,
                unseen == 1 ? "" : "s");
    if (has_unchecked)
        st_put(out, "Whether a process on another machine still runs cannot be told from here.\n");
}

/* Its forked children have its rank too. */
static bool goes_by_rank(const struct st_process *process)
{
    return process->rank >= 0 && !process->identity.is_forked;
}

void st_write_process(struct st_buffer *out, const struct st_process *process)
{
    if (goes_by_rank(process))
        st_putf(out, "rank %" PRId64, process->rank);
    else
        st_putf(out, "pid %" PRIu64, process->identity.pid);
}

static void write_iteration(struct st_buffer *out, const struct st_process *process, uint32_t loop,
                            uint64_t first, uint64_t last)
{
    if (last == ST_LIVE_UNKNOWN)
        st_put(out, "an iteration");
    else if (first == last)
        st_putf(out, "iteration %" PRIu64, first);
    else
        st_putf(out, "iterations %" PRIu64 " to %" PRIu64, first, last);
    st_putf(out, " of %s", name_text(process, loop).text);
}

static uint32_t loop_of(const struct st_live_frame *frame)
{
    return frame->role == ST_LIVE_ITERATION ? frame->name : frame->loop;
}

/* The outermost loop tells how far a process has come. */
static const struct st_live_frame *outer_frame(const struct st_place *place)
{
    for (size_t i = 0; i < place->frame_count; i++)
        if (place->frames[i].role != ST_LIVE_STEP && loop_of(&place->frames[i]))
            return &place->frames[i];
    return NULL;
}

static uint64_t progress_of(const struct st_place *place)
{
    const struct st_live_frame *outer = outer_frame(place);
    return outer                ? outer->iteration
           : place->latest.name ? place->latest.iteration
                                : ST_LIVE_UNKNOWN;
}

/* Those of its outermost loop are from `first` to `last`. */
static void write_place(struct st_buffer *out, const struct st_process *process,
                        const struct st_place *place, uint64_t first, uint64_t last,
                        bool numbers_inner_loops)
{
    const struct st_live_frame *outer = outer_frame(place),
                               *end = ST_END(place->frames, place->frame_count);
    const struct st_live_frame *from =
        !outer ? place->frames : outer + (outer->role == ST_LIVE_ITERATION);
    for (const struct st_live_frame *frame = from; frame < end; frame++) {
        st_putf(out, "%s%s", frame == from ? "in " : "/", name_text(process, frame->name).text);
        if (frame->role == ST_LIVE_ITERATION && frame->iteration != ST_LIVE_UNKNOWN &&
            numbers_inner_loops)
            st_putf(out, "[%" PRIu64 "]", frame->iteration);
    }
    if (place->deeper_frames)
        st_putf(out, "/... (%" PRIu64 " deeper)", place->deeper_frames);
    if (from == end)
        st_put(out, place->is_blurred ? "in steps too brief to catch" : "outside any step");
    if (!outer && !place->latest.name)
        return;
    st_put(out, outer ? ", in " : place->is_blurred ? ", near " : ", after ");
    write_iteration(out, process, outer ? loop_of(outer) : place->latest.name, first, last);
}

void st_write_place(struct st_buffer *out, const struct st_process *process,
                    const struct st_place *place)
{
    write_place(out, process, place, progress_of(place), progress_of(place), true);
}

const char *st_op_word(enum st_op op)
{
    static const char *const words[] = {[ST_OP_BEGIN] = "begin",
                                        [ST_OP_END] = "end",
                                        [ST_OP_MARK] = "mark",
                                        [ST_OP_SET] = "set",
                                        [ST_OP_ADD] = "add",
                                        [ST_OP_ITERATION_BEGIN] = "iteration_begin",
                                        [ST_OP_ITERATION_END] = "iteration_end",
                                        [ST_OP_POP] = "end",
                                        [ST_OP_TIME] = "add_time",
                                        [ST_OP_UNDER] = "begin",
                                        [ST_OP_SPAN_BEGIN] = "span_begin",
                                        [ST_OP_SPAN_END] = "span_end"};
    return words[op];
}

/* A thread, or a process that has none to show. */
struct member {
    const struct st_process *process;
    const struct st_place *place;
    uint64_t key;
    size_t group_size, group_start, order;
    bool waits;
    double ns; /* see member_ns */
};

static const struct st_place nowhere;

/* For one that runs: how long it has been there. For any other: how long ago it came there. */
static double member_ns(const struct st_process *process, const struct st_place *place)
{
    if (place == &nowhere || place->is_blurred)
        return NAN;
    const struct st_live_frame *top =
        place->frame_count ? &place->frames[place->frame_count - 1] : NULL;
    return process->quiet_ns[place - process->places] +
           (top && top->role != ST_LIVE_ITERATION ? (double)top->age_ns : 0);
}

static struct member member_of(const struct st_process *process, const struct st_place *place,
                               size_t order)
{
    const struct st_live_frame *outer = outer_frame(place);
    struct member member = {process, place, .order = order, .ns = member_ns(process, place)};
    member.key = st_hash_more(place->is_blurred + 2 * !goes_by_rank(process) +
                                  4 * (progress_of(place) == ST_LIVE_UNKNOWN) + 8 * !outer +
                                  16 * (place == &nowhere),
                              state_word(process));
    member.key = st_hash_more(
        member.key, st_process_name(process, outer ? loop_of(outer) : place->latest.name).text);
    for (size_t i = 0; i < place->frame_count; i++) {
        struct st_process_name name = st_process_name(process, place->frames[i].name);
        member.key = st_hash_more(member.key, name.text);
        member.waits |= name.is_wait;
    }
    return member;
}

/* A pool's idle threads say nothing. */
static size_t list_members(const struct st_job *job, struct member *members)
{
    size_t count = 0;
    for (const struct st_process *process = job->processes; process < job->processes + job->count;
         process++) {
        size_t before = count;
        for (size_t i = 0; i < process->place_count; i++) {
            const struct st_place *place = &process->places[i];
            if (place->frame_count || place->latest.name) {
                members[count] = member_of(process, place, count);
                count++;
            }
        }
        if (count == before) {
            members[count] =
                member_of(process, process->place_count ? process->places : &nowhere, count);
            count++;
        }
    }
    return count;
}

static int by_key(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    return a->key != b->key ? ST_COMPARE(a->key, b->key) : ST_COMPARE(a->order, b->order);
}

/* The one that the others wait for is the odd one, however many are like it. */
static int by_oddness(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    const uint64_t keys[][2] = {{a->process->state == ST_EXITED, b->process->state == ST_EXITED},
                                {a->group_size, b->group_size},
                                {a->process->state != ST_DIED, b->process->state != ST_DIED},
                                {a->waits, b->waits},
                                {a->group_start, b->group_start}};
    for (size_t i = 0; i < ST_COUNT(keys); i++)
        if (keys[i][0] != keys[i][1])
            return ST_COMPARE(keys[i][0], keys[i][1]);
    return ST_COMPARE(a->order, b->order);
}

static void form_groups(struct member *members, size_t count)
{
    qsort(members, count, sizeof *members, by_key);
    for (size_t start = 0, end = 0; start < count; start = end) {
        bool waits = false;
        while (end < count && members[end].key == members[start].key)
            waits |= members[end++].waits;
        for (size_t i = start; i < end; i++) {
            members[i].group_size = end - start;
            members[i].group_start = members[start].order;
            members[i].waits = waits;
        }
    }
    qsort(members, count, sizeof *members, by_oddness);
}

static void write_who(struct st_buffer *out, const struct member *group)
{
    const struct st_process *first = group->process;
    size_t size = group->group_size, processes = 1;
    for (size_t i = 1; i < size; i++)
        processes += group[i].process != group[i - 1].process;
    if (size > processes)
        st_putf(out, "%zu threads of ", size);
    else if (size == 1 && first->place_count > 1)
        st_putf(out, "thread %" PRIu32 " (tid %" PRIu32 ") of ", group->place->thread,
                group->place->tid);
    bool by_rank = goes_by_rank(first);
    st_putf(out, "%s%s ", by_rank ? "rank" : "pid", processes > 1 ? "s" : "");
    struct ranges ranges = {.out = out};
    for (size_t i = 0; i < size; i++) {
        uint64_t number =
            by_rank ? (uint64_t)group[i].process->rank : group[i].process->identity.pid;
        add_range(&ranges, number, number + 1);
    }
    end_ranges(&ranges);
}

static const char *verb_of(const struct member *group)
{
    const struct st_process *process = group->process;
    bool is_one = group->group_size == 1;
    if (process->state != ST_RUNNING)
        return st_process_state_names[process->state];
    if (process->is_unchecked)
        return is_one ? "was last seen" : "were last seen";
    if (process->is_stopped)
        return is_one ? "is stopped" : "are stopped";
    if (group->waits)
        return is_one ? "waits" : "wait";
    return is_one ? "is" : "are";
}

static void write_time(struct st_buffer *out, const struct member *group)
{
    double least_ns = NAN, most_ns = NAN;
    for (size_t i = 0; i < group->group_size; i++) {
        least_ns = fmin(least_ns, group[i].ns);
        most_ns = fmax(most_ns, group[i].ns);
    }
    if (isnan(most_ns))
        return;
    bool is_there = group->process->state == ST_RUNNING && !group->process->is_unchecked;
    struct st_number least = time_text(least_ns), most = time_text(most_ns);
    st_put(out, is_there ? ", for " : ", having got there ");
    if (strcmp(least.text, most.text) != 0)
        st_putf(out, "%s to ", least.text);
    st_putf(out, "%s%s", most.text, is_there ? "" : " ago");
}

static void write_group(struct st_buffer *out, const struct member *group)
{
    const struct member *behind = group;
    uint64_t last = 0;
    size_t as_far_behind = 0;
    for (const struct member *member = group; member < group + group->group_size; member++) {
        uint64_t progress = progress_of(member->place);
        if (progress < progress_of(behind->place)) {
            behind = member;
            as_far_behind = 0;
        }
        as_far_behind += progress == progress_of(behind->place);
        last = ST_MAX(last, progress);
    }
    write_who(out, group);
    st_putf(out, " %s ", verb_of(group));
    if (group->place == &nowhere)
        st_put(out, "without a thread on record");
    else
        write_place(out, group->process, group->place, progress_of(behind->place), last,
                    group->group_size == 1);
    write_time(out, group);
    if (group->group_size == 1) {
        st_putf(out, " (");
        if (goes_by_rank(group->process))
            st_putf(out, "pid %" PRIu64 " ", group->process->identity.pid);
        st_putf(out, "on %s)", st_name_text(group->process->identity.host, NAME_WIDTH).text);
    } else if (as_far_behind == 1 && group->process != group[group->group_size - 1].process) {
        st_put(out, "; ");
        st_write_process(out, behind->process);
        st_put(out, " is furthest behind");
    }
    st_put_char(out, '\n');
}

static void write_last_records(struct st_buffer *out, const struct member *member)
{
    const struct st_place *place = member->place;
    st_put(out, "\nThe last records of ");
    if (member->process->place_count > 1)
        st_putf(out, "thread %" PRIu32 " of ", place->thread);
    st_write_process(out, member->process);
    st_put(out, ", and how long before the last:\n");
    for (const struct st_last_record *record = place->records;
         record < place->records + place->record_count; record++) {
        st_putf(out, "  %9s  %s", time_text((double)record->age_ns).text, st_op_word(record->op));
        if (record->name)
            st_putf(out, " %s", name_text(member->process, record->name).text);
        if (record->op == ST_OP_SET || record->op == ST_OP_ADD)
            st_putf(out, " %s", isnan(record->value) ? "NaN" : st_scalar_text(record->value).text);
        st_put_char(out, '\n');
    }
}

void st_write_places(struct st_buffer *out, const struct st_job *job, bool with_last_records)
{
    size_t room = 1;
    for (size_t i = 0; i < job->count; i++)
        room += ST_MAX(job->processes[i].place_count, 1);
    struct member *members = calloc(room, sizeof *members);
    out->failed |= !members;
    if (!members)
        return;
    size_t count = list_members(job, members);
    form_groups(members, count);
    for (size_t at = 0; at < count; at += members[at].group_size)
        write_group(out, &members[at]);
    size_t left = with_last_records ? GROUPS_WITH_RECORDS : 0;
    for (size_t at = 0; at < count && left; at += members[at].group_size) {
        if (members[at].process->state == ST_DIED && members[at].place->record_count) {
            write_last_records(out, &members[at]);
            left--;
        }
    }
    free(members);
}
