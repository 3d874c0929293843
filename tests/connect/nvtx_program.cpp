// An ordinary program of ten time steps, annotated through NVTX's C++ API.
// Given NCCL's library, it calls that in each, and exits with 77 if it cannot.
#include <cstdio>
#include <dlfcn.h>
#include <nvtx3/nvtx3.hpp>
#include <sys/wait.h>
#include <unistd.h>

namespace
{

struct solver_domain {
    static constexpr const char *name = "solver";
};
struct sweep_message {
    static constexpr const char *message = "sweep";
};

void solve(int step)
{
    NVTX3_FUNC_RANGE_IN(solver_domain);
    const auto &sweep = nvtx3::registered_string_in<solver_domain>::get<sweep_message>();
    for (int i = 0; i < 3; i++)
        nvtx3::scoped_range_in<solver_domain> range{sweep};
    nvtx3::mark_in<solver_domain>("residual", nvtx3::payload{0.5 * step});
}

void call(void *library, const char *function)
{
    reinterpret_cast<int (*)()>(dlsym(library, function))();
}

} // namespace

int main(int argc, char **argv)
{
    void *nccl = argc > 1 ? dlopen(argv[1], RTLD_LAZY) : nullptr;
    if (argc > 1 && !nccl)
        return 77;

    for (int step = 0; step < 10; step++) {
        nvtx3::scoped_range range{"timestep"};
        nvtx3::unique_range transfer{L"\u00fcbertragen"};
        solve(step);
        usleep(20000); // or a pause between two steps could outweigh all ten
        if (nccl) {
            call(nccl, "ncclGroupStart");
            call(nccl, "ncclGroupEnd");
        }
    }
    std::puts("done");

    // A child that exits normally must add nothing to the report or to the advice.
    std::fflush(stdout);
    if (fork() > 0)
        wait(nullptr);
}
