/* Jumps past each kind of scope, which only GCC's C compiles. Each function enters a scope named
 * after it ten times, and passes it by at least as often. */
#include <steptrace/cuda.h>
#include <string.h>

void steptrace_cuda_begin(const char *step, struct CUstream_st *stream)
{
    (void)stream;
    steptrace_begin(step);
}

void steptrace_cuda_end(const char *step, struct CUstream_st *stream)
{
    (void)stream;
    steptrace_end(step);
}

#ifndef SCOPE
#define SCOPE(name) (void)(name)
#endif

#define APART static __attribute__((noinline))

static volatile int work;

APART void fill_stack(int byte)
{
    char bytes[1024];
    memset(bytes, byte, sizeof bytes);
    __asm__ __volatile__("" : : "r"(bytes) : "memory");
}

APART void by_goto(int skip)
{
    if (skip)
        goto out;
    SCOPE("by_goto");
out:
    work++;
}

APART void by_case(int skip)
{
    switch (skip) {
    case 0:
        work++;
        SCOPE("by_case");
        break;
    default:
        work--;
    }
}

APART void in_a_loop(void)
{
    for (int i = 0; i < 20; i++) {
        if (i % 2)
            goto next;
        SCOPE("in_a_loop");
    next:
        work++;
    }
}

/* The inner calls must not end the outer call's scope. */
APART void in_recursion(int depth)
{
    if (depth)
        goto deeper;
    SCOPE("in_recursion");
deeper:
    if (depth < 3)
        in_recursion(depth + 1);
}

APART void never_taken(int skip)
{
    if (skip < 0)
        goto out;
    SCOPE("never_taken");
out:
    work++;
}

int main(void)
{
    for (int i = 0; i < 10; i++) {
        /* The second jump finds what the call before it left on the stack. */
        for (int call = 0; call < 3; call++)
            by_goto(call != 1);
        fill_stack(i * 0x33);
        for (int call = 0; call < 3; call++)
            by_case(call != 1);
        fill_stack(i * 0x33);
        in_recursion(0);
        never_taken(i);
    }
    in_a_loop();
    return 0;
}
