/* Damages a real live file, and reads it. An input is a list of edits, since few random bytes would
 * get past the header and the checksums. What loads must do as any profile does. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/exercise.h"
#include "live/job.h"
#include "live/publish.h"
#include "live/words.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MOST_REGIONS = 256, EDIT_BYTES = 4, CUT = 255 };

static struct region {
    size_t offset, size;
    bool is_piece; /* its head lies before it, and gets a new checksum */
} regions[MOST_REGIONS];
static size_t region_count, file_size;
static char *original, *copy;
static uint64_t now_ns;

static uint64_t read_clock(void *unused)
{
    (void)unused;
    return now_ns;
}

static void step(const char *name, uint64_t ns)
{
    steptrace_begin(name);
    now_ns += ns;
    steptrace_end(name);
}

static void simulate(void)
{
    steptrace_set("cells", 3);
    for (int i = 0; i <= 40; i++) {
        steptrace_iteration_begin("sim");
        steptrace_begin_under(steptrace_here(), "task");
        steptrace_iteration_begin("inner");
        steptrace_bytes(8);
        if (i == 40)
            break;
        step("sweep", i == 12 || i == 15 || (i > 20 && i < 31) ? 900000 : 5000 + i);
        steptrace_iteration_end("inner");
        steptrace_pop();
        steptrace_mark("tick");
        steptrace_set("energy", i == 35 ? NAN : 1.0 / (i + 1));
        steptrace_end("stray");
        steptrace_iteration_end("sim");
    }
    publish_everything();
}

static void add_region(size_t offset, size_t size, bool is_piece)
{
    if (region_count < MOST_REGIONS && size)
        regions[region_count++] = (struct region){offset, size, is_piece};
}

static void find_regions(const struct st_live_file *file)
{
    add_region(0, offsetof(struct st_live_header, threads) + sizeof(uint64_t), false);
    add_region(offsetof(struct st_live_header, names), file->header->name_bytes, false);
    for (size_t i = 0; i < 2; i++) {
        size_t bank = file->header->threads[0] + i * sizeof(struct st_live_bank);
        add_region(bank, offsetof(struct st_live_bank, frames[4]), false);
        add_region(bank + offsetof(struct st_live_bank, records), 16 * sizeof(st_record), false);
    }
    struct st_live_link link;
    for (size_t at = sizeof *file->header; at < file->end; at += sizeof link + link.size) {
        memcpy(&link, original + at, sizeof link);
        if (region_count % 8 == 0)
            add_region(at, sizeof link + sizeof(struct st_piece_head), false);
        struct st_piece_head head;
        for (size_t i = 0, offset = at + sizeof link; link.capacity && i < 2; i++) {
            memcpy(&head, original + offset + i * link.capacity, sizeof head);
            /* The totals decide most. */
            for (int weight = head.key.kind == ST_PIECE_TOTALS ? 8 : 1; weight > 0; weight--)
                add_region(offset + i * link.capacity + sizeof head, head.size, true);
        }
    }
}

static void make_original(void)
{
    char folder[] = "live-fuzz-XXXXXX";
    steptrace_configure("output", "none");
    steptrace_configure("budget", "100us");
    steptrace_configure("meta", "mesh=fine");
    steptrace_configure("rank", "1");
    steptrace_set_clock(read_clock, NULL);
    need(mkdtemp(folder) && steptrace_configure("live", folder) == 0, "cannot make a live file");
    st_runtime.live.due_ns = UINT64_MAX;
    simulate();
    const struct st_live_file *file = st_runtime.live.file;
    original = calloc(file_size = file->end, 1);
    copy = malloc(file_size);
    need(original && copy && pread(file->fd, original, file_size, 0) > 0, "cannot read it");
    find_regions(file);
    steptrace_configure("live", "none");
    rmdir(folder);
}

/* An edit is a region, two bytes of place in it, and the new byte. Returns the file's size. */
static size_t apply(const uint8_t *edit, size_t size)
{
    size_t place = edit[1] | edit[2] << 8;
    if (edit[0] == CUT)
        return ST_MIN(size, file_size - place * edit[3] % file_size);
    const struct region *region = &regions[edit[0] % region_count];
    copy[region->offset + place % region->size] = (char)edit[3];
    if (region->is_piece) {
        char *head = copy + region->offset - sizeof(struct st_piece_head);
        memcpy(head, &(uint64_t){st_piece_checksum(head, region->size)}, sizeof(uint64_t));
    }
    return size;
}

static void read_job(const char *path, bool is_whole)
{
    struct st_job job = {0};
    struct st_error error = {0};
    struct steptrace_profile *profile = NULL;
    if (st_job_read(&job, path, &error) == 0) {
        struct st_buffer out = {0};
        st_write_job_title(&out, &job);
        st_write_job_notes(&out, &job);
        st_write_places(&out, &job, true);
        free(st_buffer_take(&out, NULL));
        profile = st_job_profile(&job, NULL, NULL, &error);
    }
    need(profile || (!is_whole && error.code && error.message[0]), "refused without a reason");
    if (profile) {
        print_all(profile, true);
        merge_twice(profile, ST_MERGE_RANKS);
    }
    st_profile_free(profile);
    st_job_free(&job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!original)
        make_original();
    memcpy(copy, original, file_size);
    size_t kept = file_size;
    for (size_t at = 0; at + EDIT_BYTES <= size; at += EDIT_BYTES)
        kept = apply(data + at, kept);
    int fd = memfd_create("live", 0);
    need(fd >= 0 && write(fd, copy, kept) == (ssize_t)kept, "cannot write the copy");
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    read_job(path, size < EDIT_BYTES);
    close(fd);
    return 0;
}
