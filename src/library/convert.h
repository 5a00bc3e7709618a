// Between the structures of tideasm.h and the tables of lua/tideasm/cli/library.lua.
#ifndef TIDEASM_LIBRARY_CONVERT_H
#define TIDEASM_LIBRARY_CONVERT_H

#include "bind/bind.h"
#include "tideasm.h"

// All of it points into the table that it was read from.
typedef struct Results {
    TideasmStatus status;
    const char *output, *report, *printed;
    size_t size;
    const TideasmDiagnostic *diagnostics;
    const TideasmKernel *kernels;
    size_t diagnostic_count, kernel_count;
    const TideasmCounts *counts;
} Results;

// From the tideasm.Results on top of the stack.
Results convert_results(lua_State *L);

// Pushes a tideasm.sim.Launch.
void convert_launch(lua_State *L, const TideasmLaunch *launch);

#endif
