/* Calls prebuilt kernels from Python. prebuild.py writes kernels.h, with one `call` for each. */

#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <stdint.h>
#include <string.h>

/* One argument of the machine code. An array takes several. */
typedef union {
    void *pointer;
    int64_t integer;
    double real;
} Slot;

typedef struct {
    char format; /* as in Python's `struct` */
    int axes;    /* 0 for a number */
} Parameter;

typedef struct {
    PyMethodDef method;
    int (*call)(int64_t *result, Slot *slots);
    int returns_integer;
    int count;
    const Parameter *parameters;
} Kernel;

static PyObject *run(PyObject *index, PyObject *const *arguments, Py_ssize_t count);

#include "kernels.h"

enum { RETURNED = 0, RETURNED_NONE = -2 }; /* numba's statuses; any other is an exception */

static Slot *add_number(Slot *slot, PyObject *argument, Parameter parameter) {
    if (parameter.format == 'd')
        slot->real = PyFloat_AsDouble(argument);
    else
        slot->integer = PyLong_AsLongLong(argument);
    return PyErr_Occurred() ? NULL : slot + 1;
}

/* In the order of numba's array record. On success the caller must release `view`. */
static Slot *add_array(Slot *slot, PyObject *argument, Parameter parameter, Py_buffer *view) {
    if (PyObject_GetBuffer(argument, view, PyBUF_RECORDS_RO) < 0)
        return NULL;
    const char format[] = {parameter.format, '\0'};
    if (view->readonly || view->ndim != parameter.axes || strcmp(view->format, format) != 0 ||
        !PyBuffer_IsContiguous(view, 'C')) {
        PyBuffer_Release(view);
        PyErr_Format(PyExc_TypeError, "expected a writable array of '%s' in C order, with %d axes", format,
                     parameter.axes);
        return NULL;
    }
    (slot++)->pointer = NULL; /* no owner whose references to count */
    (slot++)->pointer = NULL; /* no Python object */
    (slot++)->integer = view->len / view->itemsize;
    (slot++)->integer = view->itemsize;
    (slot++)->pointer = view->buf;
    for (int axis = 0; axis < view->ndim; axis++)
        (slot++)->integer = view->shape[axis];
    for (int axis = 0; axis < view->ndim; axis++)
        (slot++)->integer = view->strides[axis];
    return slot;
}

static PyObject *run(PyObject *index, PyObject *const *arguments, Py_ssize_t count) {
    const Kernel *kernel = &kernels[PyLong_AsLong(index)];
    if (count != kernel->count)
        return PyErr_Format(PyExc_TypeError, "%s takes %d arguments", kernel->method.ml_name, kernel->count);

    Slot slots[MOST_SLOTS], *slot = slots;
    Py_buffer views[MOST_PARAMETERS];
    int held = 0;
    for (int at = 0; at < count && slot; at++) {
        Parameter parameter = kernel->parameters[at];
        if (!parameter.axes)
            slot = add_number(slot, arguments[at], parameter);
        else if ((slot = add_array(slot, arguments[at], parameter, &views[held])))
            held++;
    }

    int64_t result = 0;
    int status = RETURNED;
    if (slot) {
        Py_BEGIN_ALLOW_THREADS
        status = kernel->call(&result, slots);
        Py_END_ALLOW_THREADS
    }
    while (held)
        PyBuffer_Release(&views[--held]);

    if (!slot)
        return NULL;
    if (status != RETURNED && status != RETURNED_NONE)
        return PyErr_Format(PyExc_RuntimeError, "%s raised an error", kernel->method.ml_name);
    return kernel->returns_integer ? PyLong_FromLongLong(result) : Py_NewRef(Py_None);
}

static int has_avx2(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return 0;
#endif
}

static int fill(PyObject *module) {
    for (size_t at = 0; at < sizeof kernels / sizeof *kernels; at++) {
        PyObject *index = PyLong_FromSize_t(at);
        PyObject *function = index ? PyCFunction_New(&kernels[at].method, index) : NULL;
        int status = PyModule_AddObjectRef(module, kernels[at].method.ml_name, function);
        Py_XDECREF(function);
        Py_XDECREF(index);
        if (status < 0)
            return -1;
    }
    return PyModule_AddIntConstant(module, "processor_has_avx2", has_avx2());
}

static PyModuleDef_Slot steps[] = {{Py_mod_exec, fill}, {0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = MODULE_NAME, .m_slots = steps};

PyMODINIT_FUNC MODULE_INIT(void) { return PyModuleDef_Init(&definition); }
