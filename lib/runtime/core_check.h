/* For the connector and the MPI and CUDA libraries, which may be loaded beside the core of another
 * release. Include it in each file that calls a function which release 1.0 lacks. */
#ifndef ST_RUNTIME_CORE_CHECK_H
#define ST_RUNTIME_CORE_CHECK_H

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

#include "runtime/private.h"

/* Without these, the dynamic loader would refuse the library or end the program before the check.
 */
#pragma weak steptrace_declare_wait
#pragma weak steptrace_private_profile_parse
#pragma weak steptrace_private_profile_text
#pragma weak steptrace_private_pause
#pragma weak steptrace_private_reports_at_finalize
#pragma weak steptrace_private_snapshot_figures
#pragma weak steptrace_private_version
#pragma weak steptrace_span_begin
#pragma weak steptrace_span_end

/* Returns 0 if the core has our private interface. Otherwise it warns, fails as
 * steptrace_private_fail does, and `library` must call no other private function. */
static inline int st_check_core(const char *library)
{
    if (steptrace_private_version && steptrace_private_version() == ST_PRIVATE_VERSION)
        return 0;
    const char *release = steptrace_version();
    Dl_info core = {.dli_fname = "the program"};
    dladdr(release, &core);
    char message[500];
    snprintf(message, sizeof message,
             "%s " PACKAGE_VERSION
             " is switched off, because it was not built with the steptrace %s "
             "in %.250s; take both from one installation, and check LD_LIBRARY_PATH",
             library, release, core.dli_fname);
    steptrace_private_warn(message);
    return steptrace_private_fail(ENOTSUP, message);
}

#endif
