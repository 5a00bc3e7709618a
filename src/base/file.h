// Writing a file whole or not at all.
#ifndef TIDEASM_BASE_FILE_H
#define TIDEASM_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Piece {
    const char *data;
    size_t size;
} Piece;

// Writes the pieces to `path`, or to standard output if that is NULL. A regular file is replaced only once all is
// written; a device or a pipe is written to. False, with errno set, on failure.
bool file_write(const char *path, const Piece *pieces, size_t count);

// Whether both paths lead to one regular file.
bool file_is_same(const char *a, const char *b);

#endif
