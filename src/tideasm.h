/* libtideasm: an assembler, a checker and a simulator for AMD GPUs, from memory to memory.
 *
 * No function exits, aborts or prints, and there is no global state. An assembler serves one thread at a time, for any
 * number of runs; give each thread its own. */
#ifndef TIDEASM_H
#define TIDEASM_H

#include <stddef.h>

#define TIDEASM_VERSION "0.2.0"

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

/* One that the caller gives, as the metadata describes it. Hidden arguments are not listed. */
typedef struct TideasmArgument {
    const char *name, *type; /* such as "x" and "float*"; either may be NULL */
    const char *kind;        /* such as "global_buffer" or "by_value" */
    size_t offset, size;
} TideasmArgument;

/* Only the library makes these, and a later version may add fields at the end. */
typedef struct TideasmKernel {
    const char *name, *target; /* such as "gfx90a:xnack-" */
    unsigned code_object_version;
    const TideasmArgument *arguments;
    size_t argument_count;
    unsigned group_size[3]; /* the one that the metadata requires, or else its largest; zeros without metadata */
    unsigned wave_size, vgprs, agprs, sgprs;
    unsigned lds, scratch; /* bytes, for a workgroup and for a lane */
    unsigned occupancy;    /* waves on a SIMD */
    const char *bound_by;  /* "vgprs", "sgprs", "lds" or "group_size"; NULL if the SIMD is full */
} TideasmKernel;

typedef enum TideasmKind {
    TIDEASM_MEMORY,           /* the `size` bytes at `data`, for a pointer */
    TIDEASM_READ_ONLY_MEMORY, /* likewise, for a pointer that the metadata calls const */
    TIDEASM_BYTES,            /* a copy of those bytes, for a structure or a vector */
    TIDEASM_INTEGER,          /* `integer`; 0 also serves as a null pointer */
    TIDEASM_FLOAT             /* `number` */
} TideasmKind;

/* What an argument is given. */
typedef struct TideasmValue {
    TideasmKind kind;
    const char *type; /* of the elements or the number, such as "f32"; or NULL */
    void *data;
    size_t size;
    long long integer;
    double number;
} TideasmValue;

typedef struct TideasmLaunch {
    const char *kernel;     /* may be NULL if there is only one */
    unsigned groups[3];     /* each at least 1 */
    unsigned group_size[3]; /* likewise; or zeros, for the kernel's own */
    unsigned dynamic_lds;
    const TideasmValue *values;
    size_t value_count;
} TideasmLaunch;

/* Only the library makes these, and a later version may add fields at the end. */
typedef struct TideasmCounts {
    unsigned long long steps;                 /* the instructions of all waves */
    unsigned long long cycles, lds_conflicts; /* these and the rest are 0 or NULL without -profile */
    double matrix_busy;                       /* from 0 to 1 */
    const char *bound;
    const char *report;   /* the profile as text */
    const char *timeline; /* as Trace Event JSON, with -timeline */
} TideasmCounts;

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

/* The same for the source in a file. */
TIDEASM_API TideasmStatus tideasm_assemble_file(TideasmAssembler *assembler, const char *path,
                                                const char *const *flags);

/* Lists an object, a code object or raw machine code as source that assembles back. `flags` are those of
 * `tideasm disasm`; raw code needs -mcpu. */
TIDEASM_API TideasmStatus tideasm_disassemble(TideasmAssembler *assembler, const void *bytes, size_t size,
                                              const char *const *flags);

/* Checks a source, an object or a code object, with the flags of `tideasm check`. What it finds are the run's
 * diagnostics, and any warning makes the status TIDEASM_BAD_INPUT. */
TIDEASM_API TideasmStatus tideasm_check(TideasmAssembler *assembler, const char *name, const void *input, size_t size,
                                        const char *const *flags);

/* Reads a code object and lists its kernels. The assembler keeps a copy for the next two functions, until it loads
 * another or runs out of memory. */
TIDEASM_API TideasmStatus tideasm_load(TideasmAssembler *assembler, const void *code, size_t size);

/* Runs a kernel on the simulator, which reads and writes the values' memory in place. A fault of the kernel is an
 * error. The flags are -profile, -timeline, -unchecked, -max-steps=N and -dynamic-stack=N. The output is all that the
 * run has counted, as JSON. */
TIDEASM_API TideasmStatus tideasm_simulate(TideasmAssembler *assembler, const TideasmLaunch *launch,
                                           const char *const *flags);

/* Checks a launch in the same way, and gives the bytes of its arguments as the output, for a GPU's runtime. Memory is
 * not touched, so it may be a device's. */
TIDEASM_API TideasmStatus tideasm_pack(TideasmAssembler *assembler, const TideasmLaunch *launch);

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

/* After tideasm_load, the kernel at an index from 0, in the order of their names; or NULL past the last. */
TIDEASM_API const TideasmKernel *tideasm_kernel(const TideasmAssembler *assembler, size_t index);

/* After tideasm_simulate, its main counts; or NULL if it failed. */
TIDEASM_API const TideasmCounts *tideasm_counts(const TideasmAssembler *assembler);

#ifdef __cplusplus
}
#endif

#endif
