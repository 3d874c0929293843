// An ordinary Kokkos program of ten time steps. Given an argument, it puts no region around them.
#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>
#include <cstdio>
#include <unistd.h>

#ifdef HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace physics
{

using Field = Kokkos::View<double *>;
struct Half {
};

struct Drift {
    Field x;
    KOKKOS_FUNCTION void operator()(int i) const { x(i) += 1; }
    KOKKOS_FUNCTION void operator()(Half, int i) const { x(i) += 0.5; }
};

double advance(const Field &x, const Field &saved)
{
    const int n = x.extent_int(0);
    Kokkos::parallel_for(
        "f", n, KOKKOS_LAMBDA(int i) { x(i) *= 0.5; });
    Kokkos::parallel_for(n, Drift{x});
    Kokkos::parallel_for(Kokkos::RangePolicy<Half>(0, n), Drift{x});
    Kokkos::parallel_scan(
        "offsets", n, KOKKOS_LAMBDA(int, int &offset, bool) { offset++; });
    Kokkos::deep_copy(saved, x);
    Kokkos::Profiling::markEvent("saved");

    double sum = 0;
#ifdef HAVE_NVTX
    nvtxRangePushA("diagnostics");
#endif
    Kokkos::parallel_reduce(
        "energy", n, KOKKOS_LAMBDA(int i, double &part) { part += x(i); }, sum);
#ifdef HAVE_NVTX
    nvtxRangePop();
#endif
    return sum;
}

} // namespace physics

int main(int argc, char **)
{
    Kokkos::ScopeGuard kokkos;
    Kokkos::Tools::declareMetadata("cells", "1000");
    physics::Field x("x", 1000), saved("saved", 1000);
    Kokkos::Profiling::ProfilingSection section("section");
    double energy = 0;
    for (int step = 0; step < 10; step++) {
        if (argc == 1)
            Kokkos::Profiling::pushRegion("timestep");
        energy = physics::advance(x, saved);
        section.start();
        usleep(20000); // or a pause between two steps could outweigh all ten
        section.stop();
        if (argc == 1)
            Kokkos::Profiling::popRegion();
    }
    std::printf("energy %.0f\n", energy);
}
