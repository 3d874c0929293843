/* The control functions of <steptrace.h>. Those that may wait for a report let go of the GIL. */
#include "core.h"

#include <stdatomic.h>

static PyObject *clock_function;
static _Atomic uint64_t latest_ns;
static atomic_bool has_clock; /* other threads may ask while the interpreter ends */

static PyObject *take_gil_back(PyThreadState *thread, int status)
{
    int code = errno;
    PyEval_RestoreThread(thread);
    return status ? st_raise(code) : Py_NewRef(Py_None);
}

static PyObject *configure(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *key, *value;
    if (!PyArg_ParseTuple(arguments, "sy:configure", &key, &value))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    return take_gil_back(thread, steptrace_configure(key, value));
}

static PyObject *apply_option(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    char *argv[] = {"", NULL, NULL};
    if (!PyArg_ParseTuple(arguments, "y", &argv[1]))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    return take_gil_back(thread, steptrace_parse_args(&(int){2}, argv));
}

static PyObject *help(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    return PyUnicode_FromString(steptrace_help());
}

static PyObject *flush(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    PyThreadState *thread = PyEval_SaveThread();
    return take_gil_back(thread, steptrace_flush());
}

static PyObject *call(void (*function)(void))
{
    PyThreadState *thread = PyEval_SaveThread();
    function();
    return take_gil_back(thread, 0);
}

static PyObject *reset(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    return call(steptrace_reset);
}

static PyObject *act_as_worker(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    st_open_blocks = 0;
    return call(steptrace_private_act_as_worker);
}

static PyObject *end_run(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    return call(steptrace_private_end_run);
}

static PyObject *now_ns(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    return PyLong_FromUnsignedLongLong(steptrace_now_ns());
}

static PyObject *last_ns(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *loop, *step = NULL;
    if (!PyArg_ParseTuple(arguments, "s|z:last_ns", &loop, &step))
        return NULL;
    int64_t ns = steptrace_last_ns(loop, step);
    return ns < 0 ? Py_NewRef(Py_None) : PyLong_FromLongLong(ns);
}

/* Time stands still if the function fails, and once it is gone. */
static uint64_t read_clock(void *Py_UNUSED(argument))
{
    if (!has_clock)
        return latest_ns;
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *type, *error, *traceback, *function = Py_XNewRef(clock_function);
    PyErr_Fetch(&type, &error, &traceback);
    PyObject *reading = function ? PyObject_CallNoArgs(function) : NULL;
    uint64_t ns = latest_ns;
    if (reading && st_to_count(reading, &ns)) {
        latest_ns = ns;
    } else if (function) {
        PyErr_WriteUnraisable(function);
        ns = latest_ns;
    }
    Py_XDECREF(reading);
    Py_XDECREF(function);
    PyErr_Restore(type, error, traceback);
    PyGILState_Release(state);
    return ns;
}

static PyObject *hold_clock(PyObject *Py_UNUSED(module), PyObject *function)
{
    PyObject *earlier = clock_function;
    has_clock = function != Py_None;
    clock_function = has_clock ? Py_NewRef(function) : NULL;
    Py_XDECREF(earlier);
    Py_RETURN_NONE;
}

static PyObject *set_clock(PyObject *module, PyObject *function)
{
    if (function != Py_None && !PyCallable_Check(function))
        return PyErr_Format(PyExc_TypeError, "a clock is a function or None, not %R", function);
    /* The argument tells one function from another. A refusal shows only in errno. */
    PyThreadState *thread = PyEval_SaveThread();
    errno = 0;
    steptrace_set_clock(function == Py_None ? NULL : read_clock, function);
    PyObject *accepted = take_gil_back(thread, errno);
    Py_XDECREF(accepted);
    return accepted ? hold_clock(module, function) : NULL;
}

PyMethodDef st_control_functions[] = {
    {"help", help, METH_NOARGS, "help()\n--\n\nText about the --steptrace- options."},
    {"flush", flush, METH_NOARGS,
     "flush()\n--\n\nCloses the window and writes the configured outputs."},
    {"reset", reset, METH_NOARGS, "reset()\n--\n\nForgets every record. Settings and meta stay."},
    {"now_ns", now_ns, METH_NOARGS, "now_ns()\n--\n\nNanoseconds from an arbitrary origin."},
    {"last_ns", last_ns, METH_VARARGS,
     "last_ns(loop, step=None, /)\n--\n\n"
     "The time of a step in the loop's last iteration, or of that. None if it did not run."},
    {"set_clock", set_clock, METH_O,
     "set_clock(now_ns, /)\n--\n\n"
     "Replaces the clock, before the first record or after a reset. None restores ours."},
    {"hold_clock", hold_clock, METH_O, NULL},
    {"configure", configure, METH_VARARGS, NULL},
    {"apply_option", apply_option, METH_VARARGS, NULL},
    {"act_as_worker", act_as_worker, METH_NOARGS, NULL},
    {"end_run", end_run, METH_NOARGS, NULL},
    {0},
};
