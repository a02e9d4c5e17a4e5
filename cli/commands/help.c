/* fftgen --help */
#include "cli/commands.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *operands;
    const char *purpose;
    const char *example;
} pages[COMMAND_COUNT] = {
    {"PROBLEM", "write kernels as a bundle, with no device needed (the default)",
     "--n 2048 --target cuda"},
    {"[PROBLEM] IN.npy OUT.npy", "transform a NumPy file; by default as numpy.fft.fft does",
     "--kind r2c --axes -2,-1 images.npy spectra.npy"},
    {"PROBLEM", "compare a device's result with a long-double reference",
     "'r2c f32 640x368 batch=4'"},
    {"PROBLEM", "time schedules on a device, and keep the fastest as wisdom",
     "--list problems.txt -o kernels"},
    {"PROBLEM", "time a transform against a copy, and against other libraries", "'c2c f32 65536'"},
    {"PROBLEM", "show the schedule that a problem gets", "--n 2^20 --arch sm_90"},
    {"", "list the devices present, best first", "--json > profile.json"},
    {"list | merge FILE...", "show the tuned schedules, or take in another machine's",
     "merge theirs.txt"},
    {"[FLAG...] [--] PROGRAM [ARGUMENT...]", "run a program that uses cuFFT on fftgen instead",
     "--record problems.txt -- python train.py"},
};

static const char problem_help[] =
    "\nPROBLEM is text such as 'r2c f64 640x368 batch=32 norm=ortho', or its words as flags:\n"
    "  --kind K                c2c (default), r2c, c2r, dct1..dct4, dst1..dst4, dht, conv or "
    "corr;\n"
    "                          or a dct, dst or dht for each axis, such as dst1,dct2\n"
    "  --precision P           f32 (default), f64, f16 or bf16\n"
    "  --n SHAPE               lengths, row-major, such as 2048 or 1080x1920\n"
    "  --batch COUNTS          batch extents, outermost first, such as 32 or 20x32\n"
    "  --inverse               the exponent's sign is +\n"
    "  --norm N                none (default), backward (run's default), ortho or forward\n"
    "  --planar                real and imaginary parts lie in separate planes\n"
    "  --in-place              the output replaces the input\n"
    "  --overwrite             the input may be destroyed, to save workspace\n"
    "  --arena                 every plane and the workspace lie in one buffer\n"
    "  --in-strides, --out-strides LIST   in elements, batch first; ? is left to the launch\n"
    "  --in-shape, --out-shape SHAPE      what is stored of each axis: A, A+B or S:E\n"
    "  --in-type, --out-type TYPE         i8, u8, i16, u16, i32, f16, bf16, f32 or f64;\n"
    "                          on input, i4 or u4: a complex sample in a byte, real part high\n"
    "  --in-blocks, --out-blocks LIST     for each axis SIZE:STRIDE, or 0 if it has no blocks\n"
    "  --in-real               real input; for conv and corr, a real filter and output too\n"
    "  --out-real              store the real part alone\n"
    "  --filter SHAPE          of conv or corr; run also takes the filter itself, as FILE.npy\n"
    "  --mode M                full (default), same, valid, causal or circular\n"
    "  --period SHAPE          the lengths of the transforms that compute a convolution\n"
    "  --channels C            transform t of the batch takes the filter t % C\n"
    "  --signal L              a short-time transform: the samples that its frames come from\n"
    "  --hop H                 the samples from one frame to the next\n"
    "  --pad P                 the signal's ends: none (default), zeros or reflect\n"
    "  --wrap                  what in-shape stores past an axis's end is added to its start\n"
    "  --sum S                 add up the frames or the last batch dimension: batch, or root\n"
    "                          for the sum's root; overlap or window for an inverse STFT\n"
    "  --load, --store LIST    functions fused onto that side: FILE.lua, multiply, magnitude,\n"
    "                          power, decibels, multiply_complex, fftshift or ifftshift.\n"
    "                          multiply:8 has factors for each of 8 indices of the batch\n";

static void print_command(command which) {
    const char *name = command_names[which];
    const char *operands = pages[which].operands;
    const char *flags = which == COMMAND_EXEC ? "" : " [FLAG...]";
    printf("Usage: fftgen %s%s%s%s\n  %s\n", name, *operands ? " " : "", operands, flags,
           pages[which].purpose);
    printf("\nFor example: fftgen %s %s\n\nFlags:\n", name, pages[which].example);
    for (int i = 0; i < FLAG_COUNT; i++) {
        const flag_form *form = &flag_forms[i];
        if (form->commands & (1U << which))
            printf("  %s %-*s %s\n", form->name, 22 - (int)strlen(form->name),
                   form->value ? form->value : "", form->help);
    }
    if (command_takes_problem(which))
        fputs(problem_help, stdout);
}

void print_help(const arguments *given) {
    if (given->names_command) {
        print_command(given->command);
        return;
    }
    puts("Usage: fftgen [COMMAND] PROBLEM [FLAG...]\n"
         "  generates, runs and tunes Fourier transforms for CUDA, OpenCL and WebGPU\n\nCommands:");
    for (int i = 0; i < COMMAND_COUNT; i++)
        printf("  %-8s %s\n", command_names[i], pages[i].purpose);
    puts("\nFor example:");
    for (int i = 0; i <= COMMAND_TUNE; i++)
        printf("  fftgen %s %s\n", command_names[i], pages[i].example);
    fputs(problem_help, stdout);
    puts("\n`fftgen COMMAND --help` lists a command's own flags, and --version the version.\n"
         "Exit status: 0 done, 1 failed, 2 wrong usage.");
}
