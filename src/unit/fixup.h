// Fixups: instructions and data that wait for a value, and are filled in by unit_finish.
#ifndef TIDEASM_UNIT_FIXUP_H
#define TIDEASM_UNIT_FIXUP_H

#include "isa/suspect.h"
#include "unit/relocate.h"

// It has `inst`, `spelled` or `expr`.
typedef struct Fixup {
    const char *inst;       // packed
    size_t listed;          // what the Lister returned for that
    const Spelled *spelled; // of .reloc, which is made when its labels are placed
    const Expr *expr;       // of data, or of a value that is resolved only so that an error in it is reported
    Span span;
    unsigned size;             // of the data; 0 for such a value
    bool is_number;            // that value must come to a number
    bool is_leb128, is_signed; // and then fills one byte as LEB128

    // Set by fixup_add.
    Location location;
    Section *section;
    uint64_t offset;
    struct Fixup *next;
} Fixup;

// Both are for what is about to be added to the current section.
void fixup_add(Unit *unit, const Fixup *given);
void fixup_add_inst(Unit *unit, const Inst *inst, size_t listed);

// Gives the encoder's warning, if it had one, and those about suspect operands.
void fixup_warn(Unit *unit, const Inst *inst, Fault *fault);

// Encodes the instruction, and reports the fault or the warning if there is one.
__attribute__((always_inline)) static inline bool fixup_encode(Unit *unit, Inst *inst) {
    Fault fault;
    fault.warning = NULL;
    fault.may_mislead = fault.is_harmless = false;
    if (!isa_encode(&unit->target, inst, &fault))
        return unit_error(unit, fault.span, "%s", fault.text);
    // An instruction that waits for a value is encoded again at the end, and its warnings come then.
    if ((fault.warning || isa_may_be_suspect(&unit->target, &fault)) &&
        (!inst->symbolic || unit->diagnostics.revisited))
        fixup_warn(unit, inst, &fault);
    return true;
}

// Whether the number fits `size` bytes, as signed or as unsigned; an error if not.
bool fixup_check_data(Unit *unit, Span span, int64_t number, unsigned size);

#endif
