/* Every macro and recording function, as C and as C++. With BARE, the same work without them. */
#include <steptrace.h>

double work(int i);
double simulate(int n, const char *name);

#ifdef BARE

double simulate(int n, const char *name)
{
    double sum = 0;
    (void)name;
    for (int i = 0; i < n; i++)
        sum += work(i);
    return sum;
}

#else

double simulate(int n, const char *name)
{
    double sum = 0;
    steptrace_meta("name", name);
    steptrace_declare_wait(name);
    for (int i = 0; i < n; i++) {
        STEPTRACE_ITERATION_SCOPE("outer");
        STEPTRACE_SCOPE("one");
        STEPTRACE_SCOPE_AT(n, "two");
        STEPTRACE_FUNCTION_SCOPE();
        STEPTRACE_SCOPE_NAMED(name);
        STEPTRACE_ITERATION_BEGIN("inner");
        STEPTRACE_BEGIN("first");
        STEPTRACE_BEGIN_AT(2, "detail");
        sum += work(i);
        STEPTRACE_END_AT(2, "detail");
        STEPTRACE_NEXT("first", "second");
        STEPTRACE_MARK("mark");
        STEPTRACE_SET("sum", sum);
        STEPTRACE_ADD("count", i);
        STEPTRACE_BYTES(i);
        STEPTRACE_END("second");
        STEPTRACE_ITERATION_END("inner");

        steptrace_iteration_begin(name);
        steptrace_begin(name);
        steptrace_next(name, name);
        steptrace_begin_at(2, name);
        steptrace_end_at(2, name);
        steptrace_begin_on(name, name);
        steptrace_pop();
        steptrace_begin_under(steptrace_here(), name);
        steptrace_pop();
        steptrace_span_end(steptrace_span_begin(name));
        steptrace_mark(name);
        steptrace_mark_on(name, name);
        if (steptrace_active())
            steptrace_set(name, work(-1));
        steptrace_add(name, sum);
        steptrace_bytes(8);
        steptrace_add_time(name, 100);
        steptrace_end(name);
        steptrace_iteration_end(name);
    }
    return sum;
}

#endif
