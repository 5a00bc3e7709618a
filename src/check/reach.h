// What can be reached from each kernel's entry: the highest registers, and a way out of the kernel.
#ifndef TIDEASM_CHECK_REACH_H
#define TIDEASM_CHECK_REACH_H

#include "check/code.h"

typedef enum Measure {
    MEASURE_VGPRS, // one more than the highest that is named
    MEASURE_AGPRS,
    MEASURE_SGPRS,
    MEASURE_SPECIALS, // 1 for vcc, 2 for a write to xnack_mask, 3 for one to flat_scratch
    MEASURE_OVERRUN,  // 1 where control passes a border or the end of the bytes
    MEASURE_COUNT,
} Measure;

typedef struct Reach {
    const Code *code;
    const uint8_t *bytes; // from which it was read
    size_t size;
    Buffer *flags; // a byte for each word: whether it is a border or a start
    Buffer *states, *worklist;
} Reach;

// The greatest value of a measure that a node leads to, and a node that has it.
typedef struct Peak {
    uint32_t value, node;
} Peak;

// These come in this order. The buffers start empty.
void reach_begin(Reach *reach);
void reach_add_border(Reach *reach, uint64_t offset); // where a function starts or ends
void reach_add_start(Reach *reach, uint64_t offset);  // where reach_peak may be asked
void reach_link(Reach *reach);

// Works a measure out for all nodes at once, so code that many kernels share is visited once.
void reach_measure(Reach *reach, Measure measure);
Peak reach_peak(const Reach *reach, uint32_t node);

#endif
