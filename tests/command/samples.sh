#!/bin/sh
# Samples on the real kernel, in the program and from outside it.
# shellcheck source=tests/command/perf.sh disable=SC2086
. "${top_srcdir:?}/tests/command/perf.sh"
need samples

cat >slow.c <<'END'
#include <fcntl.h>
#include <unistd.h>
void steptrace_mark(const char *);
__attribute__((constructor)) static void start(void)
{
    close(creat("constructing", 0600));
    usleep(200000);
    steptrace_mark("loaded");
}
END
$CC -shared -fPIC slow.c -o libslow.so

for trouble in '' forks closes loads leaves threads; do
    measured "$trouble" STEPTRACE_MEASURE=samples
    holds "$(row solve).functions[0].name == \"relax\" and .run.samples.lost == 0"
    holds '.run.peak_resident_bytes > 0'
done
holds "$(row 'on a thread').functions[0].name == \"relax\""

unprivileged steptrace run --measure samples -o own.json -- "$top_builddir/tests/command/measured" 2>err
[ ! -s err ] || fail "a program that records has a message"
expect 0 report own.json
prints relax
expect 0 report -f json own.json
same out own.json

cat >spin.h <<'END'
#include <time.h>
#define SPIN for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;) \
    for (volatile int i = 0; i < 50000; i = i + 1) {}
END
cat >library.c <<'END'
#include "spin.h"
__attribute__((noinline)) static void hidden(void) { SPIN }
void ENTRY(void) { hidden(); }
END
cat >plain.cpp <<'END'
#include <cstdlib>
#include <pthread.h>
#include <thread>
#include "spin.h"
extern "C" void whole(), stripped();
namespace tree { __attribute__((noinline)) void rebuild(int) { SPIN } }
int main() {
    whole();
    std::thread(stripped).join();
    std::thread([] { tree::rebuild(1); std::exit(3); }).detach();
    pthread_exit(nullptr);
}
END
$CC -shared -fPIC -DENTRY=whole library.c -o libwhole.so
$CC -shared -fPIC -DENTRY=stripped -s library.c -o libstripped.so
$CXX plain.cpp -pthread -no-pie -L. -lwhole -lstripped -Wl,-rpath,"$PWD" -o plain

status=0
STEPTRACE_MEASURE=os,SAMPLES unprivileged steptrace run -o table,plain.json -- sh -c './plain; exit $?' \
    2>err || status=$?
[ $status = 3 ] || fail "status $status"
says 'tree::rebuild(int)'
rm plain ./*.so
expect 0 report -f json plain.json
holds '.loops[0].steps[1].functions[:3] | map(.name) | sort ==
    ["[libstripped.so]", "hidden", "tree::rebuild(int)"]'
