#include "core.h"

#include <string.h>

_Thread_local long st_open_blocks;

PyObject *st_raise(int code)
{
    const char *text = steptrace_error();
    PyObject *sentence = PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
    if (!sentence)
        return NULL;
    if (code == EINVAL || code == ENOTSUP || code == ENOMEM) {
        PyErr_SetObject(code == ENOMEM ? PyExc_MemoryError : PyExc_ValueError, sentence);
    } else {
        /* The call picks the subclass, such as FileNotFoundError. */
        PyObject *error = PyObject_CallFunction(PyExc_OSError, "iO", code, sentence);
        if (error)
            PyErr_SetObject((PyObject *)Py_TYPE(error), error);
        Py_XDECREF(error);
    }
    Py_DECREF(sentence);
    return NULL;
}

int st_to_count(PyObject *number, void *count)
{
    PyObject *integer = PyNumber_Index(number);
    if (!integer)
        return 0;
    *(uint64_t *)count = PyLong_AsUnsignedLongLong(integer);
    Py_DECREF(integer);
    return !PyErr_Occurred();
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "steptrace._core",
                                     .m_size = -1, .m_methods = st_record_functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddFunctions(module, st_control_functions) ||
                   PyModule_AddFunctions(module, st_profile_functions) || st_add_blocks(module) ||
                   PyModule_AddStringConstant(module, "version", steptrace_version())))
        Py_CLEAR(module);
    return module;
}
