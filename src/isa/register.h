// Registers as text.
#ifndef TIDEASM_ISA_REGISTER_H
#define TIDEASM_ISA_REGISTER_H

#include "isa/tables.h"

typedef struct RegisterName {
    char text[32];
} RegisterName;

// "v[4:7]", "s1", "vcc". It comes by value, so that a message can use `register_name(reg).text` in place.
RegisterName register_name(Register reg);

// What the registers of a numbered file start with: "v", "ttmp".
const char *register_prefix(RegisterFile file);

static inline bool register_equals(Register a, Register b) {
    return a.file == b.file && a.index == b.index && a.count == b.count;
}

// A special register by its SpecialId.
static inline Register register_special(unsigned id) {
    return (Register){FILE_SPECIAL, isa_specials[id].least, (uint16_t)id};
}

static inline bool operand_is_special(const Operand *operand, SpecialId id) {
    return operand->kind == OPERAND_REGISTER && operand->reg.file == FILE_SPECIAL && operand->reg.index == id;
}

// The low (0) or high (1) half of a 64-bit special register. The halves follow their pair in the table.
static inline Register register_half(Register pair, unsigned half) {
    return register_special(pair.index + 1 + half);
}

// The register of a slot that has no field. Of a lane mask in wave32, that is the low half.
static inline Register register_of_slot(const Target *target, const Slot *slot) {
    return register_special(slot->special + (slot->sizing == SIZING_WAVE && target->wave_size == 32));
}

#endif
