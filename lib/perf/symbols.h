/* Names the function at a place in an ELF file, with elfutils' libdw. */
#ifndef ST_PERF_SYMBOLS_H
#define ST_PERF_SYMBOLS_H

#include "base/demangler.h"
#include "profile/profile.h"

/* Loads libdw, which only programs that sample need. Returns NULL, or why functions will show as
 * their libraries. Call it once. It takes the dynamic loader's lock, and the others here do not. */
const char *st_symbols_load(void);

/* All zeros, with the first two set, is ready. */
struct st_symbols {
    struct steptrace_profile *profile; /* that owns the names */
    st_demangler *demangle;            /* or NULL */
    struct st_symbol_file *files;
    size_t file_count, file_capacity;
};

/* The number of the file that a process has mapped under `path`, and that can be read at `source`.
 * ST_NONE without memory. */
uint32_t st_symbols_file(struct st_symbols *symbols, const char *path, const char *source);

/* "[libm.so.6]" where no symbol covers it, and "[unknown]" for ST_NONE. NULL without memory. */
const char *st_symbols_name(struct st_symbols *symbols, uint32_t number, uint64_t offset);

void st_symbols_free(struct st_symbols *symbols);

/* Turns a symbol into what its programmer wrote, for the caller to free. NULL without memory. */
char *st_readable_symbol(const char *symbol, st_demangler *demangle);

#endif
