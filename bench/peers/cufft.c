/* cuFFT as a peer. Its few calls are declared here, so that building needs none of its headers. */
#include "bench/peers/peer.h"
#include "check/reference.h"
#include "fftgen-cuda.h"
#include "runtime/backend.h"

#include <dlfcn.h>
#include <stdlib.h>

static struct {
    int (*push_context)(void *context);
    int (*pop_context)(void **context);
    int (*create)(int *handle);
    int (*plan)(int handle, int rank, long long *shape, long long *in_embed, long long in_stride,
                long long in_distance, int in_type, long long *out_embed, long long out_stride,
                long long out_distance, int out_type, long long batch, size_t *workspace,
                int arithmetic);
    int (*set_stream)(int handle, void *stream);
    int (*execute)(int handle, void *in, void *out, int direction);
    int (*destroy)(int handle);
} api;

static pthread_once_t driver_once = PTHREAD_ONCE_INIT;
static pthread_once_t cufft_once = PTHREAD_ONCE_INIT;

#define FIND(library, member, name) (*(void **)&api.member = dlsym(library, name))

static void load_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (library && FIND(library, pop_context, "cuCtxPopCurrent_v2"))
        FIND(library, push_context, "cuCtxPushCurrent_v2");
}

static void load_cufft(void) {
    static const char *const names[] = {
        "libcufft.so.12",
        "libcufft.so.11",
        "libcufft.so",
#ifdef CUDA_LIBDIR
        CUDA_LIBDIR "/libcufft.so",
#endif
    };
    void *library = NULL;
    for (size_t i = 0; i < COUNT_OF(names) && !library; i++)
        library = dlopen(names[i], RTLD_NOW);
    if (library && FIND(library, plan, "cufftXtMakePlanMany") &&
        FIND(library, set_stream, "cufftSetStream") && FIND(library, execute, "cufftXtExec") &&
        FIND(library, destroy, "cufftDestroy"))
        FIND(library, create, "cufftCreate");
}

fftgen_status peer_enter_cuda(const fftgen_device *device, void **stream) {
    pthread_once(&driver_once, load_driver);
    struct CUctx_st *context = NULL;
    struct CUstream_st *own = NULL;
#ifdef HAVE_CUDA
    TRY(fftgen_cuda_handles(device, &context, &own));
#else
    (void)device;
#endif
    *stream = own;
    if (!context || !api.push_context || api.push_context(context) != 0)
        return error_set(FFTGEN_DEVICE_ERROR, "cannot make the CUDA context current");
    return FFTGEN_OK;
}

void peer_leave_cuda(void) {
    void *context = NULL;
    api.pop_context(&context);
}

bool peer_problem_is_plain(const problem *bound) {
    for (int d = 0; d < bound->rank; d++)
        if (bound->in.window[d].start != 0 || bound->in.blocks[d].size ||
            bound->out.blocks[d].size ||
            bound->in.window[d].head != problem_length(bound, &bound->in, d) ||
            bound->out.window[d].head != problem_length(bound, &bound->out, d))
            return false;
    if (bound->kind > KIND_C2R || bound->frames.hop || bound->sum != SUM_NONE ||
        bound->in.functions[0] || bound->out.functions[0] ||
        bound->out.is_complex != (bound->kind != KIND_C2R))
        return false;
    return bound->rank <= 3 && !bound->planar && problem_scale(bound) == 1 &&
           bound->in.type == bound->precision && bound->out.type == bound->precision &&
           bound->in.is_complex == (bound->kind != KIND_R2C) &&
           (bound->kind != KIND_R2C || !bound->inverse);
}

static bool cufft_does(const problem *bound) {
    int64_t points = reference_points(bound);
    if (scalar_bytes(bound->precision) == 2 && (points & (points - 1)) != 0)
        return false;
    if (!bound->in.has_strides && !bound->out.has_strides)
        return peer_problem_is_plain(bound);
    return peer_problem_is_plain(bound) && bound->rank == 1 && bound->batch_rank == 1 &&
           bound->in.stride[0] > 0 && bound->in.batch_stride[0] > 0 && bound->out.stride[0] > 0 &&
           bound->out.batch_stride[0] > 0;
}

/* cudaDataType */
static int data_type(scalar_type type, bool is_complex) {
    static const int codes[][2] = {
        [TYPE_F16] = {2, 6}, [TYPE_BF16] = {14, 15}, [TYPE_F32] = {0, 4}, [TYPE_F64] = {1, 5}};
    return codes[type][is_complex];
}

typedef struct {
    int handle;
    bool has_handle;
    bool has_context;
    void *in;
    void *out;
    int direction;
} cufft_state;

static fftgen_status checked(int result, const char *call) {
    return result ? error_set(FFTGEN_DEVICE_ERROR, "%s failed with code %d", call, result)
                  : FFTGEN_OK;
}

static fftgen_status make_plan(const cufft_state *self, const problem *bound) {
    long long shape[3];
    for (int d = 0; d < bound->rank; d++)
        shape[d] = bound->shape[d];
    long long in_embed = problem_length(bound, &bound->in, 0);
    long long out_embed = problem_length(bound, &bound->out, 0);
    bool strided = bound->in.has_strides || bound->out.has_strides;
    int inner = bound->batch_rank - 1;
    int last = bound->rank - 1;
    size_t workspace = 0;
    return checked(
        api.plan(self->handle, bound->rank, shape, strided ? &in_embed : NULL,
                 bound->in.stride[last], bound->in.batch_stride[inner],
                 data_type(bound->precision, bound->in.is_complex), strided ? &out_embed : NULL,
                 bound->out.stride[last], bound->out.batch_stride[inner],
                 data_type(bound->precision, bound->out.is_complex), reference_transforms(bound),
                 &workspace, data_type(bound->precision, true)),
        "cufftXtMakePlanMany");
}

static fftgen_status create(fftgen_device *device, const problem *bound,
                            const fftgen_launch *launch, void **state) {
    if (device->profile.target != FFTGEN_CUDA || !cufft_does(bound))
        return error_set(FFTGEN_UNSUPPORTED, "cuFFT does not do this problem on this device");
    pthread_once(&cufft_once, load_cufft);
    if (!api.create)
        return error_set(FFTGEN_UNSUPPORTED, "libcufft.so was not found");
    cufft_state *self = calloc(1, sizeof *self);
    *state = self;
    if (!self)
        return error_no_memory();
    self->in = (char *)launch->in.handle + launch->in.offset;
    self->out = (char *)launch->out.handle + launch->out.offset;
    self->direction = bound->inverse ? 1 : -1;
    void *stream = NULL;
    TRY(peer_enter_cuda(device, &stream));
    self->has_context = true;
    TRY(checked(api.create(&self->handle), "cufftCreate"));
    self->has_handle = true;
    TRY(make_plan(self, bound));
    return checked(api.set_stream(self->handle, stream), "cufftSetStream");
}

static fftgen_status run(void *state) {
    const cufft_state *self = state;
    return checked(api.execute(self->handle, self->in, self->out, self->direction), "cufftXtExec");
}

static void destroy(void *state) {
    cufft_state *self = state;
    if (self->has_handle)
        api.destroy(self->handle);
    if (self->has_context)
        peer_leave_cuda();
    free(self);
}

const peer peer_cufft = {"cufft", create, run, destroy};
