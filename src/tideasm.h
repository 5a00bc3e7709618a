/* libtideasm: an assembler for AMD GPUs, from source in memory to bytes and diagnostics in memory.
 *
 * No function exits, aborts or prints, and there is no global state. An assembler serves one thread at a time, for any
 * number of runs; give each thread its own. */
#ifndef TIDEASM_H
#define TIDEASM_H

#include <stddef.h>

#define TIDEASM_VERSION "0.1.0"

#ifdef __GNUC__
#define TIDEASM_API __attribute__((visibility("default")))
#else
#define TIDEASM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TideasmAssembler TideasmAssembler;

/* The same numbers as the command's exit status. */
typedef enum TideasmStatus {
    TIDEASM_OK,        /* there may be warnings */
    TIDEASM_BAD_INPUT, /* an error in the input, a limit passed, or no memory left */
    TIDEASM_BAD_USAGE  /* a wrong flag or argument */
} TideasmStatus;

typedef enum TideasmSeverity { TIDEASM_ERROR, TIDEASM_WARNING, TIDEASM_NOTE } TideasmSeverity;

/* Only the library makes these, and a later version may add fields at the end. */
typedef struct TideasmDiagnostic {
    TideasmSeverity severity; /* a note belongs to the last error or warning before it */
    const char *message;
    const char *name;      /* of a warning, as in -WNAME; or NULL */
    const char *path;      /* NULL if it is about no source */
    unsigned line, column; /* from 1; or 0 without a path */
} TideasmDiagnostic;

/* The TIDEASM_VERSION with which the library was built. */
TIDEASM_API const char *tideasm_version(void);

/* NULL if there is not enough memory. */
TIDEASM_API TideasmAssembler *tideasm_new(void);

/* Does nothing with NULL. */
TIDEASM_API void tideasm_free(TideasmAssembler *assembler);

/* Assembles `size` bytes of source, of which nothing carries over to the next run.
 *
 * `name` stands for the source's path: diagnostics show it, its folder is searched for other files, and one that ends
 * in .lua makes the source a generator. `flags` are the command's, in a list that ends with NULL, except those that
 * name files to write. -filetype is hsaco by default. Either of `name` and `flags` may be NULL. */
TIDEASM_API TideasmStatus tideasm_assemble(TideasmAssembler *assembler, const char *name, const char *source,
                                           size_t size, const char *const *flags);

/* Lists an object, a code object or raw machine code as source that assembles back. `flags` are those of
 * `tideasm disasm`; raw code needs -mcpu. */
TIDEASM_API TideasmStatus tideasm_disassemble(TideasmAssembler *assembler, const void *bytes, size_t size,
                                              const char *const *flags);

/* The functions below give the results of the last run. These belong to the assembler, and last until its next run
 * has read its arguments, or until it is freed. */

/* The output, followed by a zero byte that `*size` does not count; or NULL if the run failed. `size` may be NULL. */
TIDEASM_API const void *tideasm_output(const TideasmAssembler *assembler, size_t *size);

/* All the diagnostics as the command would show them; "" if there are none. */
TIDEASM_API const char *tideasm_report(const TideasmAssembler *assembler);

/* The diagnostic at an index from 0, or NULL past the last. */
TIDEASM_API const TideasmDiagnostic *tideasm_diagnostic(const TideasmAssembler *assembler, size_t index);

/* The lines that the source printed, with .print or Lua's print; "" if there are none. */
TIDEASM_API const char *tideasm_printed(const TideasmAssembler *assembler);

#ifdef __cplusplus
}
#endif

#endif
