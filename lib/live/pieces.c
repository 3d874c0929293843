#include "live/pieces.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "live/open.h"
#include "live/process.h"

enum { READ_AHEAD = 64 << 10 };

/* A window on the file, which is mostly holes and outgrown pieces. */
struct source {
    int fd;
    uint64_t size, from, to;
    char *bytes;
    size_t room;
};

/* NULL if the file or memory ends first. */
static const char *look(struct source *source, uint64_t offset, uint64_t size)
{
    if (offset > source->size || size > source->size - offset)
        return NULL;
    if (offset < source->from || offset + size > source->to) {
        uint64_t count = ST_MIN(ST_MAX(size, READ_AHEAD), source->size - offset);
        source->from = source->to = offset;
        if (!ST_RESERVE(source->bytes, source->room, count) ||
            !st_live_read_at(source->fd, source->bytes, count, offset))
            return NULL;
        source->to += count;
    }
    return source->bytes + (offset - source->from);
}

static bool keep(struct st_pieces *pieces, struct st_piece_head head, const char *bytes)
{
    struct st_piece piece = {head, pieces->size};
    if (!ST_RESERVE(pieces->bytes, pieces->room, pieces->size + head.size + 1) ||
        !ST_RESERVE(pieces->items, pieces->capacity, pieces->count + 1))
        return false;
    memcpy(pieces->bytes + pieces->size, bytes, head.size);
    pieces->size += head.size;
    uint32_t at = st_piece_map_get(&pieces->index, head.key);
    if (at == ST_NONE) {
        pieces->items[pieces->count] = piece;
        return st_piece_map_put(&pieces->index, head.key, pieces->count++);
    }
    struct st_piece other = piece;
    if (head.sequence > pieces->items[at].head.sequence) {
        other = pieces->items[at];
        pieces->items[at] = piece;
    }
    if (head.key.kind == ST_PIECE_TOTALS &&
        other.head.sequence > pieces->earlier_totals.head.sequence)
        pieces->earlier_totals = other;
    return true;
}

/* The newer copy first, which saves checking the other. False without memory. */
static bool read_copies(struct st_pieces *pieces, struct source *source, uint64_t offset,
                        uint64_t capacity, uint32_t generation)
{
    struct st_piece_head heads[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        const char *head = look(source, offset + i * capacity, sizeof *heads);
        if (head)
            memcpy(&heads[i], head, sizeof *heads);
    }
    for (size_t try = 0; try < 2; try++) {
        size_t i = try ^ (heads[1].sequence > heads[0].sequence);
        struct st_piece_head head = heads[i];
        const char *bytes = head.sequence && head.size <= capacity - sizeof head
                                ? look(source, offset + i * capacity, sizeof head + head.size)
                                : NULL;
        if (!bytes || head.generation != generation || memcmp(bytes, &head, sizeof head) != 0 ||
            st_piece_checksum(bytes, head.size) != head.checksum)
            continue;
        if (!keep(pieces, head, bytes + sizeof head))
            return false;
        if (head.key.kind != ST_PIECE_TOTALS)
            break;
    }
    return true;
}

static bool read_chain(struct st_pieces *pieces, struct source *source, uint32_t generation)
{
    struct st_live_link link;
    const char *bytes;
    for (uint64_t offset = sizeof(struct st_live_header);
         (bytes = look(source, offset, sizeof link)); offset += link.size) {
        memcpy(&link, bytes, sizeof link);
        offset += sizeof link;
        if (!link.size || link.size > INT64_MAX / 2 || link.capacity > link.size / 2)
            break;
        if (link.capacity >= sizeof(struct st_piece_head) &&
            !read_copies(pieces, source, offset, link.capacity, generation))
            return false;
    }
    return true;
}

int st_pieces_read(struct st_pieces *pieces, const char *path, struct st_error *error)
{
    st_map_free(&pieces->index);
    pieces->count = pieces->size = pieces->earlier_totals.head.sequence = 0;
    struct st_live_header *header = malloc(sizeof *header);
    if (!header)
        return st_fail(error, ENOMEM, "no memory to read it");
    struct source source = {.fd = st_live_open(path, header, error)};
    struct stat status;
    int result = source.fd < 0 ? -1 : 0;
    if (source.fd >= 0) {
        source.size = fstat(source.fd, &status) == 0 ? status.st_size : 0;
        if (!read_chain(pieces, &source, header->generation))
            result = st_fail(error, ENOMEM, "no memory to read it");
        close(source.fd);
    }
    free(source.bytes);
    free(header);
    return result;
}

void st_pieces_free(struct st_pieces *pieces)
{
    st_map_free(&pieces->index);
    free(pieces->items);
    free(pieces->bytes);
}

const struct st_piece *st_pieces_find(const struct st_pieces *pieces, struct st_piece_key key)
{
    uint32_t at = st_piece_map_get(&pieces->index, key);
    return at == ST_NONE ? NULL : &pieces->items[at];
}

struct st_wire st_piece_wire(const struct st_pieces *pieces, const struct st_piece *piece,
                             struct steptrace_profile *profile)
{
    return (struct st_wire){pieces->bytes + piece->at, 0, piece->head.size, profile, false};
}
