/* A profile travels as JSON, so that a merge here equals a merge of the ranks' files. The sender
 * offers its size, and sends only once the receiver has found the memory for it. */
#include "mpi/transfer.h"

#include <errno.h>
#include <stdlib.h>

#include "base/array.h"
#include "runtime/core_check.h"

enum { TAG_OFFER, TAG_ANSWER, TAG_TEXT };

/* MPI counts in int, so the text goes in parts. */
enum { PART = 4 << 20 };

/* The caller frees the result. After a failure the size is 0. */
static char *pack(const steptrace_profile *profile, uint64_t *size, struct st_error *failure)
{
    size_t length;
    char *text = steptrace_private_profile_text(profile, &length);
    *size = st_mpi_check_core(failure, text != NULL) ? length : 0;
    return text;
}

static steptrace_profile *unpack(const char *text, uint64_t size, struct st_error *failure)
{
    steptrace_profile *profile = steptrace_private_profile_parse(text, size);
    st_mpi_check_core(failure, profile != NULL);
    return profile;
}

static bool send_to(int rank, int tag, const void *data, int count, MPI_Datatype type,
                    MPI_Comm comm, struct st_error *failure)
{
    return st_mpi_check(failure, PMPI_Send(data, count, type, rank, tag, comm));
}

static bool receive_from(int rank, int tag, void *data, int count, MPI_Datatype type, MPI_Comm comm,
                         struct st_error *failure)
{
    return st_mpi_check(failure, PMPI_Recv(data, count, type, rank, tag, comm, MPI_STATUS_IGNORE));
}

void st_mpi_send(const steptrace_profile *profile, int to, MPI_Comm comm, struct st_error *failure)
{
    uint64_t size = 0;
    int accepted = 0;
    char *text = profile ? pack(profile, &size, failure) : NULL;
    send_to(to, TAG_OFFER, &size, 1, MPI_UINT64_T, comm, failure);
    receive_from(to, TAG_ANSWER, &accepted, 1, MPI_INT, comm, failure);
    for (uint64_t at = 0; accepted && at < size; at += PART)
        send_to(to, TAG_TEXT, text + at, (int)ST_MIN(size - at, PART), MPI_BYTE, comm, failure);
    free(text);
}

steptrace_profile *st_mpi_receive(bool wanted, int from, MPI_Comm comm, struct st_error *failure)
{
    uint64_t size = 0;
    char *text = NULL;
    if (receive_from(from, TAG_OFFER, &size, 1, MPI_UINT64_T, comm, failure) && wanted &&
        size > 0) {
        text = malloc(size);
        if (!text)
            st_mpi_note(failure, ENOMEM, "out of memory");
    }
    int accepted = text != NULL;
    send_to(from, TAG_ANSWER, &accepted, 1, MPI_INT, comm, failure);

    bool whole = accepted;
    for (uint64_t at = 0; accepted && at < size; at += PART)
        whole &= receive_from(from, TAG_TEXT, text + at, (int)ST_MIN(size - at, PART), MPI_BYTE,
                              comm, failure);
    steptrace_profile *profile = whole ? unpack(text, size, failure) : NULL;
    free(text);
    return profile;
}
