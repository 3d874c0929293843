#include "perf/symbols.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/keyword.h"

struct symbol {
    uint64_t offset, size; /* in the file */
    const char *text;      /* libdw's */
    const char *name;      /* the profile's, once it is asked for */
};

struct st_symbol_file {
    char *path, *source;
    bool is_read;
    struct Dwfl *session;
    struct symbol *symbols; /* by offset */
    size_t count, capacity;
};

#ifdef HAVE_ELFUTILS_LIBDWFL_H

#include <dlfcn.h>
#include <elfutils/libdwfl.h>

#define CALLS(CALL)                    \
    CALL(dwfl_begin)                   \
    CALL(dwfl_end)                     \
    CALL(dwfl_report_elf)              \
    CALL(dwfl_build_id_find_debuginfo) \
    CALL(dwfl_module_getelf)           \
    CALL(dwfl_module_getsymtab)        \
    CALL(dwfl_module_getsym_info)      \
    CALL(gelf_getphdr)

#define DECLARE(call) __typeof__(call) *(call);
static struct {
    CALLS(DECLARE)
    Dwfl_Callbacks callbacks;
    _Atomic bool is_loaded;
} dw;

const char *st_symbols_load(void)
{
    void *library = dlopen("libdw.so.1", RTLD_NOW);
    bool whole = library;
#define FIND(call) whole = whole && (*(void **)&dw.call = dlsym(library, #call));
    CALLS(FIND)
    dlerror();
    /* Unlike the standard one, this search never asks a server. */
    dw.callbacks.find_debuginfo = dw.dwfl_build_id_find_debuginfo;
    dw.is_loaded = whole;
    return whole ? NULL : "libdw.so.1 cannot be loaded; install libdw1 or elfutils-libs";
}

static bool add_segment(struct st_symbol_file *file, Dwfl_Module *module, const GElf_Phdr *segment,
                        GElf_Addr bias)
{
    for (int i = dw.dwfl_module_getsymtab(module); --i > 0;) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *text =
            dw.dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (!text || !*text || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_size ||
            address - bias - segment->p_vaddr >= segment->p_filesz)
            continue;
        if (!ST_RESERVE(file->symbols, file->capacity, file->count + 1))
            return false;
        file->symbols[file->count++] = (struct symbol){
            address - bias - segment->p_vaddr + segment->p_offset, symbol.st_size, text, NULL};
    }
    return true;
}

static bool read_symbols(struct st_symbol_file *file)
{
    file->session = dw.is_loaded && *file->source == '/' ? dw.dwfl_begin(&dw.callbacks) : NULL;
    Dwfl_Module *module =
        file->session ? dw.dwfl_report_elf(file->session, "", file->source, -1, 0, true) : NULL;
    GElf_Addr bias;
    Elf *elf = module ? dw.dwfl_module_getelf(module, &bias) : NULL;
    GElf_Phdr segment;
    for (int i = 0; elf && dw.gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
            !add_segment(file, module, &segment, bias))
            return false;
    return true;
}

static void close_file(struct st_symbol_file *file)
{
    if (file->session)
        dw.dwfl_end(file->session);
}

#else

const char *st_symbols_load(void)
{
    return "this steptrace was built without libdw; install libdw-dev or elfutils-devel, and build "
           "it again";
}

static bool read_symbols(struct st_symbol_file *file)
{
    return file != NULL;
}

static void close_file(struct st_symbol_file *file)
{
    (void)file;
}

#endif

uint32_t st_symbols_file(struct st_symbols *symbols, const char *path, const char *source)
{
    for (uint32_t at = 0; at < symbols->file_count; at++)
        if (strcmp(symbols->files[at].path, path) == 0)
            return at;
    struct st_symbol_file file = {.path = strdup(path), .source = strdup(source)};
    if (file.path && file.source &&
        ST_RESERVE(symbols->files, symbols->file_capacity, symbols->file_count + 1)) {
        symbols->files[symbols->file_count] = file;
        return symbols->file_count++;
    }
    free(file.path);
    free(file.source);
    return ST_NONE;
}

/* Of one function's names the shortest comes last, and is found: malloc, not __libc_malloc. */
static int by_offset(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->offset != b->offset)
        return ST_COMPARE(a->offset, b->offset);
    size_t first = strcspn(a->text, "@"), second = strcspn(b->text, "@");
    return first != second ? (first > second ? -1 : 1) : strcmp(a->text, b->text);
}

static struct symbol *symbol_at(const struct st_symbol_file *file, uint64_t offset)
{
    size_t low = 0, high = file->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (file->symbols[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    struct symbol *before = low ? &file->symbols[low - 1] : NULL;
    return before && offset - before->offset < before->size ? before : NULL;
}

char *st_readable_symbol(const char *symbol, st_demangler *demangle)
{
    /* A version, or the compiler's name for a part or a copy, follows one of these. */
    char *plain = strndup(symbol, 1 + strcspn(symbol + 1, "@."));
    if (!plain)
        return NULL;
    int status;
    char *readable =
        demangle && st_starts_with(plain, "_Z") ? demangle(plain, NULL, NULL, &status) : NULL;
    const char *procedure = st_starts_with(plain, "__") ? strstr(plain + 2, "_MOD_") : NULL;
    if (procedure && asprintf(&readable, "%.*s::%s", (int)(procedure - plain - 2), plain + 2,
                              procedure + strlen("_MOD_")) < 0)
        readable = NULL;
    if (!readable)
        return plain;
    free(plain);
    return readable;
}

static const char *library_name(struct st_symbols *symbols, const char *path)
{
    const char *base = strrchr(path, '/');
    char name[300];
    snprintf(name, sizeof name, "[%.290s]", base ? base + 1 : "unknown");
    return st_profile_string(symbols->profile, *path == '[' ? path : name);
}

const char *st_symbols_name(struct st_symbols *symbols, uint32_t number, uint64_t offset)
{
    if (number == ST_NONE)
        return library_name(symbols, "");
    struct st_symbol_file *file = &symbols->files[number];
    if (!file->is_read) {
        file->is_read = true;
        if (!read_symbols(file))
            return NULL;
        if (file->count)
            qsort(file->symbols, file->count, sizeof *file->symbols, by_offset);
    }
    struct symbol *symbol = symbol_at(file, offset);
    if (!symbol)
        return library_name(symbols, file->path);
    if (!symbol->name) {
        char *readable = st_readable_symbol(symbol->text, symbols->demangle);
        symbol->name = readable ? st_profile_string(symbols->profile, readable) : NULL;
        free(readable);
    }
    return symbol->name;
}

void st_symbols_free(struct st_symbols *symbols)
{
    for (size_t i = 0; i < symbols->file_count; i++) {
        close_file(&symbols->files[i]);
        free(symbols->files[i].symbols);
        free(symbols->files[i].path);
        free(symbols->files[i].source);
    }
    free(symbols->files);
}
