// Finds, among the names that it is offered, the one that a misspelt name most likely meant.
#ifndef TIDEASM_BASE_NEAREST_H
#define TIDEASM_BASE_NEAREST_H

#include <stddef.h>

typedef struct Nearest {
    const char *name;
    size_t length;
    const char *best; // NULL while nothing offered is near
    size_t distance;  // of the best, in edits
} Nearest;

Nearest nearest_begin(const char *name, size_t length);
void nearest_offer(Nearest *nearest, const char *candidate);

#endif
