#include "support/test.h"

#include <stdbool.h>
#include <stdlib.h>

static Suite *suite;

void test_register(const TTest *test, int runs)
{
    if (!suite)
        suite = suite_create("steptrace");
    TCase *single = tcase_create(test->name);
    /* Only there to catch a hang: sanitizers and emulators are slow. */
    tcase_set_timeout(single, 300);
    tcase_add_loop_test(single, test, 0, runs);
    suite_add_tcase(suite, single);
}

int main(void)
{
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
