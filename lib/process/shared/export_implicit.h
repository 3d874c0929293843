/* The implicit loop's one iteration is never entered in its loop's state, so an export makes it up.
 */
#ifndef ST_PROCESS_SHARED_EXPORT_IMPLICIT_H
#define ST_PROCESS_SHARED_EXPORT_IMPLICIT_H

#include "process/shared/export_context.h"

/* Whether it holds a step, a mark or a value. */
bool st_implicit_has_content(const struct st_loop_state *loop_state, enum st_scope scope);

/* Completes a loop that has the loop's rows, at export->places. */
bool st_implicit_export(struct st_export *export, const struct st_loop_state *loop_state,
                        enum st_scope scope, uint64_t now_ns, struct st_loop *loop);

void st_implicit_close_window(struct st_implicit *implicit, uint64_t now_ns);

#endif
