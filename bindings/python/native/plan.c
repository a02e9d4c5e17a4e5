/* Plans, which Python holds in capsules, and what can be asked of them. */
#include "bindings/python/native/native.h"

#define PLAN_CAPSULE "fftgen.plan"

int to_plan(PyObject *capsule, void *plan) {
    *(fftgen_plan **)plan = PyCapsule_GetPointer(capsule, PLAN_CAPSULE);
    return *(fftgen_plan **)plan != NULL;
}

int to_functions(PyObject *pairs, void *list) {
    fftgen_file *files = ((function_list *)list)->items;
    Py_ssize_t count = PyTuple_Size(pairs);
    if (count > MOST_EXTRAS)
        PyErr_Format(PyExc_ValueError, "there are more than %d functions", MOST_EXTRAS);
    if (PyErr_Occurred())
        return 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        const char *source = NULL;
        if (!PyArg_ParseTuple(PyTuple_GetItem(pairs, i),
                              "ss;a function's name and source must be strings", &files[i].name,
                              &source))
            return 0;
        files[i].data = source;
        files[i].bytes = strlen(source);
    }
    files[count] = (fftgen_file){0};
    return 1;
}

static void destroy(PyObject *capsule) {
    fftgen_plan *plan = PyCapsule_GetPointer(capsule, PLAN_CAPSULE);
    if (is_inherited())
        return;
    PyThreadState *state = PyEval_SaveThread();
    fftgen_plan_destroy(plan);
    PyEval_RestoreThread(state);
}

static fftgen_status make_plan(fftgen_device *device, const char *folder, const char *problem,
                               const fftgen_plan_options *options, fftgen_plan **plan) {
    if (!folder)
        return fftgen_plan_create(device, problem, options, plan);
    fftgen_bundle *bundle = NULL;
    fftgen_status status = fftgen_bundle_open(folder, &bundle);
    if (status == FFTGEN_OK)
        status = fftgen_plan_load(device, bundle, problem, options, plan);
    fftgen_bundle_close(bundle);
    return status;
}

static PyObject *create_plan(PyObject *Py_UNUSED(module), PyObject *arguments) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    fftgen_device *device = NULL;
    const char *problem = NULL;
    const char *folder = NULL;
    function_list functions;
    int effort = 0;
    long long limit = 0;
    if (!PyArg_ParseTuple(arguments, "O&szO&zzidLO!:Plan", to_address, &device, &problem, &folder,
                          to_functions, &functions, &options.schedule, &options.wisdom, &effort,
                          &options.budget, &limit, &PyList_Type, &options.context))
        return NULL;
    options.functions = functions.items;
    options.effort = (fftgen_effort)effort;
    options.workspace_limit = limit;
    options.warn = collect_warning;
    fftgen_plan *plan = NULL;
    PyThreadState *state = NULL;
    PyObject *capsule = NULL;
    if (CALL_UNLOCKED(state, make_plan(device, folder, problem, &options, &plan)))
        capsule = PyCapsule_New(plan, PLAN_CAPSULE, destroy);
    if (!capsule)
        fftgen_plan_destroy(plan);
    return capsule;
}

static PyObject *choose(PyObject *Py_UNUSED(module), PyObject *arguments) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    fftgen_device *device = NULL;
    const char *problem = NULL;
    function_list functions;
    int wanted = 0;
    if (!PyArg_ParseTuple(arguments, "O&sO&iO!", to_address, &device, &problem, to_functions,
                          &functions, &wanted, &PyList_Type, &options.context))
        return NULL;
    options.functions = functions.items;
    options.warn = collect_warning;
    PyThreadState *state = NULL;
    if (!CALL_UNLOCKED(state,
                       fftgen_plan_choose(device, problem, (fftgen_kernels)wanted, &options)))
        return NULL;
    return Py_BuildValue("Nz", PyBool_FromLong(options.effort == FFTGEN_GENERAL), options.schedule);
}

static PyObject *choose_period(PyObject *Py_UNUSED(module), PyObject *arguments) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    fftgen_problem_info info = FFTGEN_PROBLEM_INFO_INIT;
    fftgen_device *device = NULL;
    const char *problem = NULL;
    if (!PyArg_ParseTuple(arguments, "O&sO!", to_address, &device, &problem, &PyList_Type,
                          &options.context) ||
        !succeeded(fftgen_problem_describe(problem, &info)))
        return NULL;
    options.warn = collect_warning;
    PyThreadState *state = NULL;
    if (!CALL_UNLOCKED(state, fftgen_plan_choose_period(device, problem, &options, info.period)))
        return NULL;
    return integer_tuple(info.period, info.rank);
}

static PyObject *plan_facts(PyObject *Py_UNUSED(module), PyObject *capsule) {
    fftgen_plan *plan = NULL;
    if (!to_plan(capsule, (void *)&plan))
        return NULL;
    return Py_BuildValue("sszLn", fftgen_plan_problem(plan), fftgen_plan_schedule(plan),
                         fftgen_plan_filter_problem(plan),
                         (long long)fftgen_plan_retained_bytes(plan),
                         (Py_ssize_t)fftgen_plan_extra_count(plan));
}

static PyObject *plan_extra(PyObject *Py_UNUSED(module), PyObject *arguments) {
    static const char *const kinds[] = {"integer", "real", "buffer"};
    fftgen_plan *plan = NULL;
    Py_ssize_t index = 0;
    fftgen_extra_info info = FFTGEN_EXTRA_INFO_INIT;
    if (!PyArg_ParseTuple(arguments, "O&n", to_plan, &plan, &index) ||
        !succeeded(fftgen_plan_extra(plan, (size_t)index, &info)))
        return NULL;
    return Py_BuildValue("ssziN", info.name, kinds[info.type], info.scalar, info.is_complex,
                         integer_tuple(info.shape, info.dims));
}

static PyObject *workspace_bytes(PyObject *Py_UNUSED(module), PyObject *arguments) {
    fftgen_plan *plan = NULL;
    long long count = 0;
    extra_list extras;
    if (!PyArg_ParseTuple(arguments, "O&LO&", to_plan, &plan, &count, to_extras, &extras))
        return NULL;
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    launch.batch = count;
    launch.extras = extras.items;
    launch.extra_count = extras.count;
    int64_t bytes = 0;
    if (!succeeded(fftgen_plan_workspace_bytes(plan, &launch, &bytes)))
        return NULL;
    return PyLong_FromLongLong(bytes);
}

PyMethodDef plan_methods[] = {{"choose", choose, METH_VARARGS, NULL},
                              {"choose_period", choose_period, METH_VARARGS, NULL},
                              {"create_plan", create_plan, METH_VARARGS, NULL},
                              {"plan_facts", plan_facts, METH_O, NULL},
                              {"plan_extra", plan_extra, METH_VARARGS, NULL},
                              {"workspace_bytes", workspace_bytes, METH_VARARGS, NULL},
                              {NULL, NULL, 0, NULL}};
