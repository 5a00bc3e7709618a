// Chooses a form for an instruction, and encodes it.
#include <string.h>

#include "isa/address.h"
#include "isa/attempt.h"
#include "isa/register.h"
#include "isa/unused.h"

static inline bool fit_count(Attempt *a) {
    const Shape *shape = a->shape;
    unsigned given = a->inst->operand_count;
    if (given == shape->operand_count || given == shape->least_operands)
        return true;
    if (!a->explain)
        return false;
    Span span = given > shape->operand_count ? a->inst->operands[shape->operand_count].span : (Span){0, 0};
    return attempt_refuse(a, BY_COUNT, span, "%s takes %u operand%s, not %u", attempt_name(a), shape->operand_count,
                          shape->operand_count == 1 ? "" : "s", given);
}

// One test for the usual operand, as its kind and its width are hard to predict.
static inline bool fit_plain(Attempt *a, const Slot *slot, const Operand *operand) {
    Register reg = operand->reg;
    if (operand->kind | operand->flags | reg.file >> 1) // SGPRs and VGPRs are the first two files
        return false;
    const Plain *plain = &slot->plain[reg.file];
    if (plain->count != reg.count || reg.index & plain->misaligned || reg.index + reg.count > plain->end)
        return false;
    a->words[plain->word] |= (uint32_t)(reg.index + plain->code) << plain->shift;
    a->scalars += reg.file == FILE_SGPR;
    return true;
}

static inline bool fit_operand(Attempt *a, const Slot *slot, const Operand *operand) {
    if (slot->parts)
        return fit_address(a, slot, operand);
    if (operand->kind == OPERAND_REGISTER) {
        a->scalars += operand->reg.file != FILE_VGPR && operand->reg.file != FILE_AGPR;
        return fit_register(a, slot, operand);
    }
    a->fault->may_mislead = true;
    bool fits = fit_number(a, slot, operand);
    a->scalars += a->literal_owner || !slot->field;
    return fits;
}

__attribute__((always_inline)) static inline bool fit_operands(Attempt *a) {
    const Slot *slot = shape_slots(a->shape);
    const Operand *operand = a->inst->operands;
    unsigned count = a->shape->operand_count, skipped = a->inst->operand_count == count ? 0 : SLOT_OPTIONAL;
    bool fits = true;
    for (unsigned i = 0; i < count; i++, slot++) {
        if (slot->flags & skipped) {
            a->operands[i] = NULL;
            continue;
        }
        a->operands[i] = operand;
        if (!fit_plain(a, slot, operand) && !fit_operand(a, slot, operand)) {
            if (!a->explain)
                return false;
            fits = false;
        }
        operand++;
    }
    return fits;
}

static bool fit_rules(Attempt *a) {
#define LIST_RULE(id, name) [id] = rule_##name,
    static bool (*const rules[])(Attempt *) = {NULL, EACH_RULE(LIST_RULE)};
    for (const uint8_t *rule = &isa_rules[a->shape->first_rule]; *rule != RULE_NONE; rule++) {
        if (!rules[*rule](a))
            return false;
    }
    return true;
}

__attribute__((always_inline)) static inline bool try_form(Attempt *a, const Form *form) {
    const Shape *shape = form_shape(form);
    a->form = form;
    a->shape = shape;
    a->distance = 0;
    if (!fit_count(a))
        return false;
    memcpy(a->words, shape->fixed, sizeof shape->fixed);
    a->words[INST_MAX_WORDS - 1] = 0;
    a->symbolic = false;
    a->scalars = 0;
    a->literal_owner = NULL;
    a->literal_size = 0;
    a->fault->warning = NULL;
    bool fits = (!a->inst->modifier_count && !shape->required) || fit_modifiers(a);
    return (fits || a->explain) && fit_operands(a) && fits && fit_rules(a);
}

bool attempt_form(Attempt *a, const Form *form) {
    return try_form(a, form);
}

// Puts in the optional operands that were left out, so that operands and slots correspond.
__attribute__((noinline)) static void complete_operands(const Target *target, Inst *inst, const Shape *shape) {
    unsigned given = inst->operand_count;
    for (unsigned i = shape->operand_count; i-- > 0;) {
        const Slot *slot = &shape_slots(shape)[i];
        if (!(slot->flags & SLOT_OPTIONAL))
            inst->operands[i] = inst->operands[--given];
        else if (slot->field)
            inst->operands[i] = (Operand){.kind = OPERAND_INTEGER};
        else
            inst->operands[i] = (Operand){.kind = OPERAND_REGISTER, .reg = register_of_slot(target, slot)};
    }
    inst->operand_count = shape->operand_count;
}

__attribute__((always_inline)) static inline void finish(Attempt *a) {
    Inst *inst = a->inst;
    const Shape *shape = a->shape;
    field_put(a->words, shape->op, a->form->opcode);
    if (a->literal_size)
        a->words[shape->size / 4] = (uint32_t)a->literal;
    if (a->literal_size == 8)
        a->words[shape->size / 4 + 1] = (uint32_t)(a->literal >> 32);
    inst_set_words(inst, a->words);
    inst->form = &isa_forms[a->form->index];
    if (a->form->is_alias)
        a->fault->may_mislead = true;
    a->fault->is_harmless = !a->form->has_pitfall;
    inst->size = (uint8_t)(shape->size + a->literal_size);
    inst->symbolic = a->symbolic;
    if (inst->operand_count < shape->operand_count)
        complete_operands(a->target, inst, shape);
}

// Of forms that are equally near, the later one is the more general, so its complaint is the one that holds.
RARE static bool explain(Attempt *a, const Form *first, const Form *end) {
    const Form *nearest = NULL;
    unsigned least = 0;
    a->explain = true;
    for (const Form *form = first; form < end; form++) {
        if (!isa_selects(a->target, form->selector))
            continue;
        try_form(a, form);
        if (!nearest || a->distance <= least) {
            nearest = form;
            least = a->distance;
        }
    }
    if (nearest)
        try_form(a, nearest);
    else
        refuse_target(a);
    a->fault->warning = NULL;
    return false;
}

__attribute__((always_inline)) static inline bool encode(const Target *target, Inst *inst, Fault *fault, bool quietly) {
    Attempt a;
    a.target = target;
    a.inst = inst;
    a.fault = fault;
    a.explain = false;
    a.distance = 0;
    if (inst->y_mnemonic)
        return unused_modifier(inst) ? unused_encode(target, inst, fault) : attempt_dual(&a, quietly);
    const Form *first = inst->form ? inst->form : &isa_forms[inst->mnemonic->first_form];
    const Form *end = first + (inst->form ? 1 : inst->mnemonic->form_count);
    if (!inst->form && inst->mnemonic->has_own_forms) {
        const TargetMnemonic *own = (const TargetMnemonic *)inst->mnemonic;
        first = own->forms;
        end = first + own->count;
    }
    for (const Form *form = first; form < end; form++) {
        if (isa_selects(target, form->selector) && try_form(&a, form)) {
            finish(&a);
            return true;
        }
    }
    // No form takes `unused`, so other instructions pay nothing for it.
    if (unused_modifier(inst))
        return unused_encode(target, inst, fault);
    return !quietly && explain(&a, first, end);
}

bool isa_encode(const Target *target, Inst *inst, Fault *fault) {
    return encode(target, inst, fault, false);
}

bool isa_encode_quietly(const Target *target, Inst *inst) {
    Fault fault;
    return encode(target, inst, &fault, true);
}

Hole isa_hole(const Inst *inst, unsigned operand) {
    bool is_y = inst->y_mnemonic && operand >= inst->y_first;
    const Shape *shape = form_shape(is_y ? inst->y_form : inst->form);
    const Slot *slot = &shape_slots(shape)[is_y ? operand - inst->y_first : operand];
    if (slot->accepts & CLASS_BRANCH)
        return (Hole){HOLE_BRANCH, 0, 2, true};
    if (slot->accepts & CLASS_IMMEDIATE)
        return (Hole){.kind = HOLE_FIELD};
    bool is_signed = isa_types[slot->type].kind == KIND_SIGNED;
    return (Hole){HOLE_LITERAL, shape->size, (uint8_t)(inst->size - shape->size), is_signed};
}
