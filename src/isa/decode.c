// Finds the form that some bytes encode.
//
// A reading only has to say what the fields hold. It checks no rule, since it counts only if the encoder makes the same
// bytes from it, but for those that the hardware does not look at.
#include "isa/address.h"
#include "isa/dual.h"
#include "isa/register.h"
#include "isa/unused.h"

// An instruction's words, read as one form.
typedef struct Reading {
    const Target *target;
    const uint8_t *bytes;
    size_t size;                    // of the bytes that there are, up to the longest instruction
    uint32_t words[INST_MAX_WORDS]; // the same, and zeros after them
    Inst *inst;
    const Shape *shape;
    uint32_t literals; // a bit for each of the operands of `inst` that is the literal
    bool is_wide;      // that literal has 64 bits
} Reading;

static bool read_special(const Reading *r, const Slot *slot, unsigned code, unsigned count, Operand *operand) {
    for (unsigned id = 0; id < SPECIAL_COUNT; id++) {
        const Special *special = &isa_specials[id];
        if (r->target->isa->special_codes[id] == code && slot->accepts & special->class &&
            slot_fits_special(slot, special, count)) {
            operand->reg = register_special(id);
            return true;
        }
    }
    return false;
}

static bool read_scalar(const Reading *r, const Slot *slot, unsigned code, unsigned count, Operand *operand) {
    const Isa *isa = r->target->isa;
    if (code < isa->sgprs)
        operand->reg = (Register){FILE_SGPR, (uint8_t)count, (uint16_t)code};
    else if (code - isa->first_ttmp < isa->ttmps)
        operand->reg = (Register){FILE_TTMP, (uint8_t)count, (uint16_t)(code - isa->first_ttmp)};
    else
        return read_special(r, slot, code, count, operand);
    return true;
}

static bool read_vector(const Reading *r, const Slot *slot, unsigned index, unsigned count, Operand *operand) {
    bool acc = slot->acc ? bit_get(r->words, slot->acc) : !(slot->accepts & CLASS_VGPR);
    if (slot->flags & SLOT_HALF)
        operand->flags |= bit_get(r->words, slot->high) ? OPERAND_HIGH : OPERAND_LOW;
    if (slot->flags & SLOT_BELOW_128)
        index %= 128;
    operand->reg = (Register){acc ? FILE_AGPR : FILE_VGPR, (uint8_t)count, (uint16_t)index};
    return true;
}

static bool read_integer(int64_t value, Operand *operand) {
    operand->kind = OPERAND_INTEGER;
    operand->integer = value;
    return true;
}

static bool read_float(const Slot *slot, const InlineFloat *constant, Operand *operand) {
    operand->kind = OPERAND_FLOAT;
    operand->real = constant->real;
    if (isa_types[slot->type].floats == FLOATS_F64)
        memcpy(&operand->real, &constant->bits[FLOATS_F64], sizeof operand->real);
    return true;
}

static bool read_literal(Reading *r, const Slot *slot, bool wide, Operand *operand) {
    unsigned at = r->shape->size / 4;
    if (r->size / 4 <= at + wide)
        return false;
    r->literals |= UINT32_C(1) << (operand - r->inst->operands);
    r->is_wide = wide;
    if (isa_types[slot->type].bits < 32) {
        int64_t value = sign_extend(r->words[at], 32);
        return read_integer(value >= INT16_MIN && value < 0 ? value : value & UINT16_MAX, operand);
    }
    return read_integer((int64_t)(r->words[at] | (wide ? (uint64_t)r->words[at + 1] << 32 : 0)), operand);
}

static bool read_source(Reading *r, const Slot *slot, unsigned count, Operand *operand) {
    unsigned code = slot_code(r->words, slot);
    // A field that has no room for the bit that says "VGPR" holds nothing else.
    if (slot->accepts & (CLASS_VGPR | CLASS_AGPR) && (code >= CODE_VGPR || field_max(slot->field) < CODE_VGPR))
        return read_vector(r, slot, code % CODE_VGPR, count, operand);
    if (code >= CODE_ZERO && code < CODE_MINUS_ONE)
        return read_integer(code - CODE_ZERO, operand);
    if (code >= CODE_MINUS_ONE && code < CODE_MINUS_ONE + 16)
        return read_integer(CODE_MINUS_ONE - 1 - (int)code, operand);
    if (code - CODE_FIRST_FLOAT < isa_floats_count)
        return read_float(slot, &isa_floats[code - CODE_FIRST_FLOAT], operand);
    if (code == CODE_LITERAL || (code == CODE_LITERAL64 && target_has(r->target, FEATURE_LITERAL64)))
        return read_literal(r, slot, code == CODE_LITERAL64, operand);
    return read_scalar(r, slot, code, count, operand);
}

static bool read_immediate(const Reading *r, const Slot *slot, Operand *operand) {
    uint32_t value = field_get(r->words, slot->field);
    bool is_signed = isa_types[slot->type].kind == KIND_SIGNED;
    return read_integer(is_signed ? sign_extend(value, isa_fields[slot->field].width) : value, operand);
}

static unsigned flag_if_set(const Reading *r, unsigned bit, OperandFlag flag) {
    return bit && bit_get(r->words, bit) ? flag : 0;
}

// Where a VGPR may be `off`, either the options say so, or the bit above its number does.
static bool is_off(const Reading *r, const Slot *slot, unsigned count) {
    if (!(slot->accepts & CLASS_OFF) || slot->sizing)
        return !count;
    return !(slot->accepts & CLASS_VGPR) || slot_code(r->words, slot) < CODE_VGPR;
}

// Adds the operand that a slot holds, as the parser would give it for the printed text. False if the field names none.
static bool read_operand(Reading *r, const Slot *slot) {
    Operand *operand = &r->inst->operands[r->inst->operand_count++];
    unsigned flags = flag_if_set(r, slot->neg, OPERAND_NEG) | flag_if_set(r, slot->abs, OPERAND_ABS) |
                     flag_if_set(r, slot->sext, OPERAND_SEXT);
    *operand = (Operand){.kind = OPERAND_REGISTER, .flags = (uint16_t)flags};
    if (slot->parts)
        return address_read(r->target, r->shape, slot, r->words, r->inst, operand);
    unsigned count = slot_count(r->target, r->shape, slot, r->words);
    if (is_off(r, slot, count)) {
        operand->reg = register_special(SPECIAL_OFF);
        return true;
    }
    if (slot->accepts & CLASS_IMMEDIATE)
        return read_immediate(r, slot, operand);
    if (slot->field)
        return read_source(r, slot, count, operand);
    if (slot->accepts & CLASS_LITERAL)
        return read_literal(r, slot, isa_types[slot->type].bits == 64, operand);
    operand->reg = register_of_slot(r->target, slot);
    return true;
}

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
        if (!read_operand(r, &shape_slots(r->shape)[i]))
            return false;
    }
    return true;
}

// The form is left to the encoder's choice, as it is for the printed text.
static bool encodes_alike(const Reading *r) {
    Inst *inst = r->inst;
    inst->form = inst->y_form = NULL;
    return isa_encode_quietly(r->target, inst) && inst->size <= r->size &&
           (memcmp(inst->code, r->bytes, inst->size) == 0 || unused_adopt(r->target, inst, r->words));
}

// A literal that could have been inline, or shorter, needs lit() or lit64() to encode as it was.
static bool encodes_alike_with_lit(const Reading *r) {
    for (unsigned i = 0; i < r->inst->operand_count; i++) {
        if (r->literals >> i & 1)
            r->inst->operands[i].flags |= r->is_wide ? OPERAND_LIT64 : OPERAND_LIT;
    }
    return r->literals && encodes_alike(r);
}

static bool names_halves(const Form *form) {
    const Shape *shape = form_shape(form);
    unsigned flags = 0;
    for (unsigned i = 0; i < shape->operand_count; i++)
        flags |= shape_slots(shape)[i].flags;
    return flags & SLOT_HALF;
}

// A quick test that most forms with the right opcode fail, unless they are the right one.
static inline bool may_be(const Reading *r, const Form *form) {
    if (!isa_selects(r->target, form->selector))
        return false;
    const Shape *shape = form_shape(form);
    uint32_t wrong = 0;
    for (unsigned i = 0; i < sizeof shape->fixed / sizeof *shape->fixed; i++)
        wrong |= (r->words[i] ^ shape->fixed[i]) & isa_bit_masks[shape->constant].words[i];
    return !wrong && shape->size <= r->size;
}

// Tries each form that has the prefix and the opcode of the words.
static inline bool try_candidates(Reading *r, bool (*try_one)(Reading *, const Candidate *)) {
    for (const int16_t *at = &isa_prefix_tables[isa_prefixes[r->words[0] >> (32 - PREFIX_BITS)]]; *at >= 0; at++) {
        const OpcodeTable *table = &isa_opcode_tables[*at];
        if (!isa_selects(r->target, table->selector))
            continue;
        uint32_t opcode = field_get(r->words, table->op);
        if (opcode >= table->count)
            continue;
        const uint32_t *start = &isa_candidate_starts[table->first + opcode];
        // A few forms take halves of registers even without true16. There they are the last resort.
        for (unsigned round = 0; round < 2; round++) {
            for (uint32_t i = start[0]; i < start[1]; i++) {
                const Form *form = &isa_forms[isa_candidates[i].form];
                if (may_be(r, form) && (!r->target->true16 && names_halves(form)) == round &&
                    try_one(r, &isa_candidates[i]))
                    return true;
            }
        }
    }
    return false;
}

// Reads the rest of a dual instruction, whose X half has been read.
static bool try_y_candidate(Reading *x, const Candidate *candidate) {
    const Form *form = &isa_forms[candidate->form];
    Reading r = *x;
    r.shape = form_shape(form);
    if (r.shape->format != dual_y_format(x->shape->format))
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

static bool try_candidate(Reading *r, const Candidate *candidate) {
    r->shape = form_shape(&isa_forms[candidate->form]);
    r->literals = 0;
    inst_begin(r->inst, &isa_mnemonics[candidate->mnemonic]);
    if (!read_operands(r) || !read_modifiers(r))
        return false;
    if (dual_y_format(r->shape->format) != FORMAT_COUNT)
        return try_candidates(r, try_y_candidate);
    return encodes_alike(r) || encodes_alike_with_lit(r);
}

bool isa_decode(const Target *target, const uint8_t *bytes, size_t size, Inst *inst) {
    Reading r = {.target = target, .bytes = bytes, .inst = inst};
    r.size = size < sizeof r.words ? size : sizeof r.words;
    if (size < sizeof *r.words)
        return false;
    bytes_words(bytes, size, r.words);
    return try_candidates(&r, try_candidate);
}
