/* The pieces of a live file that are whole. */
#ifndef ST_LIVE_PIECES_H
#define ST_LIVE_PIECES_H

#include "base/error.h"
#include "live/layout.h"
#include "live/wire.h"

/* All zeros is empty. */
struct st_pieces {
    struct st_piece {
        struct st_piece_head head;
        size_t at; /* of its bytes */
    } * items;     /* the newest copy of each */
    size_t count, capacity;
    struct st_map index;
    struct st_piece earlier_totals; /* a sequence of 0 if there are none */
    char *bytes;
    size_t size, room;
};

/* Replaces what it holds by the pieces of the file's present generation. */
int st_pieces_read(struct st_pieces *pieces, const char *path, struct st_error *error);
void st_pieces_free(struct st_pieces *pieces);

/* NULL if there is none. */
const struct st_piece *st_pieces_find(const struct st_pieces *pieces, struct st_piece_key key);

struct st_wire st_piece_wire(const struct st_pieces *pieces, const struct st_piece *piece,
                             struct steptrace_profile *profile);

#endif
