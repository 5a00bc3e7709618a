// Writing a file whole or not at all.
#ifndef TIDEASM_BASE_FILE_H
#define TIDEASM_BASE_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Piece {
    const char *data;
    size_t size;
} Piece;

// A file that is being written. A regular one is replaced only once all is written; a device or a pipe is written to.
typedef struct OutputFile {
    int descriptor; // -1 once it is closed
    char path[PATH_MAX], temporary[PATH_MAX];
} OutputFile;

// Each of these gives false, with errno set, on failure. A NULL path is standard output.
bool output_open(OutputFile *output, const char *path);
bool output_write(OutputFile *output, const Piece *pieces, size_t count);
// Puts the new file in place, or without `keep` leaves the earlier one and gives false.
bool output_close(OutputFile *output, bool keep);

// Removes the temporary file of an output that is still open. A signal handler may call it.
void output_remove_unfinished(void);

// All three steps at once.
bool file_write(const char *path, const Piece *pieces, size_t count);

// Whether both paths lead to one regular file. A NULL `b` is standard input.
bool file_is_same(const char *a, const char *b);

#endif
