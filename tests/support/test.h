/* Check cases that register themselves. Each runs in a process of its own.
 * CK_RUN_CASE=NAME runs one. */
#ifndef ST_TESTS_TEST_H
#define ST_TESTS_TEST_H

#include <check.h>
#include <string.h>

void test_register(const TTest *test, int runs);

/* Runs the body `runs` times, with _i counting from 0. */
#define TEST_LOOP(name, runs)                                               \
    static void name##_body(int);                                           \
    __attribute__((constructor)) static void name##_register(void)          \
    {                                                                       \
        static const TTest test = {#name, name##_body, __FILE__, __LINE__}; \
        test_register(&test, runs);                                         \
    }                                                                       \
    static void name##_body(int _i __attribute__((unused)))

#define TEST(name) TEST_LOOP(name, 1)

#define assert_contains(text, part) \
    ck_assert_msg(strstr(text, part) != NULL, "no \"%.200s\" in:\n%.3000s", part, text)
#define assert_lacks(text, part) \
    ck_assert_msg(strstr(text, part) == NULL, "\"%.200s\" in:\n%.3000s", part, text)

#endif
