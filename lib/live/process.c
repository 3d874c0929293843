#include "live/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/array.h"
#include "live/open.h"
#include "record/clock.h"

const char *const st_process_state_names[ST_PROCESS_STATES] = {"running", "exited", "died"};

enum { TRIES = 200, CHUNK_RECORDS = 256 };

static bool is_same_boot(const struct st_live_identity *identity, const struct st_kernel *here)
{
    return *here->boot ? strcmp(identity->boot, here->boot) == 0
                       : strcmp(identity->host, here->host) == 0;
}

/* The lock tells also across containers and most network file systems. Without it, a process may
 * still be alive: its program may have closed our descriptor, or the file may be a copy. */
static void find_state(struct st_process *process, int fd, const struct st_live_header *header,
                       const struct st_kernel *here)
{
    const struct st_live_identity *identity = &process->identity;
    struct flock lock = {.l_type = F_RDLCK, .l_len = 1};
    bool is_alive = fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    bool is_here = is_same_boot(identity, here);
    if (is_here && identity->start_ticks && identity->pid_namespace == here->pid_namespace) {
        struct st_kernel_process found = st_kernel_process(identity->pid);
        bool is_it = found.start_ticks == identity->start_ticks;
        char name_end[48];
        snprintf(name_end, sizeof name_end, "-%" PRIx64 ST_LIVE_EXTENSION,
                 identity->started_ns / 1000);
        is_alive = is_alive || (is_it && found.state != 'Z' && found.state != 'X' &&
                                st_kernel_may_map(identity->pid, name_end));
        process->is_stopped = is_it && is_alive && (found.state == 'T' || found.state == 't');
    } else if (!is_alive) {
        is_alive = process->is_unchecked =
            is_here ? !header->holds_lock : strcmp(identity->host, here->host) != 0;
    }
    /* Read last, since it may have exited meanwhile. */
    uint32_t has_exited = 0;
    st_live_read_at(fd, &has_exited, sizeof has_exited,
                    offsetof(struct st_live_header, has_exited));
    process->state = has_exited ? ST_EXITED : is_alive ? ST_RUNNING : ST_DIED;
    process->is_unchecked &= !has_exited;
}

static uint64_t read_turn(int fd, uint64_t offset)
{
    uint64_t turn = 0;
    st_live_read_at(fd, &turn, sizeof turn, offset);
    return turn;
}

/* Most of a bank is unused. False if it was prepared anew meanwhile. */
static bool read_bank(int fd, uint64_t offset, uint64_t turn, struct st_live_bank *bank)
{
    size_t done = 0;
    for (size_t count = CHUNK_RECORDS;; count = ST_MIN(4 * count, ST_LIVE_RECORDS)) {
        size_t end = offsetof(struct st_live_bank, records) + count * sizeof(st_record);
        if (!st_live_read_at(fd, (char *)bank + done, end - done, offset + done))
            return false;
        done = end;
        if (count == ST_LIVE_RECORDS ||
            !(bank->records[count - 1].code | bank->records[count - 2].code |
              bank->records[count - 3].code))
            return turn && bank->turn == turn && read_turn(fd, offset) == turn;
    }
}

/* banks[0] gets the latest, and banks[1] the one before or a turn of 0. */
static bool read_banks(int fd, uint64_t offset, struct st_live_bank banks[2], int tries)
{
    while (tries-- > 0) {
        uint64_t turns[] = {read_turn(fd, offset), read_turn(fd, offset + sizeof *banks)};
        bool second = turns[1] > turns[0];
        if (!read_bank(fd, offset + second * sizeof *banks, turns[second], banks))
            continue;
        if (!read_bank(fd, offset + !second * sizeof *banks, turns[second] - 1, banks + 1))
            banks[1].turn = 0;
        return true;
    }
    return false;
}

static int by_thread(const void *left, const void *right)
{
    const struct st_place *a = left, *b = right;
    return ST_COMPARE(a->thread, b->thread);
}

static bool read_places(struct st_process *process, int fd, const struct st_live_header *header,
                        struct st_live_bank banks[2])
{
    struct st_place_context context = {header, .rate = header->anchors[header->anchor & 1].rate};
    size_t count = header->thread_count;
    int tries = process->state == ST_RUNNING ? TRIES : 1;
    process->places = calloc(count + 1, sizeof *process->places);
    if (!process->places)
        return false;
    for (size_t i = 0; count > 1 && i < count; i++)
        if (read_banks(fd, header->threads[i], banks, 1))
            st_place_note_loops(&context, banks);
    for (size_t i = 0; i < count; i++) {
        struct st_place *place = &process->places[process->place_count];
        banks->thread = 0;
        bool is_read = read_banks(fd, header->threads[i], banks, tries);
        if (!banks->thread || banks->has_ended || (!is_read && process->state != ST_RUNNING))
            continue;
        process->place_count++;
        if (!is_read) {
            st_place_blur(place, banks);
            continue;
        }
        st_place_note_loops(&context, banks);
        if (!st_place_replay(place, &context, banks, banks[1].turn ? banks + 1 : NULL))
            return false;
    }
    qsort(process->places, process->place_count, sizeof *process->places, by_thread);
    return true;
}

/* After the records, whose names are then all there. */
static bool read_names(struct st_process *process, int fd, struct st_live_header *header)
{
    uint32_t size = 0, number;
    st_live_read_at(fd, &size, sizeof size, offsetof(struct st_live_header, name_bytes));
    size = ST_MIN(size, sizeof header->names - 1);
    if (!st_live_read_at(fd, header->names, size, offsetof(struct st_live_header, names)))
        size = 0;
    header->names[size] = '\0';
    for (size_t at = 0; at + sizeof number < size; at += strlen(header->names + at) + 1) {
        memcpy(&number, header->names + at, sizeof number);
        at += sizeof number;
        if (number >= ST_LIVE_NAMES)
            break;
        const char *text = st_profile_string(process->strings, header->names + at);
        if (!text || !ST_RESERVE(process->names, process->name_capacity, (size_t)number + 1))
            return false;
        process->names[number] =
            (struct st_process_name){text, header->waits[number / 8] >> number % 8 & 1};
    }
    return true;
}

static double difference(uint64_t a, uint64_t b)
{
    return a >= b ? (double)(a - b) : -(double)(b - a);
}

/* On the same machine the writer's own clock can be read. Elsewhere the date must do. */
static bool find_times(struct st_process *process, const struct st_live_header *header,
                       const struct st_kernel *here)
{
    const struct st_live_anchor *anchor = &header->anchors[header->anchor & 1];
    double tick_ns = (double)anchor->rate / (double)ST_RATE_ONE;
    uint64_t date_ns = st_system_ns(CLOCK_REALTIME);
    bool is_here = is_same_boot(&process->identity, here);
    uint64_t stamp = !is_here                            ? anchor->stamp
                     : header->clock == ST_CLOCK_COUNTER ? steptrace_counter_()
                                                         : st_system_ns(ST_STEADY_CLOCK);
    process->started_ago_ns = difference(date_ns, process->identity.started_ns);
    double anchor_ago_ns = difference(date_ns, anchor->date_ns);
    process->heard_ago_ns = fmax(anchor_ago_ns, 0);
    if (!(process->quiet_ns = calloc(process->place_count + 1, sizeof *process->quiet_ns)))
        return false;
    for (size_t i = 0; i < process->place_count; i++) {
        const struct st_place *place = &process->places[i];
        double ago_ns = difference(stamp, place->stamp) * tick_ns + (is_here ? 0 : anchor_ago_ns);
        process->quiet_ns[i] =
            place->has_stamp && !process->has_callers_clock ? fmax(ago_ns, 0) : NAN;
        process->heard_ago_ns = fmin(process->heard_ago_ns, process->quiet_ns[i]);
    }
    return true;
}

/* Too large for the stack. */
struct room {
    struct st_live_bank banks[2];
    struct st_live_header header;
};

static int read_into(struct st_process *process, struct room *room, const struct st_kernel *here,
                     struct st_error *error)
{
    struct st_live_header *header = &room->header;
    int fd = st_live_open(process->path, header, error);
    if (fd < 0)
        return -1;
    process->identity = header->identity;
    process->rank = header->rank;
    process->world_size = header->world_size;
    process->has_callers_clock = header->clock == ST_CLOCK_CALLER;
    process->failure = (int)(header->failure & INT16_MAX);
    process->unseen_threads = header->unseen_threads;
    find_state(process, fd, header, here);
    bool is_read = read_places(process, fd, header, room->banks) &&
                   read_names(process, fd, header) && find_times(process, header, here);
    close(fd);
    return is_read ? 0 : st_fail(error, ENOMEM, "no memory to read it");
}

int st_process_read(struct st_process *process, const char *path, const struct st_kernel *here,
                    struct st_error *error)
{
    *process = (struct st_process){.path = strdup(path), .strings = st_profile_new()};
    struct room *room = aligned_alloc(_Alignof(struct room), sizeof *room);
    int status = room && process->path && process->strings
                     ? read_into(process, room, here, error)
                     : st_fail(error, ENOMEM, "no memory to read it");
    free(room);
    return status;
}

void st_process_free(struct st_process *process)
{
    for (size_t i = 0; i < process->place_count; i++)
        free(process->places[i].frames);
    free(process->places);
    free(process->quiet_ns);
    free(process->names);
    free(process->path);
    st_profile_free(process->strings);
}

struct st_process_name st_process_name(const struct st_process *process, uint32_t number)
{
    return number < process->name_capacity && process->names[number].text
               ? process->names[number]
               : (struct st_process_name){"?", false};
}

double st_process_open_ns(const struct st_process *process, size_t place,
                          const struct st_live_frame *frame, bool *is_least)
{
    double quiet_ns = process->quiet_ns[place];
    *is_least = process->state != ST_RUNNING || process->is_unchecked || isnan(quiet_ns);
    if (isnan(quiet_ns))
        return process->places[place].has_stamp ? (double)frame->age_ns : 0;
    return (double)frame->age_ns + quiet_ns - (*is_least ? process->heard_ago_ns : 0);
}
