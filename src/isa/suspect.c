#include "isa/suspect.h"

// An operand, in its half of the instruction.
typedef struct Subject {
    const Target *target;
    const Inst *inst;
    const Operand *operand;
    const Form *form;
    const char *name;
    unsigned position; // among the slots of the form
    Fault *fault;
} Subject;

static bool is_masked(const Subject *s, const Row *row) {
    uint32_t mask = row->count_mask ? row->count_mask : s->target->selector & MODE_WAVE32 ? 31 : 63;
    long long value = s->operand->integer, read = value & mask;
    if (read == value)
        return false;
    if (!row->count_mask)
        return fault_set(s->fault, "masked-count", s->operand->span,
                         "a wave has %u lanes, so %s reads lane %lld as %lld", mask + 1, s->name, value, read);
    if (mask & (mask + 1))
        return fault_set(s->fault, "masked-count", s->operand->span,
                         "%s uses only the bits 0x%x here, so it reads 0x%x as 0x%llx", s->name, mask, (uint32_t)value,
                         read);
    return fault_set(s->fault, "masked-count", s->operand->span,
                     "%s uses only the low %d bits here, so it reads %lld as %lld", s->name, __builtin_popcount(mask),
                     value, read);
}

// The constant is an f32, whose high half is the bf16. Only a dual instruction takes that half by itself.
static bool is_low_half(const Subject *s) {
    const Shape *shape = form_shape(s->form);
    const Slot *slot = &shape_slots(shape)[s->position];
    const Type *type = &isa_types[slot->type];
    if (type->floats != FLOATS_BF16 || !(slot->accepts & CLASS_INLINE) || !target_has(s->target, FEATURE_HIGH_BF16) ||
        s->inst->y_mnemonic)
        return false;
    uint32_t words[INST_MAX_WORDS];
    inst_words(s->inst, words);
    if (slot_code(words, slot) - CODE_FIRST_FLOAT >= isa_floats_count)
        return false;
    unsigned source = s->position - 1;
    bool is_packed = shape_option(shape, OPT_OP_SEL_HI), is_pair = type->bits > 16;
    // A mixed instruction reads the whole f32, unless op_sel_hi says otherwise.
    bool reads_half = is_packed ? is_pair || shape_option_value(shape, words, OPT_OP_SEL_HI) >> source & 1 : !is_pair;
    if (!reads_half || shape_option_value(shape, words, OPT_OP_SEL) >> source & 1)
        return false;
    return fault_set(s->fault, "inline-bf16", s->operand->span,
                     "%s gets this constant as an f32, and reads its low half; %s", s->name,
                     is_packed ? "give it a 1 in op_sel" : "write lit() around it");
}

// An inline float fills the low word of a pair, and the high word is 0. Where scalars are read as one word, both
// halves get the constant.
static bool is_missing_from_high_half(const Subject *s) {
    const Shape *shape = form_shape(s->form);
    uint32_t words[INST_MAX_WORDS];
    inst_words(s->inst, words);
    unsigned source = s->position - 1;
    uint32_t high = shape_option_value(shape, words, OPT_OP_SEL_HI);
    if (target_has(s->target, FEATURE_LOW_SCALAR) || !(high >> source & 1) ||
        slot_code(words, &shape_slots(shape)[s->position]) - CODE_FIRST_FLOAT >= isa_floats_count)
        return false;
    high &= ~(1U << source);
    const char *third = shape->operand_count < 4 ? "" : high & 4 ? ",1" : ",0";
    return fault_set(s->fault, "packed-constant", s->operand->span,
                     "the high half of %s gets 0 in place of this constant; write op_sel_hi:[%u,%u%s] to give it "
                     "to both",
                     s->name, high & 1, high >> 1 & 1, third);
}

static bool is_unsigned_alias(const Subject *s, const Row *row) {
    for (unsigned i = 0; i < s->inst->modifier_count; i++) {
        if (s->inst->modifiers[i].keyword->option == OPT_NEG_LO)
            return false;
    }
    return fault_set(s->fault, "unsigned-dot", (Span){0, 0},
                     "on %s, %s is %s, whose sources are unsigned; add neg_lo:[1,1,0] to have them signed",
                     s->target->processor->name, s->name, isa_string(row->name));
}

bool isa_suspect(const Target *target, const Inst *inst, unsigned operand, Fault *fault) {
    uint8_t kind = inst->operands[operand].kind;
    bool is_number = kind == OPERAND_INTEGER || kind == OPERAND_FLOAT;
    if (operand && !is_number)
        return false;
    bool is_y = inst->y_mnemonic && operand >= inst->y_first;
    Subject s = {.target = target,
                 .inst = inst,
                 .operand = &inst->operands[operand],
                 .form = is_y ? inst->y_form : inst->form,
                 .name = isa_string((is_y ? inst->y_mnemonic : inst->mnemonic)->name),
                 .position = is_y ? operand - inst->y_first : operand,
                 .fault = fault};
    const Row *row = &isa_rows[s.form->row];
    if (!is_number)
        return s.form->is_alias && form_is(s.form, TRAIT_SIGNED_BY_NEG) && is_unsigned_alias(&s, row);
    if (s.position && form_is(s.form, TRAIT_PACKED_F32))
        return is_missing_from_high_half(&s);
    return kind == OPERAND_INTEGER && row->counts >> s.position & 1 ? is_masked(&s, row) : is_low_half(&s);
}
