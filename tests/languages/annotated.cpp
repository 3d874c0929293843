/* All of <steptrace.hpp>. With BARE, the same work without it. */
#include <steptrace.hpp>

/* Enough of a string to be a name, and quicker to compile. */
struct text {
    const char *start;
    std::size_t length;
    const char *data() const { return start; }
    std::size_t size() const { return length; }
};

extern "C" double work(int i);
extern "C" double simulate(int n, const text &name);

double simulate(int n, const text &name)
{
    double sum = 0;
    (void)name;
    for (int i = 0; i < n; i++) {
#ifndef BARE
        steptrace::iteration_scope iteration(name);
        steptrace::scope plain("step"), on(name, "object"), at(2, name);
        steptrace::scope under(steptrace_here(), name);
        steptrace::span task(name), moved(static_cast<steptrace::span &&>(task));
        task = steptrace::span("next");
        moved.end();
        steptrace::mark(name);
        steptrace::mark("mark", name);
        steptrace::set(name, sum);
        steptrace::add(name, name.length);
        steptrace::add_time(name, 100);
        steptrace::declare_wait(name);
#endif
        sum += work(i);
    }
    return sum;
}
