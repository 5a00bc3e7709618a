#include "isa/unused.h"

#include <inttypes.h>

#include "isa/field.h"
#include "isa/register.h"

// Adds the fields that these operands leave empty: the number of a VGPR that is `off`, and the end of an address list.
// Two channels of a compressed export share a field.
static void add_empty_fields(const Inst *inst, uint32_t *mask) {
    const Slot *slots = shape_slots(form_shape(inst->form));
    for (unsigned i = 0; i < inst->operand_count; i++) {
        const Operand *operand = &inst->operands[i];
        if (slots[i].parts) {
            unsigned given = operand->kind == OPERAND_LIST ? inst->list_count : 1;
            for (const uint16_t *field = &isa_list_fields[slots[i].list + given]; *field; field++)
                field_put(mask, *field, UINT8_MAX);
        } else if (operand_is_special(operand, SPECIAL_OFF) && slots[i].accepts & CLASS_VGPR) {
            field_put(mask, slots[i].field, UINT8_MAX);
        }
    }
    for (unsigned i = 0; i < inst->operand_count; i++) {
        if (slots[i].accepts & CLASS_OFF && !operand_is_special(&inst->operands[i], SPECIAL_OFF))
            field_put(mask, slots[i].field, 0);
    }
}

// An instruction of one word has no op_sel, so its 16-bit operands cannot reach the high half of the literal.
static bool reads_half_literal(const Inst *inst) {
    const Shape *shape = form_shape(inst->form);
    uint32_t words[INST_MAX_WORDS];
    inst_words(inst, words);
    for (const Slot *slot = shape_slots(shape); slot < shape_slots(shape) + shape->operand_count; slot++) {
        bool is_literal = slot->accepts & CLASS_LITERAL && (!slot->field || slot_code(words, slot) == CODE_LITERAL);
        if (is_literal && isa_types[slot->type].bits >= 32)
            return false;
    }
    return shape->size == 4 && inst->size == 8;
}

// To one half of a dual instruction, the other's fields are unused.
static void find_unused(const Inst *inst, uint32_t mask[INST_MAX_WORDS]) {
    const uint32_t *x = isa_bit_masks[form_shape(inst->form)->unused].words;
    const uint32_t *y = inst->y_mnemonic ? isa_bit_masks[form_shape(inst->y_form)->unused].words : x;
    for (unsigned i = 0; i < INST_MAX_WORDS; i++)
        mask[i] = x[i] & y[i];
    if (!inst->y_mnemonic)
        add_empty_fields(inst, mask);
    if (reads_half_literal(inst))
        mask[1] = ~(uint32_t)UINT16_MAX;
}

// The hardware finds an instruction's length before its operands, so even an unused source must not hold the code of
// a literal, SDWA or DPP.
static bool keeps_length(const Target *target, const Inst *inst) {
    return isa_length(target, inst->code, sizeof inst->code) == inst->size;
}

static bool flip(const Target *target, Inst *inst, Span span, Fault *fault) {
    const char *name = isa_string(inst->form->name);
    uint32_t mask[INST_MAX_WORDS], words[INST_MAX_WORDS];
    find_unused(inst, mask);
    inst_words(inst, words);
    for (unsigned i = 0; i < INST_MAX_WORDS; i++) {
        if (inst->unused[i] & ~mask[i])
            return fault_set(fault, NULL, span,
                             "0x%" PRIx32 " is not within the unused bits of word %u of %s, counted from 0; those are "
                             "0x%" PRIx32,
                             inst->unused[i], i, name, mask[i]);
        words[i] ^= inst->unused[i];
    }
    inst_set_words(inst, words);
    return keeps_length(target, inst) ||
           fault_set(fault, NULL, span,
                     "these bits would make %s longer: an unused source cannot announce a literal, SDWA or DPP", name);
}

bool unused_encode(const Target *target, Inst *inst, Fault *fault) {
    Modifier *found = &inst->modifiers[unused_modifier(inst) - inst->modifiers], modifier = *found;
    Modifier *last = &inst->modifiers[--inst->modifier_count];
    memmove(found, found + 1, (size_t)(last - found) * sizeof *found);
    const Modifier *second = unused_modifier(inst);
    bool is_encoded = second ? fault_set(fault, NULL, second->span, "'unused' repeats an earlier modifier")
                             : isa_encode(target, inst, fault) && flip(target, inst, modifier.span, fault);
    inst->modifiers[inst->modifier_count++] = modifier;
    return is_encoded;
}

bool unused_adopt(const Target *target, Inst *inst, const uint32_t *words) {
    uint32_t mask[INST_MAX_WORDS], own[INST_MAX_WORDS];
    find_unused(inst, mask);
    inst_words(inst, own);
    for (unsigned i = 0; i < INST_MAX_WORDS; i++) {
        inst->unused[i] = i < inst->size / 4u ? words[i] ^ own[i] : 0;
        if (inst->unused[i] & ~mask[i])
            return false;
        own[i] ^= inst->unused[i];
    }
    inst_set_words(inst, own);
    if (inst->modifier_count == INST_MAX_MODIFIERS || !keeps_length(target, inst))
        return false;
    inst->modifiers[inst->modifier_count++] = (Modifier){.keyword = &isa_keywords[isa_keyword_starts[OPT_UNUSED]]};
    return true;
}
