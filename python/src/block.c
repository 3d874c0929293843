/* The fast path of `with steptrace.step(name)`. _blocks.py subclasses Block for all the rest. */
#include "core.h"

enum { CACHED_STEPS = 4096 };

/* The code flags of a generator, a coroutine and an asynchronous generator. */
enum { RESUMABLE = 0x20 | 0x80 | 0x200 };

struct block {
    PyObject base;
    PyObject *arguments; /* keeps the texts alive */
    const char *name, *object;
    int level, is_iteration, has_parent;
    steptrace_parent parent;
    uint32_t begin_site, end_site;
    PyObject *plain_code; /* the last that entered it and cannot be suspended */
    long resumable_entries;
};

static PyObject *cache, *make_step;

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords))
{
    struct block *block = (struct block *)PyType_GenericAlloc(type, 0);
    PyObject *parent;
    if (!block)
        return NULL;
    block->arguments = Py_NewRef(arguments);
    bool is_good = PyArg_ParseTuple(arguments, "spizO", &block->name, &block->is_iteration,
                                    &block->level, &block->object, &parent);
    block->has_parent = is_good && parent != Py_None;
    if (block->has_parent)
        is_good = PyArg_Parse(parent, "(kk);a parent comes from steptrace.here()",
                              &block->parent.row, &block->parent.iteration);
    if (!is_good)
        Py_CLEAR(block);
    return (PyObject *)block;
}

static void destroy(PyObject *self)
{
    struct block *block = (struct block *)self;
    PyTypeObject *type = Py_TYPE(self);
    freefunc release;
    *(void **)&release = PyType_GetSlot(type, Py_tp_free);
    Py_XDECREF(block->arguments);
    Py_XDECREF(block->plain_code);
    release(self);
    Py_DECREF(type);
}

static PyObject *begin(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    struct block *block = (struct block *)self;
    st_open_blocks++;
    if (block->is_iteration)
        steptrace_iteration_begin_(&block->begin_site, block->name);
    else if (block->has_parent)
        steptrace_begin_under(block->parent, block->name);
    else if (block->object)
        steptrace_begin_on(block->name, block->object);
    else
        steptrace_event_(block->level, STEPTRACE_OP_BEGIN_V1, &block->begin_site, block->name);
    Py_RETURN_NONE;
}

static PyObject *end(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    struct block *block = (struct block *)self;
    if (block->is_iteration)
        steptrace_iteration_end_(&block->end_site, block->name);
    else
        steptrace_event_(block->level, STEPTRACE_OP_END_V1, &block->end_site, block->name);
    st_note_end();
    Py_RETURN_NONE;
}

/* 1 if the frame is a generator's or a coroutine's, 0 if not, and -1 for an error. */
static int is_resumable(struct block *block, PyFrameObject *frame)
{
    PyObject *code = (PyObject *)PyFrame_GetCode(frame);
    long flags = 0;
    if (code != block->plain_code) {
        PyObject *number = PyObject_GetAttrString(code, "co_flags");
        flags = number ? PyLong_AsLong(number) : -1;
        Py_XDECREF(number);
    }
    if (!(flags & RESUMABLE)) {
        PyObject *earlier = block->plain_code;
        block->plain_code = code;
        code = earlier;
    }
    Py_XDECREF(code);
    return flags < 0 ? -1 : (flags & RESUMABLE) != 0;
}

static PyObject *enter(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    struct block *block = (struct block *)self;
    PyFrameObject *frame = PyEval_GetFrame();
    int resumable = frame ? is_resumable(block, frame) : 0;
    if (resumable <= 0)
        return resumable ? NULL : begin(self, NULL);
    PyObject *result = PyObject_CallMethod(self, "_enter_resumable", "O", frame);
    block->resumable_entries += result != NULL;
    return result;
}

static PyObject *leave(PyObject *self, PyObject *const *Py_UNUSED(exception),
                       Py_ssize_t Py_UNUSED(count))
{
    struct block *block = (struct block *)self;
    PyFrameObject *frame = block->resumable_entries ? PyEval_GetFrame() : NULL;
    int resumable = frame ? is_resumable(block, frame) : 0;
    if (resumable <= 0)
        return resumable ? NULL : end(self, NULL);
    block->resumable_entries--;
    return PyObject_CallMethod(self, "_exit_resumable", "O", frame);
}

static PyObject *call_make_step(PyObject *const *arguments, Py_ssize_t count, PyObject *keys)
{
    PyObject *positional = PyTuple_New(count), *keywords = PyDict_New();
    bool is_good = positional && keywords;
    for (Py_ssize_t i = 0; is_good && i < count; i++)
        PyTuple_SetItem(positional, i, Py_NewRef(arguments[i]));
    for (Py_ssize_t i = 0; is_good && keys && i < PyTuple_Size(keys); i++)
        is_good = PyDict_SetItem(keywords, PyTuple_GetItem(keys, i), arguments[count + i]) == 0;
    PyObject *step = is_good ? PyObject_Call(make_step, positional, keywords) : NULL;
    Py_XDECREF(positional);
    Py_XDECREF(keywords);
    return step;
}

/* A block has no state of its own while it is open, so all uses of a name share one. */
static PyObject *step(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count,
                      PyObject *keys)
{
    bool is_plain = count == 1 && !keys && PyUnicode_CheckExact(arguments[0]);
    PyObject *block = is_plain ? PyDict_GetItem(cache, arguments[0]) : NULL;
    if (block)
        return Py_NewRef(block);
    block = call_make_step(arguments, count, keys);
    if (!block || !is_plain)
        return block;
    if (PyDict_Size(cache) >= CACHED_STEPS)
        PyDict_Clear(cache);
    if (PyDict_SetItem(cache, arguments[0], block) != 0)
        Py_CLEAR(block);
    return block;
}

static PyObject *set_step_maker(PyObject *Py_UNUSED(module), PyObject *function)
{
    PyObject *earlier = make_step;
    make_step = Py_NewRef(function);
    Py_XDECREF(earlier);
    Py_RETURN_NONE;
}

int st_add_blocks(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"step", ST_FUNCTION(step), METH_FASTCALL | METH_KEYWORDS,
         "step(name, /, *, level=1, on=None, parent=None)\n--\n\n"
         "A step, as a context manager or a decorator. Around a yield or an await it is a span."},
        {"set_step_maker", set_step_maker, METH_O, NULL},
        {0},
    };
    static PyMethodDef methods[] = {
        {"__enter__", enter, METH_NOARGS, NULL},
        {"__exit__", ST_FUNCTION(leave), METH_FASTCALL, NULL},
        {"_begin", begin, METH_NOARGS, NULL},
        {"_end", end, METH_NOARGS, NULL},
        {0},
    };
    PyType_Slot slots[] = {
        {Py_tp_new, __extension__(void *) create},
        {Py_tp_dealloc, __extension__(void *) destroy},
        {Py_tp_methods, methods},
        {0},
    };
    PyObject *type = PyType_FromSpec(&(PyType_Spec){"steptrace._core.Block", sizeof(struct block),
                                                    0, Py_TPFLAGS_BASETYPE, slots});
    cache = PyDict_New();
    make_step = Py_NewRef(Py_None);
    bool failed = !type || !cache || PyModule_AddObjectRef(module, "Block", type) ||
                  PyModule_AddFunctions(module, functions);
    Py_XDECREF(type);
    return failed ? -1 : 0;
}
