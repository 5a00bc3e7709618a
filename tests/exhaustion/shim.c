// Preloaded into a program, this makes some of its calls fail.
//   FAIL_KIND   "allocation"; "module" for those that the Lua module's C makes; or "write" for each step of writing a
//   file FAIL_FIRST  the number of the first such call to fail. With 0 none does, and their count goes to standard
//   error. FAIL_COUNT  how many fail in a row
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

// The C library's headers give the parameters reserved names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

// The function that this file hides.
#define REAL(name)                                                                                                     \
    static __typeof__(name) *real;                                                                                     \
    real = real ? real : (__typeof__(name) *)dlsym(RTLD_NEXT, #name)

typedef enum Kind { NOTHING, ALLOCATION, WRITE } Kind;

static Kind chosen;
static bool is_module_alone;
static long first, count, calls;
static int written = -1; // the descriptor that was last written to

static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void begin(void) {
    const char *kind = getenv("FAIL_KIND");
    first = setting("FAIL_FIRST");
    count = setting("FAIL_COUNT");
    chosen = kind && strcmp(kind, "write") == 0 ? WRITE : ALLOCATION;
    is_module_alone = kind && strcmp(kind, "module") == 0;
}

__attribute__((destructor)) static void end(void) {
    chosen = NOTHING;
    if (!first)
        (void)fprintf(stderr, "%ld calls\n", calls);
}

static bool fails(Kind kind) {
    if (kind != chosen || ++calls < first || !first || calls - first >= count)
        return false;
    errno = kind == WRITE ? ENOSPC : ENOMEM;
    return true;
}

static bool allocation_fails(const void *caller) {
    Dl_info found;
    return (!is_module_alone || (dladdr(caller, &found) && strstr(found.dli_fname, "native.so"))) && fails(ALLOCATION);
}

void *malloc(size_t size) {
    REAL(malloc);
    return allocation_fails(__builtin_return_address(0)) ? NULL : real(size);
}

void *calloc(size_t members, size_t size) {
    REAL(calloc);
    return allocation_fails(__builtin_return_address(0)) ? NULL : real(members, size);
}

void *realloc(void *block, size_t size) {
    REAL(realloc);
    return size && allocation_fails(__builtin_return_address(0)) ? NULL : real(block, size);
}

int open(const char *path, int flags, ...) {
    REAL(open);
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return flags & O_WRONLY && fails(WRITE) ? -1 : real(path, flags, mode);
}

// A write is cut short, as on a disk that fills up, so that a failure also comes in the middle of a file.
ssize_t writev(int descriptor, const struct iovec *parts, int part_count) {
    enum { MOST_AT_ONCE = 1000 };
    written = descriptor;
    while (part_count > 1 && !parts->iov_len)
        parts++, part_count--;
    size_t size = parts->iov_len < MOST_AT_ONCE ? parts->iov_len : MOST_AT_ONCE;
    return fails(WRITE) ? -1 : write(descriptor, parts->iov_base, size);
}

// A network file system may tell of a full disk only now.
int close(int descriptor) {
    REAL(close);
    int result = real(descriptor);
    if (descriptor != written)
        return result;
    written = -1;
    return fails(WRITE) ? -1 : result;
}

int rename(const char *from, const char *to) {
    REAL(rename);
    return fails(WRITE) ? -1 : real(from, to);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
