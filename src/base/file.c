#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { TEMPORARY_NAMES = 100, PIECES_AT_ONCE = 64 };

// The temporary file, for a signal handler. Only the command writes files, and one at a time.
static const char *volatile unfinished;

bool output_write(OutputFile *output, const Piece *pieces, size_t count) {
    size_t done = 0; // of the first piece
    while (count > 0) {
        struct iovec parts[PIECES_AT_ONCE];
        int taken = count < PIECES_AT_ONCE ? (int)count : PIECES_AT_ONCE;
        for (int i = 0; i < taken; i++)
            parts[i] = (struct iovec){(void *)pieces[i].data, pieces[i].size};
        if (done)
            parts[0] = (struct iovec){(void *)(pieces->data + done), pieces->size - done};
        ssize_t written = writev(output->descriptor, parts, taken);
        if (written < 0 && errno != EINTR)
            return false;
        for (done += written < 0 ? 0 : (size_t)written; count > 0 && done >= pieces->size; count--)
            done -= pieces++->size;
    }
    return true;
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
        unfinished = temporary;
        int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0)
            return descriptor;
        unfinished = NULL;
        if (errno != EEXIST)
            break;
    }
    return -1;
}

bool output_open(OutputFile *output, const char *path) {
    output->temporary[0] = '\0';
    struct stat status;
    if (!path)
        output->descriptor = dup(STDOUT_FILENO);
    else if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    else if ((lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && realpath(path, output->path)) ||
             snprintf(output->path, PATH_MAX, "%s", path) < PATH_MAX)
        output->descriptor = open_beside(output->path, output->temporary);
    else
        output->descriptor = -1, errno = ENAMETOOLONG;
    return output->descriptor >= 0;
}

bool output_close(OutputFile *output, bool keep) {
    if (output->descriptor < 0)
        return false;
    int cause = errno;
    bool kept = close(output->descriptor) == 0 && keep &&
                (!output->temporary[0] || rename(output->temporary, output->path) == 0);
    cause = keep ? errno : cause;
    output->descriptor = -1;
    if (!kept && output->temporary[0])
        unlink(output->temporary);
    if (unfinished == output->temporary)
        unfinished = NULL;
    errno = cause;
    return kept;
}

void output_remove_unfinished(void) {
    const char *path = unfinished;
    if (path)
        unlink(path);
}

bool file_write(const char *path, const Piece *pieces, size_t count) {
    OutputFile output;
    return output_open(&output, path) && output_close(&output, output_write(&output, pieces, count));
}

bool file_is_same(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && (b ? stat(b, &second) : fstat(STDIN_FILENO, &second)) == 0 &&
           S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
