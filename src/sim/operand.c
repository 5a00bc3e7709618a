// From the operands of a decoded instruction to where their values are.
#include "isa/register.h"
#include "sim/op.h"

static Arg constant(uint64_t bits, unsigned count) {
    return (Arg){ARG_CONSTANT, (uint8_t)count, 0, count > 1 ? bits : (uint32_t)bits};
}

// A literal of 32 bits is the high half of an f64. A 64-bit integer extends it as its type says.
static Arg number(const Draft *draft, const Slot *slot, const Operand *operand, unsigned count) {
    const Type *type = &isa_types[slot->type];
    unsigned code = slot->field ? slot_code(draft->words, slot) : CODE_LITERAL;
    if (slot->accepts & CLASS_IMMEDIATE || code < CODE_FIRST_FLOAT)
        return constant((uint64_t)operand->integer, count);
    if (code >= CODE_LITERAL64) {
        const uint32_t *last = &draft->words[draft->inst->size / 4 - 1];
        uint64_t literal = *last;
        if (draft->inst->size - draft->shape->size == sizeof literal)
            return constant(literal << 32 | last[-1], count);
        if (type->bits == 64 && type->kind == KIND_FLOAT)
            return constant(literal << 32, count);
        return constant(type->bits == 64 && type->kind == KIND_SIGNED ? (uint64_t)sign_extend(literal, 32) : literal,
                        count);
    }
    // The manual has a bf16 instruction without op_sel take the high half by itself. LLVM has found that it does not.
    bool is_f32 = type->floats == FLOATS_BF16 && target_has(draft->target, FEATURE_HIGH_BF16) &&
                  form_class(draft->inst->form) == INST_VALU;
    uint64_t bits = isa_floats[code - CODE_FIRST_FLOAT].bits[is_f32 ? FLOATS_F32 : type->floats];
    return constant(slot->flags & SLOT_SPLAT ? bits * 0x10001 : bits, count);
}

static Arg special(const Draft *draft, Register reg, unsigned count) {
    unsigned code = draft->target->isa->special_codes[reg.index];
    switch (reg.index) {
    case SPECIAL_OFF:
    case SPECIAL_NULL: return (Arg){ARG_NONE, (uint8_t)count, 0, 0};
    case SPECIAL_SRC_SCC: return (Arg){ARG_SCC, (uint8_t)count, 0, 0};
    case SPECIAL_SRC_VCCZ: return (Arg){ARG_IS_ZERO, (uint8_t)count, CODE_VCC, 0};
    case SPECIAL_SRC_EXECZ: return (Arg){ARG_IS_ZERO, (uint8_t)count, CODE_EXEC, 0};
    case SPECIAL_SRC_SHARED_BASE: return constant(SHARED_APERTURE, count);
    case SPECIAL_SRC_SHARED_LIMIT: return constant(SHARED_APERTURE | UINT32_MAX, count);
    case SPECIAL_SRC_FLAT_SCRATCH_BASE_LO: return (Arg){ARG_SCALAR, (uint8_t)count, CODE_SCRATCH_BASE, 0};
    case SPECIAL_SRC_FLAT_SCRATCH_BASE_HI:
        return (Arg){ARG_SCALAR, (uint8_t)count, CODE_SCRATCH_BASE + (count == 1), 0};
    case SPECIAL_SRC_PRIVATE_BASE: return constant(PRIVATE_APERTURE, count);
    case SPECIAL_SRC_PRIVATE_LIMIT: return constant(PRIVATE_APERTURE | UINT32_MAX, count);
    default:
        if (code + count > SCALAR_CODES)
            wave_fail(draft->wave, NO_LANE, "%s is not simulated", register_name(reg).text);
        return (Arg){ARG_SCALAR, (uint8_t)count, (uint16_t)code, 0};
    }
}

static Arg vgpr(const Draft *draft, const Slot *slot, Register reg) {
    unsigned index = reg.index + VGPRS_IN_BANK * slot_bank(slot, draft->wave->banks);
    if (index + reg.count > VECTOR_REGISTERS)
        wave_fail(draft->wave, NO_LANE, "in its bank, %s leads outside the VGPRs", register_name(reg).text);
    return (Arg){ARG_VECTOR, reg.count, (uint16_t)index, 0};
}

Arg draft_register(const Draft *draft, const Slot *slot, Register reg) {
    switch (reg.file) {
    case FILE_SGPR: return (Arg){ARG_SCALAR, reg.count, reg.index, 0};
    case FILE_TTMP: return (Arg){ARG_SCALAR, reg.count, (uint16_t)(draft->target->isa->first_ttmp + reg.index), 0};
    case FILE_VGPR: return vgpr(draft, slot, reg);
    case FILE_AGPR: return (Arg){ARG_VECTOR, reg.count, (uint16_t)(FIRST_AGPR + reg.index), 0};
    default: return special(draft, reg, slot ? slot_count(draft->target, draft->shape, slot, draft->words) : 1);
    }
}

Arg draft_arg(const Draft *draft, unsigned position) {
    const Slot *slot = &shape_slots(draft->shape)[position];
    const Operand *operand = &draft->inst->operands[position];
    if (operand->kind == OPERAND_REGISTER)
        return draft_register(draft, slot, operand->reg);
    return number(draft, slot, operand, slot_count(draft->target, draft->shape, slot, draft->words));
}

Arg draft_field(const Draft *draft, const char *field) {
    for (unsigned i = 0; i < draft->inst->operand_count; i++) {
        unsigned index = shape_slots(draft->shape)[i].field;
        if (index && !strcmp(isa_string(isa_fields[index].name), field))
            return draft_arg(draft, i);
    }
    return (Arg){0};
}
