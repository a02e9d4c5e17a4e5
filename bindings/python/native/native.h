/* fftgen._native: libfftgen's calls for Python, one for one, on the stable ABI. _native.pyi gives
 * the signatures. Every call that may take long releases the GIL. */
#ifndef FFTGEN_BINDINGS_PYTHON_NATIVE_NATIVE_H
#define FFTGEN_BINDINGS_PYTHON_NATIVE_NATIVE_H

#define Py_LIMITED_API 0x030B0000
#include <Python.h>

#include "fftgen-tools.h"

#include <stdbool.h>
#include <string.h>

#define MOST_EXTRAS 32

/* Runs a call that returns a status without the GIL, and is false if it raised an exception. */
#define CALL_UNLOCKED(state, call) ((state) = PyEval_SaveThread(), relock_after(call, &(state)))
bool relock_after(fftgen_status status, PyThreadState **state);
/* Raises the exception for a failure, with the library's message. */
bool succeeded(fftgen_status status);
/* A message may quote a path, or be cut inside a character. */
PyObject *decode(const char *message);
/* True in the child of a fork, where the parent's drivers must not be touched. */
bool is_inherited(void);
/* A `warn` callback whose context is a list. */
void collect_warning(void *list, const char *message);

/* Converters for PyArg_ParseTuple's "O&". */
int to_address(PyObject *number, void *address);
int to_plan(PyObject *capsule, void *plan);
/* From any `_Buffer` of _native.pyi to a fftgen_buffer. */
int to_buffer(PyObject *operand, void *buffer);
/* From a tuple of (name, value) to an extra_list, which borrows the names. */
int to_extras(PyObject *pairs, void *list);
/* From a tuple of (name, source) to a function_list, which borrows both. */
int to_functions(PyObject *pairs, void *list);

typedef struct {
    fftgen_extra items[MOST_EXTRAS];
    size_t count;
} extra_list;

typedef struct {
    fftgen_file items[MOST_EXTRAS + 1];
} function_list;

PyObject *integer_tuple(const int64_t *values, int count);
/* The bytes that the array in a DLPack capsule spans, which a launch cannot then pass. */
bool dlpack_buffer(PyObject *capsule, fftgen_buffer *buffer);

extern PyMethodDef dlpack_methods[], launch_methods[], plan_methods[], problem_methods[],
    tool_methods[];

#endif
