/* Launches, the graphs that capture them, and the library's own device memory. */
#include "bindings/python/native/native.h"

#ifdef HAVE_CUDA
#include "fftgen-cuda.h"
#endif

#define ALLOCATION_CAPSULE "fftgen.allocation"

typedef struct {
    fftgen_device *device;
    fftgen_buffer buffer;
} allocation;

static void release(allocation *self) {
    if (!is_inherited()) {
        PyThreadState *state = PyEval_SaveThread();
        fftgen_buffer_destroy(self->device, self->buffer);
        PyEval_RestoreThread(state);
    }
    PyMem_Free(self);
}

static void destroy(PyObject *capsule) {
    release(PyCapsule_GetPointer(capsule, ALLOCATION_CAPSULE));
}

static PyObject *allocate(PyObject *Py_UNUSED(module), PyObject *arguments) {
    fftgen_device *device = NULL;
    long long bytes = 0;
    if (!PyArg_ParseTuple(arguments, "O&L", to_address, &device, &bytes))
        return NULL;
    allocation *self = PyMem_Calloc(1, sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    self->device = device;
    PyThreadState *state = NULL;
    PyObject *capsule = NULL;
    if (CALL_UNLOCKED(state, fftgen_buffer_create(device, bytes, &self->buffer)))
        capsule = PyCapsule_New(self, ALLOCATION_CAPSULE, destroy);
    if (!capsule)
        release(self);
    return capsule;
}

/* Copies a place in an allocation, with its offset set. */
static int to_place(PyObject *pair, void *place) {
    PyObject *capsule = NULL;
    long long offset = 0;
    if (!PyArg_ParseTuple(pair, "OL", &capsule, &offset))
        return 0;
    const allocation *whole = PyCapsule_GetPointer(capsule, ALLOCATION_CAPSULE);
    if (!whole)
        return 0;
    *(allocation *)place = *whole;
    ((allocation *)place)->buffer.offset = offset;
    return 1;
}

static PyObject *transfer(PyObject *Py_UNUSED(module), PyObject *arguments) {
    allocation place;
    void *host = NULL;
    long long bytes = 0;
    int uploads = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&Lp", to_place, &place, to_address, &host, &bytes,
                          &uploads))
        return NULL;
    PyThreadState *state = NULL;
    if (!CALL_UNLOCKED(state, uploads
                                  ? fftgen_buffer_write(place.device, place.buffer, host, bytes)
                                  : fftgen_buffer_read(place.device, place.buffer, host, bytes)))
        return NULL;
    Py_RETURN_NONE;
}

static bool is_address_and_size(PyObject *operand) {
    return PyTuple_CheckExact(operand) && PyTuple_Size(operand) == 2 &&
           PyLong_CheckExact(PyTuple_GetItem(operand, 0));
}

int to_buffer(PyObject *operand, void *buffer) {
    allocation place = {0};
    if (PyCapsule_CheckExact(operand))
        return dlpack_buffer(operand, buffer);
    if (is_address_and_size(operand)) {
        fftgen_buffer *given = buffer;
        *given = (fftgen_buffer){.bytes = PyLong_AsLongLong(PyTuple_GetItem(operand, 1))};
        return !PyErr_Occurred() && to_address(PyTuple_GetItem(operand, 0), (void *)&given->handle);
    }
    if (operand != Py_None && !to_place(operand, &place))
        return 0;
    *(fftgen_buffer *)buffer = place.buffer;
    return 1;
}

static bool read_extra(PyObject *pair, fftgen_extra *extra) {
    PyObject *value = NULL;
    *extra = (fftgen_extra){0};
    if (!PyArg_ParseTuple(pair, "sO", &extra->name, &value))
        return false;
    if (PyLong_Check(value))
        extra->integer = PyLong_AsLongLong(value);
    else if (PyFloat_Check(value))
        extra->real = PyFloat_AsDouble(value);
    else
        to_buffer(value, &extra->buffer);
    return !PyErr_Occurred();
}

int to_extras(PyObject *pairs, void *list) {
    extra_list *extras = list;
    Py_ssize_t count = PyTuple_Size(pairs);
    if (count > MOST_EXTRAS)
        PyErr_Format(PyExc_ValueError, "there are more than %d extras", MOST_EXTRAS);
    if (PyErr_Occurred())
        return 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!read_extra(PyTuple_GetItem(pairs, i), &extras->items[i]))
            return 0;
    }
    extras->count = (size_t)count;
    return 1;
}

static fftgen_status enqueue(const fftgen_plan *plan, const fftgen_launch *launch, bool has_stream,
                             void *stream) {
#ifdef HAVE_CUDA
    if (has_stream)
        return fftgen_cuda_execute(plan, launch, stream);
#else
    (void)has_stream;
    (void)stream;
#endif
    return fftgen_execute(plan, launch);
}

/* Reads the arguments of `execute` that follow the stream, more quickly than a format would. */
static bool read_launch(PyObject *const *arguments, Py_ssize_t count, extra_list *extras,
                        fftgen_launch *launch) {
    fftgen_buffer *buffers[] = {&launch->workspace, &launch->in, &launch->out, &launch->in_imag,
                                &launch->out_imag};
    launch->batch = PyLong_AsLongLong(arguments[0]);
    if (PyErr_Occurred())
        return false;
    launch->scale = PyFloat_AsDouble(arguments[1]);
    if (PyErr_Occurred() || !to_extras(arguments[2], extras))
        return false;
    launch->extras = extras->items;
    launch->extra_count = extras->count;
    for (Py_ssize_t i = 3; i < count; i++) {
        if (!to_buffer(arguments[i], buffers[i - 3]))
            return false;
    }
    return true;
}

static PyObject *execute(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                         Py_ssize_t count) {
    if (count < 8 || count > 10)
        return PyErr_Format(PyExc_TypeError, "execute takes 8 to 10 arguments, not %zd", count);
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    fftgen_plan *plan = NULL;
    void *stream = NULL;
    bool has_stream = arguments[1] != Py_None;
    extra_list extras;
    if (!to_plan(arguments[0], (void *)&plan) ||
        (has_stream && !to_address(arguments[1], (void *)&stream)) ||
        !read_launch(arguments + 2, count - 2, &extras, &launch))
        return NULL;
    PyThreadState *state = NULL;
    if (!CALL_UNLOCKED(state, enqueue(plan, &launch, has_stream, stream)))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *capture(PyObject *Py_UNUSED(module), PyObject *arguments) {
    fftgen_device *device = NULL;
    void *stream = NULL;
    uint64_t id = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_address, &device, to_address, &stream))
        return NULL;
#ifdef HAVE_CUDA
    if (!succeeded(fftgen_cuda_capture(device, stream, &id)))
        return NULL;
#endif
    return PyLong_FromUnsignedLongLong(id);
}

static PyObject *graph_exists(PyObject *Py_UNUSED(module), PyObject *arguments) {
    fftgen_device *device = NULL;
    unsigned long long id = 0;
    if (!PyArg_ParseTuple(arguments, "O&K", to_address, &device, &id))
        return NULL;
#ifdef HAVE_CUDA
    if (fftgen_cuda_graph_exists(device, id))
        Py_RETURN_TRUE;
#endif
    Py_RETURN_FALSE;
}

PyMethodDef launch_methods[] = {
    {"allocate", allocate, METH_VARARGS, NULL},
    {"transfer", transfer, METH_VARARGS, NULL},
    {"execute", (PyCFunction)(void (*)(void))execute, METH_FASTCALL, NULL},
    {"capture", capture, METH_VARARGS, NULL},
    {"graph_exists", graph_exists, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL}};
