/* Profiles, as capsules. The work is done without the GIL. */
#include "core.h"

static const char capsule_name[] = "steptrace_profile";

static void release(PyObject *capsule)
{
    steptrace_profile_free(PyCapsule_GetPointer(capsule, capsule_name));
}

static int to_profile(PyObject *capsule, void *profile)
{
    return (*(void **)profile = PyCapsule_GetPointer(capsule, capsule_name)) != NULL;
}

static PyObject *wrap(PyThreadState *thread, steptrace_profile *profile)
{
    int code = errno;
    PyEval_RestoreThread(thread);
    if (!profile)
        return st_raise(code);
    PyObject *capsule = PyCapsule_New(profile, capsule_name, release);
    if (!capsule)
        steptrace_profile_free(profile);
    return capsule;
}

static PyObject *snapshot(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    PyThreadState *thread = PyEval_SaveThread();
    return wrap(thread, steptrace_profile_snapshot());
}

static PyObject *load(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path;
    if (!PyArg_ParseTuple(arguments, "y:load", &path))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    return wrap(thread, steptrace_profile_load(path));
}

static PyObject *parse(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    char *text;
    if (!PyArg_ParseTuple(arguments, "s", &text))
        return NULL;
    FILE *in = fmemopen(text, strlen(text), "r");
    if (!in)
        return PyErr_NoMemory();
    PyThreadState *thread = PyEval_SaveThread();
    PyObject *capsule = wrap(thread, steptrace_profile_read(in));
    fclose(in);
    return capsule;
}

/* No other thread may have `into` yet. */
static PyObject *merge(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    steptrace_profile *into, *from;
    int ranks;
    if (!PyArg_ParseTuple(arguments, "O&O&p", to_profile, &into, to_profile, &from, &ranks))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    steptrace_merge_mode mode = ranks ? STEPTRACE_MERGE_RANKS : STEPTRACE_MERGE_RUNS;
    int status = steptrace_profile_merge(into, from, mode), code = errno;
    PyEval_RestoreThread(thread);
    return status ? st_raise(code) : Py_NewRef(Py_None);
}

/* Without a format, the frames' figures. */
static PyObject *render(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    steptrace_profile *profile;
    const char *format = NULL;
    if (!PyArg_ParseTuple(arguments, "O&|s:format", to_profile, &profile, &format))
        return NULL;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return PyErr_NoMemory();
    PyThreadState *thread = PyEval_SaveThread();
    int status = format ? steptrace_profile_write(profile, format, out)
                        : steptrace_private_write_frames(profile, out);
    int code = errno;
    fclose(out);
    PyEval_RestoreThread(thread);
    PyObject *result = status ? st_raise(code)
                       : text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)size, "backslashreplace")
                              : PyErr_NoMemory();
    free(text);
    return result;
}

PyMethodDef st_profile_functions[] = {
    {"snapshot", snapshot, METH_NOARGS, NULL}, {"load", load, METH_VARARGS, NULL},
    {"parse", parse, METH_VARARGS, NULL},      {"merge", merge, METH_VARARGS, NULL},
    {"render", render, METH_VARARGS, NULL},    {0},
};
