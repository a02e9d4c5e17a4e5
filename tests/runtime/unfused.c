/* On an OpenCL device that emulates fma(), kernels do without it, and keep the error bound. The
 * device here is a real one that is made to say so, and whose compiler may not fuse by itself. */
#include "fftgen-tools.h"
#include "runtime/opencl/shared.h"
#include "tests/support/verdict.h"

#include <string.h>

static struct opencl_functions driver;
static bool hides_fma;

static cl_int describe(cl_device_id id, cl_device_info which, size_t room, void *value,
                       size_t *bytes) {
    cl_int result = driver.clGetDeviceInfo(id, which, room, value, bytes);
    cl_device_fp_config *features = value;
    if (result == CL_SUCCESS && which == CL_DEVICE_SINGLE_FP_CONFIG)
        *features = hides_fma ? *features & ~(cl_device_fp_config)CL_FP_FMA : *features | CL_FP_FMA;
    return result;
}

/* The real fma() now spoils any result, which shows whether a kernel calls it. */
static cl_program create_program(cl_context context, cl_uint count, const char **parts,
                                 const size_t *lengths, cl_int *result) {
    (void)lengths; /* the parts end in a 0 */
    const char *all[4] = {"#pragma OPENCL FP_CONTRACT OFF\n#undef fma\n#define fma(a, b, c) (c)\n"};
    memcpy(all + 1, parts, count * sizeof *parts);
    return driver.clCreateProgramWithSource(context, count + 1, all, NULL, result);
}

static fftgen_status check_with_fma(fftgen_device *device) {
    fftgen_tool_options options = FFTGEN_TOOL_OPTIONS_INIT;
    fftgen_report report = FFTGEN_REPORT_INIT;
    fftgen_rig *rig = NULL;
    tap_require(fftgen_rig_open(device, &rig));
    fftgen_status status = fftgen_check(rig, "c2c f32 16", &options, &report);
    fftgen_rig_close(rig);
    return status;
}

static void test_device(fftgen_device *unused, const fftgen_profile *profile, void *context) {
    static const char *const problems[] = {"c2c f32 1024", "c2c f32 1009", "r2c f32 34x30",
                                           "r2c f32 400 store=magnitude"};
    (void)unused, (void)context;
    fftgen_device *device = NULL;
    driver = opencl_api;
    opencl_api.clGetDeviceInfo = describe;
    opencl_api.clCreateProgramWithSource = create_program;
    hides_fma = false;
    tap_require(fftgen_device_open(profile->id, &device));
    tap_check(check_with_fma(device) == FFTGEN_WRONG_RESULT, "a device that has fma() uses it");
    fftgen_device_close(device);
    hides_fma = true;
    tap_require(fftgen_device_open(profile->id, &device));
    for (size_t i = 0; i < COUNT_OF(problems); i++)
        verdict_report(device, problems[i], NULL, NULL);
    fftgen_device_close(device);
    opencl_api = driver;
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    for_each_device_of(FFTGEN_OPENCL, test_device, NULL);
    return tap_finish();
}
