#!/bin/sh
# A program that is linked to the real Kokkos.
# shellcheck source=tests/connect/common.sh
. "${top_srcdir:?}/tests/connect/common.sh"
need_program kokkos-program Kokkos
program=$programs/kokkos-program

run 0 --iteration timestep -o run.json -- "$program"
printed "energy 2997"
holds 'loop("timestep") | .iterations == 9 and .warmup_iterations == 1'
holds 'loop("timestep") | [row("f", "offsets", "energy", "saved", "section").calls] == [9,9,9,9,9]'
holds 'loop("timestep") | [row("physics::Drift", "physics::Drift/physics::Half").calls] == [9,9]'
holds 'loop("timestep") | row("deep_copy x to saved").bytes == 9 * 8000'
holds '.run.meta.cells == "1000"'
if test -x "$programs/nvtx-program"; then
    holds 'loop("timestep") | .steps[row("energy").parent].name == "diagnostics"'
fi

export STEPTRACE_KOKKOS_FENCE=on
run 0 --iteration physics::Drift -o run.json -- "$program" no-region
holds 'loop("physics::Drift") | .iterations == 8 and [row("physics::Drift", "f").calls] == [8,8]'
holds '[.loops[].steps[].name | select(test("Fence"))] == []'

run 0 -- "$program"
said '"timestep" (10 times, around other ranges) covers '
