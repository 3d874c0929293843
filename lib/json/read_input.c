#include "json/read_input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/buffer.h"
#include "json/read_text.h"

/* It is checked before the rest is read, which may be huge or endless. */
enum { FIRST_PART = 1 << 20 };

static ssize_t read_some(struct st_input input, char *bytes, size_t size)
{
    if (!input.stream)
        return read(input.fd, bytes, size);
    clearerr(input.stream);
    errno = EIO;
    size_t got = fread(bytes, 1, size, input.stream);
    return ferror(input.stream) && !(got && errno == EINTR) ? -1 : (ssize_t)got;
}

/* A regular file's size and a byte in which to meet its end, or 0. */
static size_t known_room(struct st_input input)
{
    struct stat file;
    int fd = input.stream ? fileno(input.stream) : input.fd;
    return fd >= 0 && fstat(fd, &file) == 0 && S_ISREG(file.st_mode) ? (size_t)file.st_size + 1 : 0;
}

static int make_room(struct st_buffer *text, size_t known, struct st_error *error)
{
    size_t capacity = known > text->size ? known : text->size + text->size / 4 + BUFSIZ;
    if (text->size < FIRST_PART)
        capacity = ST_MIN(capacity, FIRST_PART);
    else if (st_read_check_start((struct st_read_text){text->text, text->text + text->size}, error))
        return -1;
    /* Linux would grant more, and then kill the process or its neighbour. */
    size_t most = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE);
    if (capacity > most)
        return st_fail(error, EFBIG, "too large: it would fill half of this machine's memory");
    char *larger = realloc(text->text, capacity);
    if (!larger)
        return st_fail(error, ENOMEM,
                       "no memory to load the profile: its text needs %zu MiB or more",
                       (capacity >> 20) + 1);
    text->text = larger;
    text->capacity = capacity;
    return 0;
}

char *st_read_input(struct st_input input, size_t *size, struct st_error *error)
{
    struct st_buffer text = {0};
    size_t known = known_room(input);
    while (text.size < text.capacity || make_room(&text, known, error) == 0) {
        ssize_t got = read_some(input, text.text + text.size, text.capacity - text.size);
        if (got < 0 && errno != EINTR) {
            st_fail(error, errno, "cannot read: %s", strerror(errno));
            break;
        }
        *size = text.size += (size_t)ST_MAX(got, 0);
        if (got == 0 || (input.stream && feof(input.stream)))
            return text.text;
    }
    free(text.text);
    return NULL;
}
