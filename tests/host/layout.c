/* What <steptrace/inline.h> compiles into programs. A change here breaks them: add a _v2 instead.
 */
#include <stddef.h>

#include "host/host.h"

#define HAS_TYPE(expression, ...) __builtin_types_compatible_p(__typeof__(expression), __VA_ARGS__)

TEST(the_op_codes_are_fixed)
{
    ck_assert_int_eq(STEPTRACE_OP_BEGIN_V1, 1);
    ck_assert_int_eq(STEPTRACE_OP_END_V1, 2);
    ck_assert_int_eq(STEPTRACE_OP_MARK_V1, 3);
    ck_assert_int_eq(STEPTRACE_OP_SET_V1, 4);
    ck_assert_int_eq(STEPTRACE_OP_ADD_V1, 5);
}

TEST(the_structures_are_fixed)
{
    ck_assert_uint_eq(sizeof(struct steptrace_record_v1), 16);
    ck_assert_uint_eq(offsetof(struct steptrace_record_v1, stamp), 0);
    ck_assert_uint_eq(offsetof(struct steptrace_record_v1, code), 8);
    ck_assert_uint_eq(sizeof(struct steptrace_buffer_v1), 16);
    ck_assert_uint_eq(offsetof(struct steptrace_buffer_v1, cursor), 0);
    ck_assert_uint_eq(offsetof(struct steptrace_buffer_v1, limit), 8);
    ck_assert_uint_eq(sizeof(steptrace_parent), 16);
    ck_assert_uint_eq(offsetof(steptrace_parent, row), 0);
    ck_assert_uint_eq(offsetof(steptrace_parent, iteration), 8);
    ck_assert_uint_eq(sizeof(steptrace_span), 24);
}

TEST(the_entry_points_are_fixed)
{
    ck_assert(HAS_TYPE(steptrace_level_v1, int));
    ck_assert(HAS_TYPE(steptrace_thread_v1, struct steptrace_buffer_v1 *));
    ck_assert(HAS_TYPE(steptrace_event_v1, void(int, int, uint32_t *, const char *)));
    ck_assert(HAS_TYPE(steptrace_value_v1, void(int, uint32_t *, const char *, double)));
    ck_assert(HAS_TYPE(steptrace_next_v1, void(uint32_t *, const char *, const char *)));
    ck_assert(HAS_TYPE(steptrace_iteration_begin_v1, void(uint32_t *, const char *)));
    ck_assert(HAS_TYPE(steptrace_iteration_end_v1, void(uint32_t *, const char *)));
    ck_assert(HAS_TYPE(steptrace_named_scope_v1, uint32_t(const char *)));
}
