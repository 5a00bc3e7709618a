// Finds the form that some bytes encode.
#include "isa/decode.h"

#include "isa/dual.h"

// The same modifiers as the printer shows.
static bool read_modifiers(const Reading *r) {
    Inst *inst = r->inst;
    const Option *option = shape_options(r->shape);
    for (const Option *end = option + r->shape->option_count; option < end; option++) {
        bool is_initial = field_get(r->words, option->field) == field_get(r->shape->fixed, option->field);
        if (is_initial && !(option->flags & (OPTION_ALWAYS | OPTION_REQUIRED)))
            continue;
        if (inst->modifier_count == INST_MAX_MODIFIERS)
            return false;
        inst->modifier_count += isa_read_option(r->target, option, r->words, &inst->modifiers[inst->modifier_count]);
    }
    return true;
}

static bool read_operands(Reading *r) {
    for (unsigned i = 0; i < r->shape->operand_count; i++) {
        if (!decode_operand(r, &shape_slots(r->shape)[i]))
            return false;
    }
    return true;
}

// The form is left to the encoder's choice, as it is for the printed text.
static bool encodes_alike(const Reading *r) {
    Inst *inst = r->inst;
    inst->form = inst->y_form = NULL;
    return isa_encode_quietly(r->target, inst) && inst->size <= r->size &&
           memcmp(inst->code, r->bytes, inst->size) == 0;
}

// A literal that could have been inline, or shorter, has to ask for its place.
static bool encodes_alike_with_lit(const Reading *r) {
    for (unsigned i = 0; i < r->inst->operand_count; i++) {
        if (r->literals >> i & 1)
            r->inst->operands[i].flags |= r->is_wide ? OPERAND_LIT64 : OPERAND_LIT;
    }
    return r->literals && encodes_alike(r);
}

static bool try_y_candidate(const Reading *x, const Candidate *candidate) {
    const Form *form = &isa_forms[candidate->form];
    Reading r = *x;
    r.shape = form_shape(form);
    if (r.shape->format != dual_y_format(x->shape->format) || !isa_selects(r.target, form->selector))
        return false;
    Inst *inst = r.inst;
    inst->operand_count = x->shape->operand_count;
    inst->modifier_count = 0;
    inst_begin_y(inst, &isa_mnemonics[candidate->mnemonic]);
    if (!read_operands(&r) || !read_modifiers(&r))
        return false;
    // VOPD leaves out the low bit of Y's destination, which is the opposite of X's.
    if (shape_slots(r.shape)->shift)
        inst->operands[inst->y_first].reg.index |= ~inst->operands[0].reg.index & 1;
    return encodes_alike(&r) || encodes_alike_with_lit(&r);
}

// Reads the rest of a dual instruction, whose X half has been read.
static bool try_y_half(const Reading *x) {
    for (const int16_t *at = &isa_prefix_tables[isa_prefixes[x->words[0] >> (32 - PREFIX_BITS)]]; *at >= 0; at++) {
        const OpcodeTable *table = &isa_opcode_tables[*at];
        uint32_t opcode = field_get(x->words, table->op);
        if (opcode >= table->count)
            continue;
        const uint32_t *start = &isa_candidate_starts[table->first + opcode];
        for (uint32_t i = start[0]; i < start[1]; i++) {
            if (try_y_candidate(x, &isa_candidates[i]))
                return true;
        }
    }
    return false;
}

static bool try_candidate(Reading *r, const Candidate *candidate) {
    const Form *form = &isa_forms[candidate->form];
    if (!isa_selects(r->target, form->selector) || form_shape(form)->size > r->size)
        return false;
    r->shape = form_shape(form);
    r->guesses = 0;
    bool is_x_half = dual_y_format(r->shape->format) != FORMAT_COUNT;
    do {
        r->literals = r->doubts = 0;
        inst_begin(r->inst, &isa_mnemonics[candidate->mnemonic]);
        if (read_operands(r) && read_modifiers(r) &&
            (is_x_half ? try_y_half(r) : encodes_alike(r) || encodes_alike_with_lit(r)))
            return true;
    } while (++r->guesses < UINT32_C(1) << r->doubts);
    return false;
}

static bool names_halves(const Form *form) {
    const Shape *shape = form_shape(form);
    unsigned flags = 0;
    for (unsigned i = 0; i < shape->operand_count; i++)
        flags |= shape_slots(shape)[i].flags;
    return flags & SLOT_HALF;
}

static bool try_table(Reading *r, const OpcodeTable *table) {
    uint32_t opcode = field_get(r->words, table->op);
    if (opcode >= table->count)
        return false;
    const uint32_t *start = &isa_candidate_starts[table->first + opcode];
    // A few forms take halves of registers even without true16. There they are the last resort.
    for (unsigned round = 0; round < 2; round++) {
        for (uint32_t i = start[0]; i < start[1]; i++) {
            bool is_last = !r->target->true16 && names_halves(&isa_forms[isa_candidates[i].form]);
            if (is_last == round && try_candidate(r, &isa_candidates[i]))
                return true;
        }
    }
    return false;
}

bool isa_decode(const Target *target, const uint8_t *bytes, size_t size, Inst *inst) {
    Reading r = {.target = target, .bytes = bytes, .inst = inst};
    r.size = size < sizeof r.words ? size : sizeof r.words;
    uint8_t padded[sizeof r.words] = {0};
    if (size < sizeof *r.words)
        return false;
    memcpy(padded, bytes, r.size);
    copy_little_endian(r.words, padded);
    for (const int16_t *at = &isa_prefix_tables[isa_prefixes[r.words[0] >> (32 - PREFIX_BITS)]]; *at >= 0; at++) {
        const OpcodeTable *table = &isa_opcode_tables[*at];
        if (isa_selects(target, table->selector) && try_table(&r, table))
            return true;
    }
    return false;
}
