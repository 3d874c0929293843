/* A lock for short, rarely contended work. It costs half of a mutex, since releasing it is a plain
 * store, and a forked child can simply clear it. All zeros is unlocked. */
#ifndef ST_BASE_LOCK_H
#define ST_BASE_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

struct st_lock {
    atomic_bool held;
};

void st_lock_wait(struct st_lock *lock);

static inline void st_lock(struct st_lock *lock)
{
    if (atomic_exchange_explicit(&lock->held, true, memory_order_acquire))
        st_lock_wait(lock);
}

static inline void st_unlock(struct st_lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif
