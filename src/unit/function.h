// The functions of expressions, with which compilers count a kernel's registers across its callees.
#ifndef TIDEASM_UNIT_FUNCTION_H
#define TIDEASM_UNIT_FUNCTION_H

#include <stddef.h>

#include "isa/target.h"

typedef struct Function {
    const char *name;
    unsigned arity; // 0 for one or more, which function_compute takes two at a time
} Function;

enum { FUNCTION_MOST_ARGUMENTS = 7 }; // of those with an arity

// max, or, alignto, extrasgprs, totalnumvgprs or occupancy; NULL for any other name.
const Function *function_named(const char *name, size_t length);
// Returns what is wrong with the arguments, or NULL.
const char *function_compute(const Function *function, const Target *target, const int64_t *arguments, int64_t *result);

#endif
