/* Checks and times fftgen's device functions beside cuFFTDx's, and prints a row for each of ours.
 * docs/performance.md has the method. It fails if either library's result is wrong. */
#include "entrant.cuh"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <random>

using Row = std::vector<std::complex<double>>;

constexpr int repeats = 15; /* odd, since an even number would hide a wrong direction */
constexpr int launch_elements = 1 << 24;
constexpr int laps = 7;
constexpr int distinct_rows = 3;
constexpr float amplitude = 0x1p-50f; /* no transform scales, so each one makes the values grow */
constexpr double largest_error = 1e-5;

struct Result {
    double picoseconds; /* for each point of each transform */
    double error;       /* relative, in the 2-norm */
    int registers;
};

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

/* The reference, for a power of two. */
static Row dft(const Row &x, int sign) {
    const size_t n = x.size();
    Row now = x;
    Row next(n);
    for (size_t done = 1; done < n; done *= 2) {
        for (size_t k = 0; k < done; k++) {
            const std::complex<double> root = std::polar(1.0, sign * M_PI * k / done);
            for (size_t i = k; i < n / 2; i += done) {
                const std::complex<double> odd = root * now[i + n / 2];
                next[2 * i - k] = now[i] + odd;
                next[2 * i - k + done] = now[i] - odd;
            }
        }
        now.swap(next);
    }
    return now;
}

/* What one turn of the kernel's loop does to a row. */
static Row transformed(Kind kind, Row row) {
    const size_t half = row.size();
    if (kind == c2c)
        return dft(row, -1);
    Row whole(2 * half);
    if (kind == r2c) {
        for (size_t i = 0; i < 2 * half; i++)
            whole[i] = i % 2 ? row[i / 2].imag() : row[i / 2].real();
        whole = dft(whole, -1);
        std::copy_n(whole.begin(), half, row.begin());
        row[0].imag(whole[half].real());
        return row;
    }
    whole[0] = row[0].real();
    whole[half] = row[0].imag();
    for (size_t k = 1; k < half; k++) {
        whole[k] = row[k];
        whole[2 * half - k] = std::conj(row[k]);
    }
    whole = dft(whole, 1);
    for (size_t i = 0; i < half; i++)
        row[i] = {whole[2 * i].real(), whole[2 * i + 1].real()};
    return row;
}

/* Fills `in` with a few rows of noise over and over, and returns what those rows should become. */
static Row prepare(Kind kind, int length, float2 *in) {
    const int elements = row_elements(kind, length);
    std::mt19937 generator(length);
    std::uniform_real_distribution<float> noise(-amplitude, amplitude);
    std::vector<float2> input(array_elements);
    Row expected;
    for (int number = 0; number < distinct_rows; number++) {
        Row row(elements);
        for (int i = 0; i < elements; i++) {
            const float2 element = {noise(generator), noise(generator)};
            input[number * elements + i] = element;
            row[i] = {element.x, element.y};
        }
        for (int repeat = 0; repeat < repeats; repeat++)
            row = transformed(kind, row);
        expected.insert(expected.end(), row.begin(), row.end());
    }
    for (size_t i = expected.size(); i < input.size(); i++)
        input[i] = input[i - expected.size()];
    check(cudaMemcpy(in, input.data(), array_elements * sizeof *in, cudaMemcpyHostToDevice));
    return expected;
}

static double error_of(const float2 *out, const Row &expected) {
    std::vector<float2> output(array_elements);
    check(cudaMemcpy(output.data(), out, array_elements * sizeof *out, cudaMemcpyDeviceToHost));
    double error = 0;
    double signal = 0;
    for (size_t i = 0; i < output.size(); i++) {
        const std::complex<double> right = expected[i % expected.size()];
        error += std::norm(std::complex<double>(output[i].x, output[i].y) - right);
        signal += std::norm(right);
    }
    return std::sqrt(error / signal);
}

/* The median over the laps of the time for a point. */
static double time_of(const Entrant &entrant, const float2 *in, float2 *out) {
    const int blocks =
        launch_elements / row_elements(entrant.kind, entrant.length) / entrant.block.y;
    cudaEvent_t marks[laps + 1];
    for (cudaEvent_t &mark : marks) {
        entrant.kernel<<<blocks, entrant.block, entrant.shared_bytes>>>(in, out, repeats);
        check(cudaGetLastError());
        check(cudaEventCreate(&mark));
        check(cudaEventRecord(mark));
    }
    check(cudaDeviceSynchronize());
    float milliseconds[laps];
    for (int lap = 0; lap < laps; lap++)
        check(cudaEventElapsedTime(&milliseconds[lap], marks[lap], marks[lap + 1]));
    for (cudaEvent_t mark : marks)
        check(cudaEventDestroy(mark));
    std::sort(milliseconds, milliseconds + laps);
    return 1e9 * milliseconds[laps / 2] / repeats / blocks / entrant.block.y / entrant.length;
}

static Result measure(const Entrant &entrant, const float2 *in, float2 *out, const Row &expected) {
    cudaFuncAttributes attributes;
    check(cudaFuncGetAttributes(&attributes, entrant.kernel));
    check(cudaFuncSetAttribute(entrant.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               entrant.shared_bytes));
    check(cudaMemset(out, 0, array_elements * sizeof *out));
    const double picoseconds = time_of(entrant, in, out);
    return {picoseconds, error_of(out, expected), attributes.numRegs};
}

static void print_cells(const Entrant &entrant, const Result &result) {
    printf("  %6.3f %4d x %-2d %3d %7.1e", result.picoseconds, entrant.block.x, entrant.block.y,
           result.registers, result.error);
}

int main() {
    static const char *const kinds[] = {"c2c", "r2c", "c2r"};
    cudaDeviceProp device;
    float2 *in;
    float2 *out;
    check(cudaGetDeviceProperties(&device, 0));
    check(cudaMalloc(&in, array_elements * sizeof *in));
    check(cudaMalloc(&out, array_elements * sizeof *out));
    printf("%s. For cuFFTDx and then fftgen: picoseconds a point, threads x transforms,\n"
           "registers and error. Last come fftgen's times as fast, and its schedule.\n",
           device.name);

    const std::vector<Entrant> all_ours = fftgen_entrants();
    double log_sums[3] = {0, 0, 0};
    int counts[3] = {0, 0, 0};
    int wrong = 0;
    for (const Entrant &theirs : cufftdx_entrants()) {
        const Row expected = prepare(theirs.kind, theirs.length, in);
        const Result peer = measure(theirs, in, out, expected);
        for (const Entrant &ours : all_ours) {
            if (ours.kind != theirs.kind || ours.length != theirs.length)
                continue;
            const Result own = measure(ours, in, out, expected);
            const bool are_right = peer.error < largest_error && own.error < largest_error;
            printf("%s %5d", kinds[ours.kind], ours.length);
            print_cells(theirs, peer);
            print_cells(ours, own);
            printf("  %4.2f  %s%s\n", peer.picoseconds / own.picoseconds, ours.name,
                   are_right ? "" : "  WRONG RESULT");
            log_sums[ours.kind] += std::log(peer.picoseconds / own.picoseconds);
            counts[ours.kind]++;
            wrong += !are_right;
        }
    }
    printf("geometric mean:");
    for (Kind kind : {c2c, r2c, c2r})
        printf(" %s %.3f,", kinds[kind], std::exp(log_sums[kind] / counts[kind]));
    printf(" all %.3f\n", std::exp((log_sums[c2c] + log_sums[r2c] + log_sums[c2r]) /
                                   (counts[c2c] + counts[r2c] + counts[c2r])));
    check(cudaFree(in));
    check(cudaFree(out));
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
