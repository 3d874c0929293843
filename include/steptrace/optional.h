/* How code that is built with STEPTRACE_OPTIONAL and the library find each other. Include
 * <steptrace.h>, not this file. Whatever is named _v1 keeps its layout and meaning.
 * SPDX-License-Identifier: MIT
 *
 * Each module (a program or a shared library) has one slot, which an ELF note leads to. As the
 * library is loaded, it puts its functions into every slot; a module that comes later copies them.
 * Weak symbols would miss a library that is loaded later or with RTLD_LOCAL, as Python does. */
#ifndef STEPTRACE_OPTIONAL_H
#define STEPTRACE_OPTIONAL_H
#pragma GCC system_header

#include <errno.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct steptrace_buffer_v1;
struct steptrace_parent;
struct steptrace_span;

typedef void (*steptrace_function_v1)(void);

struct steptrace_core_v1 {
    const int *steptrace_level_v1;
    struct steptrace_buffer_v1 *(*steptrace_own_buffer_)(void);
    /* Any public function that is not below, by its name; NULL if this release lacks it. */
    steptrace_function_v1 (*steptrace_find_)(const char *);

    void (*steptrace_event_v1)(int, int, uint32_t *, const char *);
    void (*steptrace_value_v1)(int, uint32_t *, const char *, double);
    void (*steptrace_next_v1)(uint32_t *, const char *, const char *);
    void (*steptrace_iteration_begin_v1)(uint32_t *, const char *);
    void (*steptrace_iteration_end_v1)(uint32_t *, const char *);
    uint32_t (*steptrace_named_scope_v1)(const char *);

    void (*steptrace_iteration_begin)(const char *);
    void (*steptrace_iteration_end)(const char *);
    void (*steptrace_begin)(const char *);
    void (*steptrace_end)(const char *);
    void (*steptrace_next)(const char *, const char *);
    void (*steptrace_begin_at)(int, const char *);
    void (*steptrace_end_at)(int, const char *);
    void (*steptrace_begin_on)(const char *, const char *);
    void (*steptrace_pop)(void);
    void (*steptrace_mark)(const char *);
    void (*steptrace_mark_on)(const char *, const char *);
    void (*steptrace_set)(const char *, double);
    void (*steptrace_add)(const char *, double);
    void (*steptrace_bytes)(uint64_t);
    void (*steptrace_add_time)(const char *, uint64_t);
    struct steptrace_parent (*steptrace_here)(void);
    void (*steptrace_begin_under)(struct steptrace_parent, const char *);
    struct steptrace_span (*steptrace_span_begin)(const char *);
    void (*steptrace_span_end)(struct steptrace_span);
    void (*steptrace_declare_wait)(const char *);
    int (*steptrace_active)(void);
    void (*steptrace_meta)(const char *, const char *);
};

/* Once `core` is set it never changes, since the codes in the module's sites are that library's. */
struct steptrace_slot_v1 {
    char steptrace_seal_[16];
    const struct steptrace_core_v1 *steptrace_core_;
};

#define STEPTRACE_SLOT_SEAL_ "steptrace slot 1"
#define STEPTRACE_ONE_A_MODULE_ __attribute__((__weak__, __visibility__("hidden")))

extern struct steptrace_slot_v1 steptrace_own_slot_v1 __attribute__((__visibility__("hidden")));

/* Elf64_Phdr, and the start of dl_phdr_info. <link.h> needs _GNU_SOURCE, and has many names. */
struct steptrace_segment_ {
    uint32_t type_, flags_;
    uint64_t offset_, address_, physical_, file_size_, size_, alignment_;
};

struct steptrace_module_ {
    uintptr_t base_;
    const char *name_;
    const struct steptrace_segment_ *segments_;
    uint16_t count_;
};

STEPTRACE_API int steptrace_each_module_(int (*)(struct steptrace_module_ *, size_t, void *),
                                         void *) __asm__("dl_iterate_phdr");

/* Whether the bytes are in a loaded segment (type 1) that has the flag: 4 to read, 2 to write. */
STEPTRACE_INLINE_ int steptrace_is_mapped_(const struct steptrace_module_ *module, uintptr_t start,
                                           uint64_t size, uint32_t flag)
{
    const struct steptrace_segment_ *segment = module->segments_;
    for (; segment < module->segments_ + module->count_; segment++)
        if (segment->type_ == 1 && segment->flags_ & flag && size <= segment->size_ &&
            start - module->base_ - segment->address_ <= segment->size_ - size)
            return 1;
    return 0;
}

/* Fills whichever is empty, the slot or `*core`, from the other. False if no slot is there. */
STEPTRACE_INLINE_ int steptrace_share_(const struct steptrace_module_ *module, uintptr_t address,
                                       const struct steptrace_core_v1 **core)
{
    struct steptrace_slot_v1 *slot = (struct steptrace_slot_v1 *)address;
    const struct steptrace_core_v1 *held = 0;
    if (!steptrace_is_mapped_(module, address, sizeof *slot, 2) ||
        __builtin_memcmp(slot, STEPTRACE_SLOT_SEAL_, sizeof slot->steptrace_seal_) != 0)
        return 0;
    if (!__atomic_compare_exchange_n(&slot->steptrace_core_, &held, *core, 0, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE) &&
        !*core)
        *core = held;
    return 1;
}

/* For steptrace_each_module_, with the address of a pointer to the library's functions.
 *
 * Our note has three words, its name in three more, and the distances from the next one to the slot
 * and to the module's start. patchelf moves notes, which leaves only their difference right. */
STEPTRACE_ONE_A_MODULE_ int steptrace_visit_v1(struct steptrace_module_ *module, size_t size,
                                               void *core)
{
    const struct steptrace_core_v1 **shared = (const struct steptrace_core_v1 **)core;
    const struct steptrace_segment_ *notes = module->segments_;
    (void)size;
    for (; notes < module->segments_ + module->count_; notes++) {
        uintptr_t at = module->base_ + notes->address_, end = at + notes->size_;
        if (notes->type_ != 4 || !steptrace_is_mapped_(module, at, notes->size_, 4))
            continue;
        for (at = (at + 3) / 4 * 4; at + 32 <= end; at += 4) {
            const int32_t *words = (const int32_t *)at;
            if (words[0] == 10 && words[1] == 8 && words[2] == 1 &&
                __builtin_memcmp(words + 3, "steptrace", 10) == 0 &&
                !steptrace_share_(module, module->base_ + words[6] - words[7], shared))
                steptrace_share_(module, at + 24 + words[6], shared);
        }
    }
    return 0;
}

/* The linker keeps one such group. With -flto, several land in one file. */
#define STEPTRACE_DEFINE_SLOT_()                                                            \
    __asm__(".ifndef steptrace_own_slot_v1\n"                                               \
            ".pushsection .data.steptrace,\"awG\",%progbits,steptrace_own_slot_v1,comdat\n" \
            ".weak steptrace_own_slot_v1\n"                                                 \
            ".hidden steptrace_own_slot_v1, __ehdr_start\n"                                 \
            ".balign 8\n"                                                                   \
            "steptrace_own_slot_v1: .ascii \"" STEPTRACE_SLOT_SEAL_ "\"\n"                  \
            ".quad 0\n"                                                                     \
            ".popsection\n"                                                                 \
            ".pushsection .note.steptrace,\"aG\",%note,steptrace_own_slot_v1,comdat\n"      \
            ".balign 4\n"                                                                   \
            ".long 10, 8, 1\n"                                                              \
            ".ascii \"steptrace\\0\\0\\0\"\n"                                               \
            ".long steptrace_own_slot_v1 - .\n"                                             \
            ".long __ehdr_start - . + 4\n"                                                  \
            ".popsection\n"                                                                 \
            ".endif")

#ifdef STEPTRACE_IS_OPTIONAL_

/* The variable is ignored in a set-user-ID program. Before glibc 2.34, dlsym may be absent.
 * To name dlopen itself would draw a warning in a wholly static link. */
STEPTRACE_API char *steptrace_getenv_(const char *) __asm__("secure_getenv");
static void *steptrace_dlsym_(void *, const char *) __attribute__((__weakref__("dlsym")));

/* Each file of the module calls this, before the module's own constructors. */
STEPTRACE_ONE_A_MODULE_ __attribute__((__constructor__(101))) void steptrace_connect_v1(void)
{
    static int has_looked;
    const struct steptrace_core_v1 *core = 0;
    const char *library;
    void *(*load)(const char *, int);
    int host_errno = errno;
    STEPTRACE_DEFINE_SLOT_();
    if (has_looked)
        return;
    has_looked = 1;
    steptrace_each_module_(steptrace_visit_v1, &core);
    if (core)
        steptrace_each_module_(steptrace_visit_v1, &core);
    else if (steptrace_dlsym_ && (library = steptrace_getenv_("STEPTRACE_RUN_LIBRARY")) &&
             (load = (void *(*)(const char *, int))steptrace_dlsym_(0, "dlopen")))
        load(library, 2 /* RTLD_NOW */);
    errno = host_errno;
}

/* The library's functions, or NULL. As a macro, this crashes nvcc 13. */
STEPTRACE_HELPER_ const struct steptrace_core_v1 *steptrace_found_(void)
{
    return __atomic_load_n(&steptrace_own_slot_v1.steptrace_core_, __ATOMIC_ACQUIRE);
}

/* The CUDA and MPI libraries have no slot, so a call reaches them only if they are linked.
 * `give` is `return`, or empty for a void function. */
#define STEPTRACE_PART_(function) function##_if_linked_
#define STEPTRACE_IF_PART_LINKED_(type, give, function, parameters, arguments, otherwise)   \
    static __typeof__(function) function##_weakly_ __attribute__((__weakref__(#function))); \
    STEPTRACE_INLINE_ type function##_if_linked_ parameters                                 \
    {                                                                                       \
        give function##_weakly_ ? function##_weakly_ arguments : otherwise;                 \
    }

/* A C99 inline function may call this static one: see the end of disabled.h. */
#define steptrace_cuda_enter_ steptrace_cuda_enter_

#endif

#ifdef __cplusplus
}
#endif

#endif
