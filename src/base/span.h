// A stretch of a statement, for the caret under a diagnostic.
#ifndef TIDEASM_BASE_SPAN_H
#define TIDEASM_BASE_SPAN_H

#include <stdint.h>

// Byte offsets from the start of the statement. An empty span at 0 stands for the statement as a whole.
typedef struct Span {
    uint32_t from, to;
} Span;

#endif
