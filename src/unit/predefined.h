// The symbols that a unit starts with: the target's version, and the counts of the registers named so far.
#ifndef TIDEASM_UNIT_PREDEFINED_H
#define TIDEASM_UNIT_PREDEFINED_H

#include "isa/inst.h"

struct Unit;

typedef struct Usage {
    struct Name *counters[FILE_AGPR + 1]; // by RegisterFile; NULL where there is none
    uint16_t past[FILE_SPECIAL + 1];      // one more than the last register that each is known to cover
    bool is_hsa;
} Usage;

// The HSA triple has .amdgcn.*, and the others .option.* and .kernel.*.
void predefine(struct Unit *unit, bool is_hsa);

void usage_raise(struct Unit *unit, Register reg);

// For when a source has assigned to one of the counts.
void usage_restart(struct Unit *unit);

// One more than the last register of each file that some instructions name.
typedef struct Extent {
    uint32_t sgprs : 10, vgprs : 10, agprs : 10;
} Extent;

Extent extent_of(const Inst *inst);

static inline void extent_widen(Extent *extent, Extent other) {
    extent->sgprs = other.sgprs > extent->sgprs ? other.sgprs : extent->sgprs;
    extent->vgprs = other.vgprs > extent->vgprs ? other.vgprs : extent->vgprs;
    extent->agprs = other.agprs > extent->agprs ? other.agprs : extent->agprs;
}

static inline void usage_cover(struct Unit *unit, const Usage *usage, Extent extent) {
    const unsigned past[] = {[FILE_SGPR] = extent.sgprs, [FILE_VGPR] = extent.vgprs, [FILE_AGPR] = extent.agprs};
    for (unsigned file = 0; file <= FILE_AGPR; file++) {
        if (past[file] > usage->past[file])
            usage_raise(unit, (Register){(uint8_t)file, 1, (uint16_t)(past[file] - 1)});
    }
}

static inline void usage_note(struct Unit *unit, Usage *usage, const Inst *inst) {
    for (const Operand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++) {
        Register reg = operand->reg;
        if (operand->kind == OPERAND_REGISTER && reg.index + reg.count > usage->past[reg.file])
            usage_raise(unit, reg);
        for (unsigned i = 0; operand->kind == OPERAND_LIST && i < inst->list_count; i++)
            usage_raise(unit, inst->list[i]);
    }
}

#endif
