// Virtual registers: VGPRs and SGPRs that a script has asked for, and that have no place yet. They are numbered past
// the real ones, and live only in captured instructions.
#ifndef TIDEASM_UNIT_VIRTUAL_H
#define TIDEASM_UNIT_VIRTUAL_H

#include "base/buffer.h"
#include "isa/isa.h"

struct Unit;

enum { FIRST_VIRTUAL = 1024, MOST_VIRTUAL_COUNT = 256 };

typedef struct Virtual {
    uint32_t first; // aligned as a real range of its size would be
    uint16_t file, count;
    const char *name;
} Virtual;

static inline bool register_is_virtual(Register reg) {
    return reg.index >= FIRST_VIRTUAL;
}

Register virtual_new(struct Unit *unit, RegisterFile file, unsigned count, const char *name);
// The one that these registers are a part of.
const Virtual *virtual_of(const struct Unit *unit, Register reg);

static inline Register virtual_whole(const struct Unit *unit, Register reg) {
    const Virtual *virtual = virtual_of(unit, reg);
    return (Register){virtual->file, virtual->count, virtual->first};
}

// Adds a text that reads back as these registers, such as "sum$3" or "tile$7[0:3]". With `is_indexed`, even all of
// them are written with an index.
void virtual_print(struct Unit *unit, Buffer *out, Register reg, bool is_indexed);

enum { MOST_INST_REGISTERS = INST_MAX_OPERANDS + INST_MAX_LIST };

// The virtual ranges that an instruction names, also in its list. Returns their number.
unsigned inst_virtuals(Inst *inst, Register *found[static MOST_INST_REGISTERS]);

// Encodes an instruction with real registers standing in for its virtual ones, which it keeps. That settles its form
// and finds its faults; its bytes mean nothing. With no `fault` it is quiet.
bool virtual_encode(struct Unit *unit, Inst *inst, Fault *fault);

// Adds a text in which the instruction's virtual registers are written as numbers, with their names in place of those.
void virtual_respell(struct Unit *unit, Buffer *out, const char *text, const Inst *inst);

#endif
