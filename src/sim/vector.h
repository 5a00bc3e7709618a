// A vector ALU instruction as a pipeline: fetch the sources, compute, apply the output modifiers, write back.
// vector.c lays it out from an instruction, and pipeline.c runs it.
#ifndef TIDEASM_SIM_VECTOR_H
#define TIDEASM_SIM_VECTOR_H

#include "sim/op.h"
#include "sim/operation.h"

// The parts that SDWA picks: four bytes, two words, and the whole.
enum { SDWA_WORD_0 = 4, SDWA_DWORD = 6 };

// How a source's bits become what the operation takes, in the order of the members.
typedef struct VectorSource {
    Arg arg;
    bool is_plain;        // it is a VGPR that needs none of the following
    bool is_mask;         // each lane takes its bit of the Arg
    bool is_lane;         // each lane takes its own number
    bool is_permuted;     // by DPP
    uint8_t shift, width; // a part of the register; a width of 0 is all of it
    bool is_signed;
    bool is_pair; // the high half is the 16 bits from `high_shift`
    uint8_t high_shift;
    bool widens;          // from f16 to f32
    uint32_t clear, flip; // abs and neg, in the top register
    uint8_t indexed_by;   // its bit among the operands to which M0 is added
} VectorSource;

// What becomes of the rest of a register that a result does not fill.
typedef enum Rest { REST_ZEROED, REST_SIGNED, REST_KEPT } Rest;

typedef struct VectorResult {
    Arg arg;
    uint8_t shift, width;
    uint8_t rest;
} VectorResult;

// Packed and dual instructions, and swaps, have two of these. Both read before either writes.
typedef struct Track {
    const Operation *operation;
    VectorSource sources[3];
    VectorResult result;
} Track;

typedef struct Dpp {
    int8_t from[LANES]; // the lane that each reads, or -1
    uint64_t enabled;   // by row_mask and bank_mask
    bool reads_inactive, zeroes_invalid;
} Dpp;

// The bits are those that GPR indexing has in M0.
enum { INDEXED_SOURCE = 1, INDEXED_RESULT = 8 };

typedef struct Vector {
    Track tracks[2];
    unsigned track_count;
    const Operation *flag, *if_vcc;
    const Dpp *dpp;
    uint32_t k;
    uint32_t unusual_modes; // the bits of MODE that turn on indexing or change ordinary results
    uint16_t variations;    // of its row
    uint8_t omod;
    bool clamps;

    Arg mask;           // where a compare or a carry goes
    uint32_t condition; // the bits of the result for which a compare holds
    bool writes_exec;

    uint8_t relative; // INDEXED_ bits for the operands to whose numbers M0 is added

    const Lanes *constants[3]; // for vector_run_simple: each constant source, in all lanes
    bool rereads_result;       // and whether the result is a source that mode_correct may need
} Vector;

void vector_run(Wave *wave, const void *detail);
// The same for one of 32 bits throughout, with no modifiers and no mask.
void vector_run_simple(Wave *wave, const void *detail);

// Adds an index to the number of a VGPR, and leaves any other Arg as it is.
void vector_move_by(const Wave *wave, Arg *arg, uint32_t offset);

// NULL unless the instruction has DPP.
const Dpp *dpp_prepare(const Draft *draft);

#endif
