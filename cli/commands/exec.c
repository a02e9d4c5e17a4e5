/* fftgen exec: runs a program with the library of bindings/cufft in the place of cuFFT. */
#include "cli/child.h"
#include "cli/commands.h"
#include "cli/support/output.h"
#include "fftgen-cufft.h"
#include "format/support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define NEWER_FILE "libcufft.so.12"
#define OLDER_FILE "libcufft.so.11"

/* Whether the folder has the library, and if so its full path. */
static bool has_library(const char *folder, struct stat *facts, char found[PATH_MAX]) {
    char file[PATH_MAX + sizeof NEWER_FILE];
    if (!realpath(folder, found))
        return false;
    snprintf(file, sizeof file, "%s/" NEWER_FILE, found);
    return stat(file, facts) == 0;
}

/* A library near the command comes first, for a build tree or a prefix that was moved. Anyone may
 * be able to write to a folder above ours, so that one must have the same owner as the command. */
static fftgen_status find_library(char folder[PATH_MAX]) {
    static const char *const nearby[] = {".libs", "../lib", "../lib64", "../../lib", "../../lib64"};
    char own[PATH_MAX];
    struct stat ours;
    struct stat theirs;
    bool knows_own = realpath("/proc/self/exe", own) && stat(own, &ours) == 0;
    for (size_t i = 0; knows_own && i < COUNT_OF(nearby); i++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%.*s/%s/fftgen/cufft", (int)(strrchr(own, '/') - own), own,
                 nearby[i]);
        if (has_library(path, &theirs, folder) && theirs.st_uid == ours.st_uid)
            return FFTGEN_OK;
    }
    if (has_library(CUFFT_FOLDER, &theirs, folder))
        return FFTGEN_OK;
    return error_set(FFTGEN_UNSUPPORTED,
                     "%s has no " NEWER_FILE "; only a build with CUDA makes it", CUFFT_FOLDER);
}

static fftgen_status set_variable(const char *name, const char *value) {
    return setenv(name, value, 1) == 0 ? FFTGEN_OK : error_no_memory();
}

/* Adds to a variable that is a list joined by colons, at its start or else at its end. */
static fftgen_status add_to_list(const char *name, const char *added, bool at_start) {
    const char *present = getenv(name);
    if (!present || !*present)
        return set_variable(name, added);
    size_t bytes = strlen(present) + strlen(added) + 2;
    char *joined = malloc(bytes);
    if (!joined)
        return error_no_memory();
    snprintf(joined, bytes, "%s:%s", at_start ? added : present, at_start ? present : added);
    fftgen_status status = set_variable(name, joined);
    free(joined);
    return status;
}

/* Preloading wins over a program's RPATH. The user's own preloads stay first, as a sanitizer's
 * must. The search path is for a program that opens plain libcufft.so. */
static fftgen_status interpose_library(void) {
    char folder[PATH_MAX];
    char files[3 * PATH_MAX];
    TRY(find_library(folder));
    if (strpbrk(folder, " :;$"))
        return error_set(FFTGEN_UNSUPPORTED,
                         "nothing can be preloaded from %s, since that path has a space, a colon, "
                         "a semicolon or a $",
                         folder);
    snprintf(files, sizeof files, "%s/" NEWER_FILE ":%s/" OLDER_FILE, folder, folder);
    TRY(add_to_list("LD_PRELOAD", files, false));
    return add_to_list("LD_LIBRARY_PATH", folder, true);
}

/* The file is tried now, and named by its full path, since the program may change its folder. */
static fftgen_status name_file(const char *variable, const char *path) {
    char folder[PATH_MAX] = "";
    char full[2 * PATH_MAX];
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT, 0666);
    if (file < 0 || close(file) != 0 || (*path != '/' && !getcwd(folder, sizeof folder)))
        return error_set(FFTGEN_IO_ERROR, "cannot write %s: %s", path, strerror(errno));
    snprintf(full, sizeof full, "%s%s%s", folder, *folder ? "/" : "", path);
    return set_variable(variable, full);
}

static fftgen_status pass_flags(const arguments *given) {
    const char *log = given->flags[FLAG_LOG];
    const char *record = given->flags[FLAG_RECORD];
    if (record && strcmp(record, "-") == 0)
        return error_set(FFTGEN_INVALID,
                         "--record needs a file, since the output is the program's");
    if (record)
        TRY(name_file(FFTGEN_CUFFT_RECORD, record));
    if (log)
        TRY(strcmp(log, "-") == 0 ? set_variable(FFTGEN_CUFFT_LOG, log)
                                  : name_file(FFTGEN_CUFFT_LOG, log));
    return given->flags[FLAG_GENERAL] ? set_variable(FFTGEN_CUFFT_KERNELS, "general") : FFTGEN_OK;
}

/* NULL if there is nowhere to write, which is no reason to keep the program from running. */
static FILE *create_marks(char path[PATH_MAX]) {
    const char *folder = getenv("TMPDIR");
    snprintf(path, PATH_MAX, "%s/fftgen-exec-XXXXXX", folder && *folder == '/' ? folder : "/tmp");
    int file = mkstemp(path);
    if (file < 0)
        return NULL;
    fcntl(file, F_SETFD, FD_CLOEXEC);
    FILE *marks = set_variable(FFTGEN_CUFFT_MARKS, path) == FFTGEN_OK ? fdopen(file, "r") : NULL;
    if (!marks) {
        close(file);
        unlink(path);
    }
    return marks;
}

static void tell_if_no_device(void) {
    fftgen_device *device = NULL;
    if (fftgen_device_open("cuda", &device) == FFTGEN_NO_DEVICE) {
        error_record("a cuFFT program needs an NVIDIA GPU, under exec too: %s", fftgen_error());
        output_warning(NULL, fftgen_error());
    }
    fftgen_device_close(device);
}

static void tell_if_unused(FILE *marks) {
    bool has[UCHAR_MAX + 1] = {false};
    for (int letter = getc(marks); letter != EOF; letter = getc(marks))
        has[letter] = true;
    if (!has[FFTGEN_CUFFT_REACHED])
        output_warning(NULL, "the program never reached fftgen's library: it made no cuFFT plan, "
                             "or it links cuFFT statically, or opens it by a full path");
    else if (has[FFTGEN_CUFFT_HANDED_OVER] && !has[FFTGEN_CUFFT_COMPUTED])
        output_warning(NULL, "NVIDIA's cuFFT took all of the program's plans; --log FILE says why");
    if (!has[FFTGEN_CUFFT_COMPUTED])
        tell_if_no_device();
}

static bool was_started(int ending) {
    return !WIFEXITED(ending) || (WEXITSTATUS(ending) != 126 && WEXITSTATUS(ending) != 127);
}

static fftgen_status run_program(char *const *argv, int *ending) {
    char path[PATH_MAX];
    FILE *marks = create_marks(path);
    fftgen_status status = child_run(argv, ending);
    if (!marks)
        return status;
    unlink(path);
    if (status == FFTGEN_OK && was_started(*ending))
        tell_if_unused(marks);
    fclose(marks);
    return status;
}

fftgen_status command_exec(const arguments *given) {
    if (given->operand_count == 0)
        return error_set(FFTGEN_INVALID,
                         "exec needs a program, as in `fftgen exec -- python train.py`");
    TRY(interpose_library());
    TRY(pass_flags(given));
    char **argv = calloc((size_t)given->operand_count + 1, sizeof *argv);
    if (!argv)
        return error_no_memory();
    memcpy(argv, given->operands, (size_t)given->operand_count * sizeof *argv);
    int ending = 0;
    fftgen_status status = run_program(argv, &ending);
    free(argv);
    if (status == FFTGEN_OK)
        child_imitate(ending);
    return status;
}
