// What an instruction does. lua/isa/semantics.lua and counters.lua explain the constants of these enums, which are
// generated: InstClass (INST_), Flow, Trait, AddressSpace (MEMORY_), Direction, AccessElement (ELEMENT_), Atomic,
// AccessFlag (ACCESS_), Counter, Event, MatrixPipe (PIPE_) and MatrixSum (SUM_). MemoryAccess, Matrix and Row are in
// tables.h.
#ifndef TIDEASM_ISA_SEMANTICS_H
#define TIDEASM_ISA_SEMANTICS_H

#include "gen/isa_semantics.h"
#include "isa/tables.h"

typedef struct FormatClass {
    uint64_t traits;
    uint8_t class;
} FormatClass;

// How an instruction set counts one Event.
typedef struct EventRule {
    uint8_t counter; // COUNTER_NONE if the event does not happen there
    uint8_t queue;   // the Event among which it is counted off; EVENT_NONE if no register depends on it
    uint8_t path;    // results of one path reach their registers in order; EVENT_NONE for no such order
    bool is_ordered; // its queue is counted off in the order of issue
    bool locks;      // it stands for the late read of the sources, and not for the result
} EventRule;

typedef struct Counting {
    uint8_t limits[COUNTER_COUNT]; // the greatest count that a wait can name; 0 if the set lacks the counter
    EventRule events[EVENT_COUNT];
} Counting;

extern const FormatClass isa_format_classes[];
extern const Counting isa_countings[]; // by instruction set

static inline const Counting *target_counting(const Target *target) {
    return &isa_countings[target->processor->isa];
}

// ---- What holds for every instruction of a form

static inline InstClass form_class(const Form *form) {
    return isa_format_classes[form_shape(form)->format].class;
}

static inline bool flow_goes_on(Flow flow) {
    return flow != FLOW_JUMP && flow != FLOW_LEAVE && flow != FLOW_END;
}

static inline Flow form_flow(const Form *form) {
    return isa_rows[form->row].flow;
}

// A bit for each Trait.
static inline uint64_t form_traits(const Form *form) {
    return isa_rows[form->row].traits | isa_format_classes[form_shape(form)->format].traits;
}

static inline bool form_is(const Form *form, Trait trait) {
    return form_traits(form) >> trait & 1;
}

// Before the modifiers have their say. Its direction is DIRECTION_NONE if the form moves no data.
static inline const MemoryAccess *form_access(const Form *form) {
    return &isa_rows[form->row].access;
}

// NULL unless it is a matrix product.
static inline const Matrix *form_matrix(const Form *form) {
    return form->matrix ? &isa_matrices[form->matrix] : NULL;
}

// The number of the element that is a lane's item, counting by block, row and column.
unsigned layout_element(const MatrixLayout *layout, unsigned lane, unsigned item);

// ---- What also depends on the target, the modifiers and the immediate

enum { NOT_AWAITED = -1 };
typedef enum DataHalf { HALF_BOTH, HALF_LOW, HALF_HIGH } DataHalf;

typedef struct Semantics {
    const Form *form;            // of the X half, if it is a dual instruction
    MemoryAccess access;         // with what `lds`, `gds` and the bit that makes an atomic return say
    uint8_t half;                // the DataHalf of its one data register that the access moves
    uint8_t passes;              // of an MFMA, of four cycles each
    uint32_t events;             // a bit for each Event that it raises on the target
    int8_t waits[COUNTER_COUNT]; // it starts once each counter is at most this; or NOT_AWAITED
} Semantics;

// Those of the instruction with these words. Pass the shape's `fixed` for a form with no optional modifier.
Semantics semantics_of(const Target *target, const Form *form, const uint32_t *words);

// Those of an encoded instruction.
Semantics inst_semantics(const Target *target, const Inst *inst);

#endif
