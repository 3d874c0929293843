/* Records one scenario under a scripted clock and prints its JSON. guards.sh checks the figures. */
#include <steptrace.hpp>

#include <stdexcept>
#include <string>
#include <thread>
#include <vector>
#if __cplusplus >= 201703L
#include <string_view>
using view = std::string_view;
#else
using view = std::string;
#endif

static uint64_t now;

static void fail_after(uint64_t ns)
{
    now += ns;
    throw std::runtime_error("diverged");
}

static void throw_through_macros()
{
    STEPTRACE_ITERATION_SCOPE("loop");
    STEPTRACE_SCOPE("outer");
    now += 10;
    STEPTRACE_SCOPE_AT(1, "inner");
    fail_after(5);
}

static void throw_through_guards()
{
    steptrace::iteration_scope iteration(std::string("loop"));
    steptrace::scope outer("outer");
    now += 10;
    steptrace::scope inner(std::string("in") + "ner");
    fail_after(5);
}

static void catch_thrice(void (*thrower)())
{
    for (int i = 0; i < 3; i++) {
        try {
            thrower();
        } catch (const std::runtime_error &) {
            now += 1000;
        }
    }
}

static void names()
{
    const char unterminated[] = {'a', 'b', 'c', 'd'};
    char reused[] = "first";
    steptrace::iteration_scope iteration(view(unterminated + 2, 2));
    steptrace::scope part(view(unterminated, 2));
    steptrace::scope pointer(reused);
    reused[0] = 'F';
    steptrace::scope empty{view()};
    now += 7;
}

/* Either side of the length at which a guard needs the heap. */
static void lengths()
{
    steptrace::iteration_scope iteration("loop");
    for (std::size_t length : {61, 62, 63, 64, 65536})
        steptrace::scope step(std::string(length, 'x'));
}

static void null_name()
{
    steptrace::iteration_scope iteration("loop");
    steptrace::scope outer("outer");
    {
        steptrace::scope none(nullptr);
    }
    now += 7;
}

static void forms()
{
    steptrace_configure("level", "2");
    steptrace::iteration_scope iteration("loop");
    steptrace_parent parent;
    {
        steptrace::scope on("solve", view("liver and more", 5));
        steptrace::scope shown(2, "shown"), hidden(3, "hidden");
        parent = steptrace_here();
        now += 10;
    }
    steptrace::scope under(parent, std::string("worker"));
    now += 4;
}

static void values()
{
    steptrace::iteration_scope iteration("loop");
    steptrace::set(view("cells?", 5), std::size_t(40));
    steptrace::add(std::string("cells"), 2.5f);
    steptrace::mark(view("remesh?", 6));
    steptrace::mark("contact", std::string("wall"));
    steptrace::add_time(std::string("copy"), 30);
    steptrace::declare_wait(view("copy?", 4));
}

static void step_left_open()
{
    steptrace::iteration_scope iteration("loop");
    {
        steptrace::scope outer("outer");
        steptrace_begin("forgotten");
        now += 5;
    }
    now += 100;
}

static void spans()
{
    steptrace::iteration_scope iteration("loop");
    std::vector<steptrace::span> tasks;
    {
        steptrace::scope submit("submit");
        for (int i = 0; i < 3; i++)
            tasks.emplace_back(view("task?", 4));
        now += 1;
    }
    now += 9;
    tasks[0].end();
    tasks[0].end();
    now += 10;
    tasks[1] = steptrace::span("next");
    steptrace::span &same = tasks[1];
    tasks[1] = std::move(same);
    now += 10;
    std::thread([](steptrace::span) {}, std::move(tasks[2])).join();
    now += 10;
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*run)();
    } scenarios[] = {{"macros", [] { catch_thrice(throw_through_macros); }},
                     {"guards", [] { catch_thrice(throw_through_guards); }},
                     {"names", names},
                     {"lengths", lengths},
                     {"null", null_name},
                     {"forms", forms},
                     {"values", values},
                     {"spans", spans},
                     {"open", step_left_open}};
    steptrace_set_clock([](void *) { return now; }, nullptr);
    steptrace_configure("warmup", "0");
    steptrace_configure("output", "none");
    for (const auto &scenario : scenarios) {
        if (argc == 2 && std::strcmp(argv[1], scenario.name) == 0) {
            errno = EDOM;
            scenario.run();
            return errno != EDOM || steptrace_write("json", stdout) != 0;
        }
    }
    return 2;
}
