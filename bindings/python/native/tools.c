/* Checking, timing and tuning a problem. */
#include "bindings/python/native/native.h"

typedef fftgen_status tool(fftgen_rig *rig, const char *problem, const fftgen_tool_options *options,
                           fftgen_report *report);

/* Lets Ctrl-C stop a search. The handler's exception stays set, and is what the call raises. */
static int is_interrupted(void *Py_UNUSED(context), double Py_UNUSED(spent),
                          double Py_UNUSED(budget)) {
    PyGILState_STATE state = PyGILState_Ensure();
    bool stops = PyErr_Occurred() || PyErr_CheckSignals() != 0;
    PyGILState_Release(state);
    return stops;
}

static PyObject *report_facts(const fftgen_report *report) {
    PyObject *peers = PyDict_New();
    for (size_t i = 0; peers && i < report->peer_count; i++) {
        PyObject *trips = PyFloat_FromDouble(report->peers[i]->trips);
        if (!trips || PyDict_SetItemString(peers, report->peers[i]->name, trips) != 0)
            Py_CLEAR(peers);
        Py_XDECREF(trips);
    }
    return Py_BuildValue("ssLddddN", report->problem, report->schedule, (long long)report->batch,
                         report->error, report->bound, report->seconds, report->trips, peers);
}

static tool *tool_named(const char *name) {
    if (strcmp(name, "tune") == 0)
        return fftgen_tune;
    if (strcmp(name, "tune_periods") == 0)
        return fftgen_tune_periods;
    return strcmp(name, "bench") == 0 ? fftgen_bench : fftgen_check;
}

static PyObject *measure(PyObject *Py_UNUSED(module), PyObject *arguments) {
    fftgen_tool_options options = FFTGEN_TOOL_OPTIONS_INIT;
    const char *name = NULL;
    fftgen_device *device = NULL;
    const char *problem = NULL;
    function_list functions;
    extra_list extras;
    if (!PyArg_ParseTuple(arguments, "sO&sO&O&zzzdO!", &name, to_address, &device, &problem,
                          to_functions, &functions, to_extras, &extras, &options.schedule,
                          &options.wisdom, &options.peers, &options.budget, &PyList_Type,
                          &options.context))
        return NULL;
    options.functions = functions.items;
    options.extras = extras.items;
    options.extra_count = extras.count;
    options.warn = collect_warning;
    options.progress = is_interrupted;
    fftgen_report report = FFTGEN_REPORT_INIT;
    fftgen_rig *rig = NULL;
    PyThreadState *state = NULL;
    PyObject *facts = NULL;
    if (CALL_UNLOCKED(state, fftgen_rig_open(device, &rig)) &&
        CALL_UNLOCKED(state, tool_named(name)(rig, problem, &options, &report)))
        facts = report_facts(&report);
    fftgen_rig_close(rig);
    return facts;
}

PyMethodDef tool_methods[] = {{"measure", measure, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};
