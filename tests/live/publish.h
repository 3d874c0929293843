/* For tests that link the core, and cannot wait for the publisher's own pace. */
#ifndef ST_TESTS_LIVE_PUBLISH_H
#define ST_TESTS_LIVE_PUBLISH_H

#include "runtime/live_details.h"
#include "runtime/live_figures.h"
#include "runtime/recorder.h"

static inline void publish_everything(void)
{
    pthread_mutex_lock(&st_runtime.control);
    st_recorders_stop();
    for (int round = 0; round < 2; round++) {
        st_live_figures_take_totals();
        st_live_figures_store_totals(st_runtime.live.file);
        st_live_details_store(st_runtime.live.file, UINT64_MAX);
    }
    st_recorders_resume();
    pthread_mutex_unlock(&st_runtime.control);
}

#endif
