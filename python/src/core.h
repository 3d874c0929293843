/* The extension steptrace._core, on CPython's stable ABI. _core.pyi has its signatures. */
#ifndef ST_PYTHON_CORE_H
#define ST_PYTHON_CORE_H

#define Py_LIMITED_API 0x030A0000
#include <Python.h>

#include <stdbool.h>
#include <steptrace/profile.h>

/* As in lib/runtime/private.h, which is not installed. */
/* NOLINTBEGIN(readability-redundant-declaration) */
STEPTRACE_API int steptrace_private_write_frames(const steptrace_profile *profile, FILE *out);
STEPTRACE_API void steptrace_private_act_as_worker(void);
STEPTRACE_API void steptrace_private_end_run(void);
/* NOLINTEND(readability-redundant-declaration) */

/* Python's tables hold every function under one type. */
#define ST_FUNCTION(function) ((PyCFunction)(void (*)(void))(function))

/* How many steps and iterations Python code has open on this thread. */
extern _Thread_local long st_open_blocks;

static inline void st_note_end(void)
{
    st_open_blocks -= st_open_blocks > 0;
}

/* Raises the library's last failure, whose errno was `code`, and returns NULL. */
PyObject *st_raise(int code);

/* A converter for "O&": any integer from 0 to 2^64 - 1, as a uint64_t. */
int st_to_count(PyObject *number, void *count);

extern PyMethodDef st_record_functions[], st_control_functions[], st_profile_functions[];

int st_add_blocks(PyObject *module);

#endif
