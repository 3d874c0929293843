#include "base/lock.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>

enum { SPINS = 4000, YIELDS = 50, SLEEP_NS = 50000 };

/* Sleeping lets a holder of lower priority run. It must not become a cancellation point. */
static void doze(void)
{
    int cancel_state, host_errno = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    nanosleep(&(struct timespec){.tv_nsec = SLEEP_NS}, NULL);
    pthread_setcancelstate(cancel_state, NULL);
    errno = host_errno;
}

void st_lock_wait(struct st_lock *lock)
{
    for (unsigned long tries = 0;; tries++) {
        if (!atomic_load_explicit(&lock->held, memory_order_relaxed) &&
            !atomic_exchange_explicit(&lock->held, true, memory_order_acquire))
            return;
        if (tries > SPINS + YIELDS)
            doze();
        else if (tries > SPINS)
            sched_yield();
    }
}
