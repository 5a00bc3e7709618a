// What an instruction does with one of its operands, as far as liveness and the choice of registers depend on it.
#include "isa/field.h"
#include "isa/semantics.h"
#include "isa/uses.h"

enum { SDWA_DWORD = 6, SDWA_PRESERVE = 2, DPP_ALL = 0xf, PERMLANE_BOUND_CTRL = 2 };

// A destination that is read too most often only keeps what the result does not replace.
static bool needs_old_value(const Form *form, const Use *use) {
    bool is_source = use->slot != shape_slots(form_shape(form));
    return is_source || form_is(form, TRAIT_ACCUMULATES) || form_is(form, TRAIT_DOT) ||
           (form_matrix(form) && form_matrix(form)->is_sparse) || form_access(form)->direction == DIRECTION_ATOMIC;
}

bool use_needs_value(const Inst *inst, const Use *use) {
    if (use_role(use) != ROLE_UPDATE)
        return use_role(use) & ROLE_READ;
    return use->reg.file == FILE_SPECIAL || inst->y_mnemonic || needs_old_value(inst->form, use);
}

// With bound_ctrl a lane that has no source reads 0, so DPP leaves out only the lanes that its masks do. A permute has
// that bit in op_sel.
static bool reaches_every_lane(const Form *form, const uint32_t *words) {
    const Shape *shape = form_shape(form);
    if (form_is(form, TRAIT_PERMLANE))
        return shape_option_value(shape, words, OPT_OP_SEL) & PERMLANE_BOUND_CTRL;
    return shape_option_value(shape, words, OPT_BOUND_CTRL) &&
           shape_option_value(shape, words, OPT_ROW_MASK) == DPP_ALL &&
           shape_option_value(shape, words, OPT_BANK_MASK) == DPP_ALL;
}

static PartWritten part_written(const Target *target, const Inst *inst, const Use *use, const uint32_t *words) {
    const Shape *shape = form_shape(inst->form);
    DataHalf half = form_access(inst->form)->direction ? inst_semantics(target, inst).half : HALF_BOTH;
    if (form_is(inst->form, TRAIT_PERMLANE) && reaches_every_lane(inst->form, words))
        return PART_WRITTEN_ALL;
    if ((form_is(inst->form, TRAIT_DPP) && !reaches_every_lane(inst->form, words)) ||
        shape_option_value(shape, words, OPT_TFE) || shape_option_value(shape, words, OPT_LWE))
        return PART_WRITTEN_SOME;
    if (shape_option(shape, OPT_DST_SEL))
        return shape_option_value(shape, words, OPT_DST_SEL) != SDWA_DWORD &&
                       shape_option_value(shape, words, OPT_DST_UNUSED) == SDWA_PRESERVE
                   ? PART_WRITTEN_SOME
                   : PART_WRITTEN_ALL;
    if (use->flags & OPERAND_HALVES || half != HALF_BOTH)
        return use->flags & OPERAND_HIGH || half == HALF_HIGH ? PART_WRITTEN_HIGH : PART_WRITTEN_LOW;
    if (use_role(use) == ROLE_UPDATE && !needs_old_value(inst->form, use))
        return PART_WRITTEN_SOME;
    if (isa_types[use->slot->type].bits >= 32)
        return PART_WRITTEN_ALL;
    return shape_option_value(shape, words, OPT_OP_SEL) ? PART_WRITTEN_SOME : PART_WRITTEN_LOW;
}

enum { ANY_START = 0xff, EVEN_STARTS = 0x55, STARTS_OF_FOUR = 0x11, NOT_LAST_OF_EIGHT = 0x7f };

static uint8_t starts_of(const Target *target, const Form *form, const Use *use) {
    Register reg = use->reg;
    if (reg.file == FILE_SGPR || reg.file == FILE_TTMP)
        return reg.count > 2 ? STARTS_OF_FOUR : reg.count == 2 ? EVEN_STARTS : ANY_START;
    bool is_even = reg.count > 1 ? !(use->slot->flags & SLOT_UNALIGNED) : use->slot->flags & SLOT_EVEN;
    if (is_even && target_has(target, FEATURE_ALIGNED_VGPRS))
        return EVEN_STARTS;
    // A 64-bit shift misreads a count in the last VGPR of an allocation.
    const Slot *slots = shape_slots(form_shape(form));
    bool is_wide_count = slots->count == 2 && isa_rows[form->row].counts && use->slot == slots + 1;
    return is_wide_count && target_has(target, FEATURE_SHIFT64_HAZARD) ? NOT_LAST_OF_EIGHT : ANY_START;
}

// A result of several registers is written in steps, and may be written again if a scalar load is replayed.
static bool is_written_early(const Form *form, const Use *use) {
    InstClass class = form_class(form);
    if (class == INST_SALU || class == INST_DS || (class == INST_VMEM && form_access(form)->space != MEMORY_IMAGE))
        return false;
    return use->reg.count > 1 || form_is(form, TRAIT_INTERPOLATION) || form_is(form, TRAIT_PERMLANE);
}

// A product uses its result and its addend for its passes, a WMMA all its operands, and a wide store its data.
static uint8_t lingering(const Target *target, const Inst *inst, const Use *use) {
    enum { ADDEND = 3, AFTER_PASSES = 4, AFTER_WMMA = 9, AFTER_STORE = 2 };
    ptrdiff_t index = use->slot - shape_slots(form_shape(inst->form));
    switch (use->reg.file == FILE_SGPR ? INST_SALU : form_class(inst->form)) {
    case INST_WMMA: return AFTER_WMMA;
    case INST_MFMA: return index == 0 || index == ADDEND ? inst_semantics(target, inst).passes + AFTER_PASSES : 0;
    case INST_VMEM: return use->reg.count > 2 && target_has(target, FEATURE_STORE_DATA_HAZARD) ? AFTER_STORE : 0;
    default: return 0;
    }
}

UseEffect use_effect(const Target *target, const Inst *inst, const Use *use) {
    const Form *form = inst->form;
    unsigned role = use_role(use);
    UseEffect effect = {.reads = use_needs_value(inst, use), .writes = role & ROLE_WRITE, .starts = ANY_START};
    if (use->reg.file == FILE_SPECIAL)
        return effect;
    uint32_t words[INST_MAX_WORDS];
    inst_words(inst, words);
    effect.starts = starts_of(target, form, use);
    effect.lingers = lingering(target, inst, use);
    if (effect.writes && !inst->y_mnemonic) {
        effect.part = use->reg.file == FILE_SGPR && role == ROLE_WRITE ? PART_WRITTEN_ALL
                                                                       : part_written(target, inst, use, words);
        effect.is_early = is_written_early(form, use);
    }
    bool crosses_lanes = form_matrix(form) || form_is(form, TRAIT_READ_LANE) || form_is(form, TRAIT_PERMLANE) ||
                         form_is(form, TRAIT_CROSS_LANE) || form_access(form)->transposed ||
                         (form_is(form, TRAIT_DPP) && shape_option_value(form_shape(form), words, OPT_FI));
    effect.reads_all_lanes = effect.reads && crosses_lanes && use->reg.file != FILE_SGPR;
    return effect;
}
