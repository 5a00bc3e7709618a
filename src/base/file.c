#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { TEMPORARY_NAMES = 100, PIECES_AT_ONCE = 16 };

static bool write_all(int descriptor, const Piece *pieces, size_t count) {
    size_t done = 0; // of the first piece
    while (count > 0) {
        struct iovec parts[PIECES_AT_ONCE];
        int taken = count < PIECES_AT_ONCE ? (int)count : PIECES_AT_ONCE;
        for (int i = 0; i < taken; i++)
            parts[i] = (struct iovec){(void *)pieces[i].data, pieces[i].size};
        if (done)
            parts[0] = (struct iovec){(void *)(pieces->data + done), pieces->size - done};
        ssize_t written = writev(descriptor, parts, taken);
        if (written < 0 && errno != EINTR)
            return false;
        for (done += written < 0 ? 0 : (size_t)written; count > 0 && done >= pieces->size; count--)
            done -= pieces++->size;
    }
    return true;
}

static bool write_and_close(int descriptor, const Piece *pieces, size_t count) {
    if (descriptor < 0)
        return false;
    bool written = write_all(descriptor, pieces, count);
    int cause = errno;
    if (close(descriptor) != 0)
        return false;
    errno = cause;
    return written;
}

// Makes a new file in the folder of `path`, since only there is the rename sure to be atomic.
static int open_beside(const char *path, char temporary[static PATH_MAX]) {
    const char *slash = strrchr(path, '/');
    int folder = slash ? (int)(slash + 1 - path) : 0;
    for (int attempt = 0; attempt < TEMPORARY_NAMES; attempt++) {
        if (snprintf(temporary, PATH_MAX, "%.*s.tideasm-%ld-%d", folder, path, (long)getpid(), attempt) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            break;
        }
        int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

bool file_write(const char *path, const Piece *pieces, size_t count) {
    if (!path)
        return write_all(STDOUT_FILENO, pieces, count);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_and_close(open(path, O_WRONLY | O_CLOEXEC), pieces, count);

    char resolved[PATH_MAX], temporary[PATH_MAX];
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && realpath(path, resolved))
        path = resolved;
    int descriptor = open_beside(path, temporary);
    if (descriptor < 0)
        return false;
    if (write_and_close(descriptor, pieces, count) && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

bool file_is_same(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
