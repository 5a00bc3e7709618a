// Fixups: instructions and data that wait for a value, and are filled in by unit_finish.
#ifndef TIDEASM_UNIT_FIXUP_H
#define TIDEASM_UNIT_FIXUP_H

#include "isa/suspect.h"
#include "unit/relocate.h"

// Each is for what is about to be added to the current section. `listed` is what the Lister returned.
void fixup_add_inst(Unit *unit, const Inst *inst, size_t listed);
void fixup_add_data(Unit *unit, Span span, Value value, unsigned size);

// Has a value resolved at the end, only so that an error in it is reported here: a cycle, a division by zero or, with
// `is_number`, that it comes to no number.
void fixup_add_check(Unit *unit, Span span, Value value, bool is_number);

// Has the relocation made at the end, when its labels are placed.
void fixup_add_relocation(Unit *unit, Spelled spelled);

// Moves the fixups with their bytes, once the gaps are closed.
void fixup_move_all(Unit *unit);

// Gives the encoder's warning, if it had one, and those about suspect operands.
void fixup_warn(Unit *unit, const Inst *inst, Fault *fault);

// Encodes the instruction, and reports the fault or the warning if there is one.
static inline bool fixup_encode(Unit *unit, Inst *inst) {
    Fault fault;
    fault.warning = NULL;
    if (!isa_encode(&unit->target, inst, &fault))
        return unit_error(unit, fault.span, "%s", fault.text);
    // An instruction that waits for a value is encoded again at the end, and its warnings come then.
    if ((fault.warning || isa_may_be_suspect(&unit->target, inst)) && (!inst->symbolic || unit->diagnostics.revisited))
        fixup_warn(unit, inst, &fault);
    return true;
}

// Whether the number fits `size` bytes, as signed or as unsigned; an error if not.
bool fixup_check_data(Unit *unit, Span span, int64_t number, unsigned size);

#endif
