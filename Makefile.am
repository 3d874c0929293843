ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -include config.h -I$(srcdir)/include -I$(srcdir)/lib \
	-I$(srcdir)/tests -Ilib $(CJSON_CFLAGS)
# clang believes that its built-in allocators leave errno alone, and would drop our restoring it.
KEEP_ERRNO = -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc -fno-builtin-strdup \
	-fno-builtin-aligned_alloc
# Joining two fields in one vector load stalls the CPU where one has just been stored.
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden -fno-tree-slp-vectorize $(KEEP_ERRNO) $(WARNINGS) \
	-Wstrict-prototypes -Wmissing-prototypes
AM_CXXFLAGS = -pthread $(WARNINGS)

# Fast math would turn our tests for NaN into constants. When linking, it adds code that makes the
# whole host flush small numbers to zero, which only leaving the options out prevents.
override exact_math = $(filter-out -ffast-math -funsafe-math-optimizations,$(1:-Ofast=-O3))
override CFLAGS := $(call exact_math,$(CFLAGS)) -fno-fast-math
override LDFLAGS := $(call exact_math,$(LDFLAGS))

# Threads run our destructors as they exit, so our libraries must outlive a dlclose.
LIBRARY_LDFLAGS = -version-info $(ABI_VERSION) -no-undefined -Wl,-z,nodelete

# The fragments below add to these.
bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
pkginclude_HEADERS =
pkgconfig_DATA =
BUILT_SOURCES =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = CMakeLists.txt LICENSE README.md doc quickstart .ci .clang-format .clang-tidy
TESTS =
INSTALLCHECKS =
BENCHMARKS =

include lib/lib.am
include lib/cuda/cuda.am
include lib/mpi/mpi.am
include lib/connect/connect.am
include lib/pmpi/pmpi.am
include lib/languages/languages.am
include python/python.am
include tools/tools.am
include examples/examples.am
include tests/tests.am

installcheck-local: $(INSTALLCHECKS)

# One at a time, and after all building, so that nothing else loads the machine.
bench: all
	$(MAKE) $(BENCHMARKS:=-build)
	for benchmark in $(BENCHMARKS); do $(MAKE) -s $$benchmark || exit; done

.PHONY: bench $(INSTALLCHECKS) $(BENCHMARKS)
