/* All that libfftgen-rt needs to know about the operating system.
 *
 * The runtime is written for POSIX, and its files include this header for the calls on files and on
 * shared libraries. On Windows it supplies those that MinGW lacks, or has with another meaning, as
 * far as the runtime uses them. Paths there are in the process's code page, as for fopen. Include
 * it after every other header. */
#ifndef FFTGEN_FORMAT_SUPPORT_SYSTEM_H
#define FFTGEN_FORMAT_SUPPORT_SYSTEM_H

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef _WIN32

#include <dlfcn.h>
#include <sys/file.h>

#define SYSTEM_FOLDER_SEPARATORS "/"
#define SYSTEM_LIST_SEPARATOR ":"
/* The variable that names a user's home, and where in it programs keep caches and data. */
#define SYSTEM_HOME "HOME"
#define SYSTEM_HOME_CACHE "/.cache"
#define SYSTEM_HOME_DATA "/.local/share"

/* Lists of libraries, as runtime/library.h takes them. */
#define SYSTEM_CUDA_DRIVER "libcuda.so.1\0"
#define SYSTEM_OPENCL_LOADER "libOpenCL.so.1\0libOpenCL.so\0"
#define SYSTEM_WGPU_NATIVE "libwgpu_native.so\0"
#define SYSTEM_NVRTC "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"
#define SYSTEM_NVRTC_BUILTINS "libnvrtc-builtins.so.%d.%d"

/* When the file was last written, in seconds. */
static inline double system_modified(const struct stat *facts) {
    return (double)facts->st_mtim.tv_sec + 1e-9 * (double)facts->st_mtim.tv_nsec;
}

static inline void system_touch(const char *path) {
    utimensat(AT_FDCWD, path, NULL, 0);
}

/* The older kind of lock belongs to the process, and so does not keep its threads apart. The newer
 * one needs _GNU_SOURCE. */
#ifdef F_OFD_SETLK
#define SYSTEM_SET_LOCK F_OFD_SETLK
#else
#define SYSTEM_SET_LOCK F_SETLK
#endif

/* It does not wait. If another holds the byte, errno is EAGAIN or EACCES. */
static inline bool system_lock_byte(int descriptor, off_t place) {
    struct flock byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = place, .l_len = 1};
    return fcntl(descriptor, SYSTEM_SET_LOCK, &byte) == 0;
}

/* For a file that is about to be closed. */
static inline void system_unlock_bytes(int descriptor) {
    fcntl(descriptor, SYSTEM_SET_LOCK, &(struct flock){.l_type = F_UNLCK, .l_whence = SEEK_SET});
}

#else

#include <io.h>
#include <string.h>
#include <utime.h>
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define SYSTEM_FOLDER_SEPARATORS "/\\"
#define SYSTEM_LIST_SEPARATOR ";"
#define SYSTEM_HOME "LOCALAPPDATA"
#define SYSTEM_HOME_CACHE ""
#define SYSTEM_HOME_DATA ""

#define SYSTEM_CUDA_DRIVER "nvcuda.dll\0"
#define SYSTEM_OPENCL_LOADER "OpenCL.dll\0"
#define SYSTEM_WGPU_NATIVE "wgpu_native.dll\0"
#define SYSTEM_NVRTC "nvrtc64_130_0.dll", "nvrtc64_120_0.dll"
#define SYSTEM_NVRTC_BUILTINS "nvrtc-builtins64_%d%d.dll"

static inline double system_modified(const struct stat *facts) {
    return (double)facts->st_mtime;
}

static inline void system_touch(const char *path) {
    utime(path, NULL);
}

/* Files */

/* Sets errno from Windows' own last error, and returns -1. */
static inline int windows_failure(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        errno = ENOENT;
        break;
    case ERROR_FILE_EXISTS:
        errno = EEXIST;
        break;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
        errno = EACCES;
        break;
    case ERROR_DISK_FULL:
        errno = ENOSPC;
        break;
    default:
        errno = EIO;
    }
    return -1;
}

/* No file is inherited or translated, and an open one can be renamed. A folder gives EACCES, so
 * folders are neither locked nor synced. */
#define O_CLOEXEC 0
#define O_DIRECTORY 0
#define O_NOFOLLOW 0
#define O_NONBLOCK 0
static inline int windows_open(const char *path, int flags, ...) {
    DWORD rights = GENERIC_READ | (flags & O_RDWR ? GENERIC_WRITE : 0);
    DWORD if_creating = flags & O_EXCL ? CREATE_NEW : OPEN_ALWAYS;
    HANDLE file =
        CreateFileA(path, rights, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                    flags & O_CREAT ? if_creating : OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return windows_failure();
    int descriptor = _open_osfhandle((intptr_t)file, O_BINARY | O_NOINHERIT);
    if (descriptor < 0)
        CloseHandle(file);
    return descriptor;
}

static inline int windows_rename(const char *from, const char *to) {
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) ? 0 : windows_failure();
}

/* A drive, such as "C:", counts as made. */
static inline int windows_mkdir(const char *path, mode_t mode) {
    (void)mode;
    return strlen(path) == 2 && path[1] == ':' ? 0 : mkdir(path);
}

/* A new file takes its owner and its permissions from its folder. */
static inline int fchown(int descriptor, int user, int group) {
    (void)descriptor, (void)user, (void)group;
    return 0;
}

static inline int fchmod(int descriptor, mode_t mode) {
    (void)descriptor, (void)mode;
    return 0;
}

/* Locks here keep readers out, so this one is on a byte that lies past the end of any file. */
enum { LOCK_SH = 1, LOCK_EX = 2, LOCK_NB = 4, LOCK_UN = 8 };
static inline int flock(int descriptor, int operation) {
    HANDLE file = (HANDLE)_get_osfhandle(descriptor);
    OVERLAPPED place = {.OffsetHigh = INT_MAX};
    DWORD flags = (operation & LOCK_EX ? LOCKFILE_EXCLUSIVE_LOCK : 0) |
                  (operation & LOCK_NB ? LOCKFILE_FAIL_IMMEDIATELY : 0);
    bool is_done = operation == LOCK_UN ? UnlockFileEx(file, 0, 1, 0, &place)
                                        : LockFileEx(file, flags, 0, 1, 0, &place);
    return is_done ? 0 : windows_failure();
}

static inline bool system_lock_byte(int descriptor, off_t place) {
    errno = EAGAIN;
    return LockFile((HANDLE)_get_osfhandle(descriptor), (DWORD)place, 0, 1, 0);
}

/* No other process shares the file, so closing it is enough. */
static inline void system_unlock_bytes(int descriptor) {
    (void)descriptor;
}

typedef int uid_t;
#define fsync _commit
#define lstat stat
#define mkdir(path, mode) windows_mkdir(path, mode)
#define open(...) windows_open(__VA_ARGS__)
#define rename(from, to) windows_rename(from, to)

/* Shared libraries */

enum { RTLD_NOW = 0, RTLD_LOCAL = 0 };
typedef struct {
    const char *dli_fname;
} Dl_info;

static inline void windows_replace(char *path, char from, char to) {
    for (char *at = strchr(path, from); at; at = strchr(at, from))
        *at = to;
}

/* A plain name is looked for beside the program and in the system's folder, and never in the
 * current one. A path needs its drive, which the folders of a cross-compiling machine lack. */
static inline void *dlopen(const char *file, int mode) {
    char path[PATH_MAX];
    (void)mode;
    if (!file)
        return GetModuleHandleA(NULL);
    snprintf(path, sizeof path, "%s", file);
    windows_replace(path, '/', '\\');
    if (!strchr(path, '\\'))
        return LoadLibraryExA(path, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    SetLastError(ERROR_BAD_PATHNAME);
    if (path[1] != ':' && path[1] != '\\')
        return NULL;
    return LoadLibraryExA(path, NULL,
                          LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
}

static inline void *dlsym(void *handle, const char *name) {
    return (void *)GetProcAddress(handle, name);
}

static inline void dlclose(void *handle) {
    FreeLibrary(handle);
}

static inline const char *dlerror(void) {
    static _Thread_local char words[32];
    snprintf(words, sizeof words, "Windows error %lu", GetLastError());
    return words;
}

/* The path lasts until the thread's next call. */
static inline bool dladdr(const void *address, Dl_info *place) {
    static _Thread_local char path[PATH_MAX];
    HMODULE module = NULL;
    DWORD flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    if (!GetModuleHandleExA(flags, address, &module) ||
        !GetModuleFileNameA(module, path, sizeof path))
        return false;
    windows_replace(path, '\\', '/');
    place->dli_fname = path;
    return true;
}

#endif

#endif
