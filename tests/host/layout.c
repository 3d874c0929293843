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
}

/* What release 1.0's macros do, spelt out so that it does not follow the header. */
static void append(int op, uint32_t *site, const char *name, double x)
{
    uint64_t **buffer = (uint64_t **)steptrace_thread_v1, *words = buffer[0];
    if (*site && words < buffer[1]) {
        words[0] = steptrace_counter_();
        words[1] = *site;
        if (op >= 4) {
            memcpy(&words[2], &x, sizeof x);
            words[3] = 0;
        }
        buffer[0] = words + (op >= 4 ? 4 : 2);
    } else if (op >= 4) {
        steptrace_value_v1(op, site, name, x);
    } else {
        steptrace_event_v1(1, op, site, name);
    }
}

HOST(was_built_against_1_0)
{
    uint32_t sites[7] = {0};
    for (int i = 0; i < 101; i++) {
        steptrace_iteration_begin_v1(&sites[5], "animate");
        append(1, &sites[0], "solve", 0);
        append(3, &sites[1], "converged", 0);
        append(4, &sites[2], "sweeps", 1.5);
        append(5, &sites[3], "sweeps", 2);
        append(2, &sites[4], "solve", 0);
        steptrace_iteration_end_v1(&sites[6], "animate");
    }
    return 0;
}

TEST(the_library_reads_the_records_of_release_1_0)
{
    const cJSON *loop = json_at(run_clean_host("was_built_against_1_0", 0), "loops/animate");
    assert_number(loop, "steps/solve/calls", 100);
    assert_string(loop, "steps/converged/kind", "mark");
    assert_number(loop, "steps/converged/depth", 2);
    assert_number(loop, "values/sweeps/total", 350);
    ck_assert_int_eq(json_count(loop, "problems"), 0);
}
