/* A process's live file. Its writer may die at any instruction, and never waits for a reader.
 *
 * The header comes first. A chain of links follows, each before a thread's two banks or a piece's
 * two copies. Header and banks are mapped; pieces are written with pwrite. Any change to this file
 * or to wire.c needs a new ST_LIVE_VERSION. */
#ifndef ST_LIVE_LAYOUT_H
#define ST_LIVE_LAYOUT_H

#include <stdatomic.h>
#include <stddef.h>

#include "base/map.h"
#include "record/record.h"

#define ST_LIVE_MAGIC "steptrace live\n"
#define ST_LIVE_EXTENSION ".live"

enum {
    ST_LIVE_VERSION = 1,
    ST_LIVE_THREADS = 256,
    ST_LIVE_FRAMES = 128,
    ST_LIVE_LOOPS = 16,
    ST_LIVE_RECORDS = 4096 + 32,
    ST_LIVE_NAMES = 65536 + 64,
    ST_LIVE_NAME_BYTES = 116 << 10,
    ST_LIVE_NAME_LENGTH = 255,
    ST_SAMPLED_A_PIECE = 8
};

/* Set once. */
struct st_live_identity {
    char magic[16];
    uint32_t version;
    uint32_t is_forked;
    uint64_t pid, start_ticks, pid_namespace; /* the last two from /proc, or 0 */
    uint64_t started_ns;                      /* since 1970 */
    uint64_t family;                          /* shared with forked children */
    uint64_t job;                             /* a hash of the launcher's names for it, or 0 */
    char boot[40], host[72], program[64];
};

/* A stamp, the date at that moment, and the clock's rate. */
struct st_live_anchor {
    uint64_t stamp, date_ns, rate;
};

struct st_live_header {
    struct st_live_identity identity;
    int32_t rank, world_size;
    uint32_t clock; /* enum st_clock_kind */
    uint32_t generation;
    uint32_t holds_lock; /* on the file, which the kernel takes away at its death */
    _Atomic uint32_t has_exited;
    _Atomic uint32_t failure; /* the errno of the latest write that failed */
    _Atomic uint32_t unseen_threads;
    _Atomic uint64_t size; /* the file has at least so many bytes */
    _Atomic uint32_t anchor;
    struct st_live_anchor anchors[2];

    /* The setting first_iteration. */
    uint64_t first_iteration;
    uint32_t first_count;
    struct {
        uint32_t name;
        uint64_t iteration;
    } firsts[ST_LIVE_LOOPS];

    _Atomic uint32_t thread_count, name_bytes;
    uint64_t threads[ST_LIVE_THREADS];        /* where their banks are */
    _Atomic uint8_t waits[ST_LIVE_NAMES / 8]; /* a bit for each name */
    char names[ST_LIVE_NAME_BYTES];           /* each is a 32-bit number and a terminated text */
};

enum st_live_role { ST_LIVE_STEP, ST_LIVE_ITERATION, ST_LIVE_TASK };

#define ST_LIVE_UNKNOWN UINT64_MAX

struct st_live_frame {
    uint32_t name, role;
    uint32_t loop;      /* a task's */
    uint64_t iteration; /* a task's or an iteration's, or ST_LIVE_UNKNOWN */
    uint64_t age_ns;    /* at the bank's stamp */
};

/* What was open on a thread when it emptied its buffer, and then the buffer itself, up to the first
 * code of 0. A thread takes its two banks in turn, so the other has the records before these. */
struct st_live_bank {
    _Atomic uint64_t turn; /* counts up; 0 while the bank is being prepared */
    uint32_t thread, tid;  /* as in traces, and as the kernel knows it */
    _Atomic uint32_t has_ended;
    uint32_t clock, generation;
    uint32_t frame_count, deeper_frames;
    uint32_t loop_count; /* of those that it runs; more than ST_LIVE_LOOPS if some are left out */
    uint64_t stamp;
    struct st_live_loop {
        uint32_t name;
        uint64_t next_iteration, ended_ns;
    } loops[ST_LIVE_LOOPS];
    struct st_live_frame frames[ST_LIVE_FRAMES];
    _Alignas(64) st_record records[ST_LIVE_RECORDS];
};

struct st_live_link {
    uint64_t size;     /* up to the next link, without this one */
    uint64_t capacity; /* of each copy with its head, or 0 before banks */
};

/* The totals are of one moment. The rest is brought up to date a little in each pause. */
enum st_piece_kind {
    ST_PIECE_TOTALS = 1,
    ST_PIECE_FINAL, /* the JSON of the finished run */
    ST_PIECE_OUTLIER,
    ST_PIECE_STUTTERS, /* with the stretches, the latest outliers and the course of memory */
    ST_PIECE_ROW,      /* its histograms and history */
    ST_PIECE_VALUE,    /* its history */
    ST_PIECE_SAMPLED,
    ST_PIECE_KINDS
};

/* `loop` and `index` count as the recording does. */
struct st_piece_key {
    uint32_t kind, loop, index;
};

/* A new copy replaces the older of the two. */
struct st_piece_head {
    uint64_t checksum; /* of the rest, and the bytes that follow */
    uint64_t sequence, size;
    uint32_t generation;
    struct st_piece_key key;
};

/* `head` is followed by its bytes, and neither need be aligned. */
uint64_t st_piece_checksum(const char *head, size_t size);

/* A map from pieces' keys to indices. */
uint32_t st_piece_map_get(const struct st_map *map, struct st_piece_key key);
bool st_piece_map_put(struct st_map *map, struct st_piece_key key, uint32_t index);

#endif
