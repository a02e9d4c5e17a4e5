/* Reads DLPack capsules. It borrows them and never consumes them, so the memory stays valid for as
 * long as Python holds the capsule. */
#include "bindings/python/native/native.h"

#define MOST_DIMS 64

/* The protocol's DLTensor, which starts the structure in a capsule named "dltensor". */
typedef struct {
    char *data;
    int32_t device_type;
    int32_t device_id;
    int32_t dims;
    uint8_t type_code;
    uint8_t type_bits;
    uint16_t type_lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL means dense and row-major */
    uint64_t byte_offset;
} tensor;

static const tensor *tensor_in(PyObject *capsule) {
    const tensor *self = PyCapsule_GetPointer(capsule, "dltensor");
    if (self && (self->dims > MOST_DIMS || self->type_bits < 8 || self->type_lanes != 1)) {
        PyErr_SetString(PyExc_TypeError, "the array has packed elements or over 64 dimensions");
        return NULL;
    }
    return self;
}

/* NumPy's name for the type. */
static PyObject *type_name(const tensor *self) {
    static const char *const families[] = {"int", "uint", "float", "handle", "bfloat", "complex"};
    enum { BOOLEAN_CODE = 6 };
    if (self->type_code == BOOLEAN_CODE)
        return PyUnicode_FromString("bool");
    const char *family = self->type_code < BOOLEAN_CODE ? families[self->type_code] : "float";
    return PyUnicode_FromFormat("%s%d", family, (int)self->type_bits);
}

static void read_strides(const tensor *self, int64_t *strides) {
    int64_t element = self->type_bits / 8;
    int64_t dense = 1;
    for (int i = self->dims; i-- > 0; dense *= self->shape[i]) {
        /* Some producers divide a negative stride in bytes as an unsigned number. */
        strides[i] = self->strides
                         ? (int64_t)((uint64_t)self->strides[i] * (uint64_t)element) / element
                         : dense;
    }
}

bool dlpack_buffer(PyObject *capsule, fftgen_buffer *buffer) {
    const tensor *self = tensor_in(capsule);
    if (!self)
        return false;
    int64_t strides[MOST_DIMS];
    read_strides(self, strides);
    int64_t element = self->type_bits / 8;
    int64_t below = 0;
    int64_t above = element;
    for (int i = 0; i < self->dims; i++) {
        int64_t reach = (self->shape[i] - 1) * strides[i] * element;
        below += reach < 0 ? -reach : 0;
        above += reach > 0 ? reach : 0;
    }
    *buffer = (fftgen_buffer){self->data + self->byte_offset - below, below, below + above};
    return true;
}

static PyObject *form(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const tensor *self = tensor_in(capsule);
    if (!self)
        return NULL;
    int64_t strides[MOST_DIMS];
    read_strides(self, strides);
    return Py_BuildValue("NNN", type_name(self), integer_tuple(self->shape, self->dims),
                         integer_tuple(strides, self->dims));
}

static PyObject *address(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const tensor *self = tensor_in(capsule);
    return self ? PyLong_FromVoidPtr(self->data + self->byte_offset) : NULL;
}

PyMethodDef dlpack_methods[] = {
    {"form", form, METH_O, NULL}, {"address", address, METH_O, NULL}, {NULL, NULL, 0, NULL}};
