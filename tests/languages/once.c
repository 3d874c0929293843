/* Succeeds if each number argument is evaluated exactly once. */
#include <steptrace.h>

static int evaluations;

static int number(void)
{
    return ++evaluations;
}

static int evaluated_once(const char *what)
{
    int count = evaluations;
    evaluations = 0;
    if (count != 1)
        printf("%s evaluated its number %d times\n", what, count);
    return count == 1;
}

#define TRY(statement) \
    {                  \
        statement;     \
    }                  \
    good &= evaluated_once(#statement)

int main(void)
{
    int good = 1;
    /* A macro takes another path once it has resolved its name. */
    for (int pass = 0; pass < 2; pass++) {
        TRY(STEPTRACE_SET("x", number()));
        TRY(STEPTRACE_ADD("x", number()));
        TRY(STEPTRACE_BEGIN_AT(number(), "step"));
        TRY(STEPTRACE_BYTES(number()));
        TRY(STEPTRACE_END_AT(number(), "step"));
        TRY(STEPTRACE_SCOPE_AT(number(), "step"));
        TRY(STEPTRACE_SCOPE_NAMED(number() ? "step" : ""));
        TRY(steptrace_set("x", number()));
        TRY(steptrace_add("x", number()));
        TRY(steptrace_begin_at(number(), "step"));
        TRY(steptrace_bytes(number()));
        TRY(steptrace_end_at(number(), "step"));
        TRY(steptrace_add_time("step", number()));
    }
    return !good;
}
