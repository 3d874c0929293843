/* The recording functions of <steptrace.h>, and the step for garbage collections. */
#include "core.h"

static PyObject *iteration_begin(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *loop;
    if (!PyArg_ParseTuple(arguments, "s:iteration_begin", &loop))
        return NULL;
    steptrace_iteration_begin(loop);
    st_open_blocks++;
    Py_RETURN_NONE;
}

static PyObject *iteration_end(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *loop;
    if (!PyArg_ParseTuple(arguments, "s:iteration_end", &loop))
        return NULL;
    st_note_end();
    steptrace_iteration_end(loop);
    Py_RETURN_NONE;
}

static PyObject *begin(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    const char *step;
    int level = 1;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "s|i:begin",
                                     (char *[]){"", "level", NULL}, &step, &level))
        return NULL;
    steptrace_begin_at(level, step);
    st_open_blocks++;
    Py_RETURN_NONE;
}

static PyObject *end(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    const char *step;
    int level = 1;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "s|i:end", (char *[]){"", "level", NULL},
                                     &step, &level))
        return NULL;
    st_note_end();
    steptrace_end_at(level, step);
    Py_RETURN_NONE;
}

static PyObject *next(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *ending, *beginning;
    if (!PyArg_ParseTuple(arguments, "ss:next", &ending, &beginning))
        return NULL;
    steptrace_next(ending, beginning);
    Py_RETURN_NONE;
}

static PyObject *pop(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    st_note_end();
    steptrace_pop();
    Py_RETURN_NONE;
}

static PyObject *mark(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    const char *name, *object = NULL;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "s|z:mark", (char *[]){"", "on", NULL},
                                     &name, &object))
        return NULL;
    if (object)
        steptrace_mark_on(name, object);
    else
        steptrace_mark(name);
    Py_RETURN_NONE;
}

static PyObject *record_value(PyObject *arguments, const char *format,
                              void (*record)(const char *, double))
{
    const char *value;
    double x;
    if (!PyArg_ParseTuple(arguments, format, &value, &x))
        return NULL;
    record(value, x);
    Py_RETURN_NONE;
}

static PyObject *set(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return record_value(arguments, "sd:set", steptrace_set);
}

static PyObject *add(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return record_value(arguments, "sd:add", steptrace_add);
}

static PyObject *bytes(PyObject *Py_UNUSED(module), PyObject *number)
{
    uint64_t count;
    if (!st_to_count(number, &count))
        return NULL;
    steptrace_bytes(count);
    Py_RETURN_NONE;
}

static PyObject *add_time(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *step;
    uint64_t ns;
    if (!PyArg_ParseTuple(arguments, "sO&:add_time", &step, st_to_count, &ns))
        return NULL;
    steptrace_add_time(step, ns);
    Py_RETURN_NONE;
}

static PyObject *here(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    steptrace_parent parent = steptrace_here();
    return Py_BuildValue("kk", parent.row, parent.iteration);
}

static PyObject *span_begin(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *step;
    int level;
    if (!PyArg_ParseTuple(arguments, "si:span", &step, &level))
        return NULL;
    /* The level is known only once a call has read the settings. */
    bool is_on = level == 1 || (steptrace_active() && STEPTRACE_ON_(level));
    steptrace_span span = is_on ? steptrace_span_begin(step) : (steptrace_span){0};
    return Py_BuildValue("kkk", span.row, span.iteration, span.start);
}

static PyObject *span_end(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    steptrace_span span;
    if (!PyArg_ParseTuple(arguments, "(kkk)", &span.row, &span.iteration, &span.start))
        return NULL;
    steptrace_span_end(span);
    Py_RETURN_NONE;
}

static PyObject *declare_wait(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *step;
    if (!PyArg_ParseTuple(arguments, "s:declare_wait", &step))
        return NULL;
    steptrace_declare_wait(step);
    Py_RETURN_NONE;
}

static PyObject *active(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    return PyBool_FromLong(steptrace_active());
}

static PyObject *meta(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *key, *value;
    if (!PyArg_ParseTuple(arguments, "sz:meta", &key, &value))
        return NULL;
    steptrace_meta(key, value);
    Py_RETURN_NONE;
}

/* For gc.callbacks. With nothing open it records nothing, or every importer would get a report. */
static PyObject *note_collection(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    static const char step[] = "garbage collection";
    static _Thread_local bool has_begun;
    const char *phase;
    PyObject *details;
    if (!PyArg_ParseTuple(arguments, "sO!", &phase, &PyDict_Type, &details))
        return NULL;
    if (has_begun)
        steptrace_end(step);
    has_begun = st_open_blocks && strcmp(phase, "start") == 0;
    if (has_begun) {
        PyObject *generation = PyDict_GetItemString(details, "generation");
        char object[32];
        snprintf(object, sizeof object, "generation %ld",
                 generation ? PyLong_AsLong(generation) : 0);
        steptrace_begin_on(step, object);
    }
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

enum { WITH_KEYWORDS = METH_VARARGS | METH_KEYWORDS };

PyMethodDef st_record_functions[] = {
    {"iteration_begin", iteration_begin, METH_VARARGS,
     "iteration_begin(loop, /)\n--\n\nBegins one pass of a loop."},
    {"iteration_end", iteration_end, METH_VARARGS,
     "iteration_end(loop, /)\n--\n\nEnds one pass of a loop."},
    {"begin", ST_FUNCTION(begin), WITH_KEYWORDS, "begin(step, /, level=1)\n--\n\nBegins a step."},
    {"end", ST_FUNCTION(end), WITH_KEYWORDS, "end(step, /, level=1)\n--\n\nEnds a step."},
    {"next", next, METH_VARARGS,
     "next(ending, beginning, /)\n--\n\nEnds one step and begins another."},
    {"pop", pop, METH_NOARGS, "pop()\n--\n\nEnds the innermost open step."},
    {"mark", ST_FUNCTION(mark), WITH_KEYWORDS, "mark(name, /, on=None)\n--\n\nA point in time."},
    {"set", set, METH_VARARGS, "set(value, x, /)\n--\n\nStarts a sample of a value."},
    {"add", add, METH_VARARGS,
     "add(value, x, /)\n--\n\nAdds to this iteration's latest sample, or starts one."},
    {"bytes", bytes, METH_O, "bytes(n, /)\n--\n\nBytes moved by the innermost open step."},
    {"add_time", add_time, METH_VARARGS,
     "add_time(step, ns, /)\n--\n\nOne call that was timed elsewhere."},
    {"here", here, METH_NOARGS,
     "here()\n--\n\nThe innermost open step, as a parent for steps on other threads."},
    {"declare_wait", declare_wait, METH_VARARGS,
     "declare_wait(step, /)\n--\n\nSays that steps of this name are waiting, not work."},
    {"active", active, METH_NOARGS, "active()\n--\n\nWhether a value set now would be recorded."},
    {"meta", meta, METH_VARARGS, NULL},
    {"span_begin", span_begin, METH_VARARGS, NULL},
    {"span_end", span_end, METH_VARARGS, NULL},
    {"note_collection", note_collection, METH_VARARGS, NULL},
    {0},
};
