#include "runtime/live_thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct st_live_thread *add_thread(struct st_live_file *file)
{
    struct st_live_thread *thread = calloc(1, sizeof *thread);
    void *page = mmap(NULL, sizeof *thread->buffer, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct st_live_bank *banks = thread && page != MAP_FAILED ? st_live_file_add_banks(file) : NULL;
    if (!banks) {
        if (page != MAP_FAILED)
            munmap(page, sizeof *thread->buffer);
        free(thread);
        return NULL;
    }
    madvise(page, sizeof *thread->buffer, MADV_WIPEONFORK);
    *thread = (struct st_live_thread){page, file, banks, .next = file->threads};
    return file->threads = thread;
}

struct st_live_thread *st_live_thread_take(struct st_live_file *file)
{
    if (!st_live_file_is_ours(file))
        return NULL;
    int host_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    st_lock(&file->lock);
    struct st_live_thread *thread = file->threads;
    while (thread && thread->is_taken)
        thread = thread->next;
    if (thread || (thread = add_thread(file))) {
        thread->is_taken = true;
        thread->tid = syscall(SYS_gettid);
    } else {
        file->header->unseen_threads++;
    }
    st_unlock(&file->lock);
    pthread_setcancelstate(cancel_state, NULL);
    errno = host_errno;
    return thread;
}

static struct st_live_frame frame_of(const struct st_frame *frame, uint64_t now_ns)
{
    struct st_live_frame shown = {frame->name, ST_LIVE_STEP, 0,
                                  frame->row == ST_NONE ? ST_LIVE_UNKNOWN : frame->iteration,
                                  now_ns - ST_MIN(now_ns, frame->start_ns)};
    if (frame->role == ST_FRAME_ITERATION) {
        shown.role = ST_LIVE_ITERATION;
    } else if (frame->detached && frame->row != ST_NONE) {
        shown.role = ST_LIVE_TASK;
        shown.loop = frame->thread_loop->loop_state->name;
    }
    return shown;
}

static void show_frames(struct st_live_bank *bank, const struct st_processor *processor)
{
    bank->frame_count = bank->deeper_frames = 0;
    for (size_t at = 1; at < processor->frame_count; at++) {
        const struct st_frame *frame = &processor->frames[at];
        if (frame->role == ST_FRAME_LOOP_CALL)
            continue;
        if (bank->frame_count < ST_LIVE_FRAMES)
            bank->frames[bank->frame_count++] = frame_of(frame, processor->now_ns);
        else
            bank->deeper_frames++;
        bank->deeper_frames += frame->excess;
    }
}

static void show_loops(struct st_live_bank *bank, const struct st_processor *processor)
{
    size_t count = 0, searched = ST_MIN(processor->loop_count, (size_t)4 * ST_LIVE_LOOPS);
    for (size_t i = 0; i < searched; i++) {
        const struct st_thread_loop *thread_loop = processor->loops[i];
        const struct st_loop_state *loop_state = thread_loop->loop_state;
        if (st_thread_loop_is_worker(thread_loop) || count++ >= ST_LIVE_LOOPS)
            continue;
        uint64_t begun = atomic_load_explicit(&loop_state->begun, memory_order_relaxed);
        bank->loops[count - 1] = (struct st_live_loop){
            loop_state->name,
            loop_state->policy.enabled ? loop_state->policy.first_iteration + begun
                                       : ST_LIVE_UNKNOWN,
            thread_loop->periods.previous_end_ns};
    }
    for (size_t i = count; i < ST_MIN(bank->loop_count, ST_LIVE_LOOPS); i++)
        bank->loops[i] = (struct st_live_loop){0};
    bank->loop_count = searched < processor->loop_count ? ST_LIVE_LOOPS + 1 : count;
}

/* The thread sanitizer knows no fences, and no other thread of ours reads a bank's head. */
static void order_stores(void)
{
#ifdef __SANITIZE_THREAD__
    atomic_signal_fence(memory_order_release);
#else
    atomic_thread_fence(memory_order_release);
#endif
}

st_record *st_live_thread_turn(struct st_live_thread *thread, const struct st_processor *processor)
{
    struct st_live_bank *last = &thread->banks[thread->turn % 2];
    /* A turn with no news would only push out the last records. */
    if (thread->buffer->cursor == last->records && last->thread == processor->thread &&
        last->generation == processor->run_state->generation &&
        thread->frame_count == processor->frame_count)
        return last->records;
    thread->frame_count = processor->frame_count;
    struct st_live_bank *bank = &thread->banks[++thread->turn % 2];
    atomic_store_explicit(&bank->turn, 0, memory_order_relaxed);
    order_stores();
    memset(bank->records, 0, thread->stale_records * sizeof *bank->records);
    thread->stale_records = thread->turn > 1 ? thread->buffer->cursor - last->records : 0;
    bank->thread = processor->thread;
    bank->tid = thread->tid;
    atomic_store_explicit(&bank->has_ended, false, memory_order_relaxed);
    bank->clock = processor->run_state->rules.clock->kind;
    bank->generation = processor->run_state->generation;
    bank->stamp = processor->latest_stamp;
    show_frames(bank, processor);
    show_loops(bank, processor);
    atomic_store_explicit(&bank->turn, thread->turn, memory_order_release);
    return bank->records;
}

void st_live_thread_give_back(struct st_live_thread *thread)
{
    if (!st_live_file_is_ours(thread->file))
        return;
    thread->banks[thread->turn % 2].has_ended = true;
    thread->buffer->limit = NULL;
    st_lock(&thread->file->lock);
    thread->is_taken = false;
    st_unlock(&thread->file->lock);
}

void st_live_thread_leave_to_parent(struct st_live_thread *thread)
{
    (void)mmap(thread->banks, 2 * sizeof *thread->banks, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    thread->buffer->cursor = thread->banks[thread->turn % 2].records;
}
