// Reads one operand from its slot's bits, as the parser would give it for the printed text.
#include "isa/address.h"
#include "isa/decode.h"
#include "isa/register.h"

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
    if (isa_types[slot->type].bits < 32)
        return read_integer(sign_extend(r->words[at], 32), operand);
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

// `off` leaves the field as it is, which may also name a register. Then some other bit tells, which a rule sets.
static bool is_off(Reading *r, const Slot *slot, unsigned count) {
    if (!(slot->accepts & CLASS_OFF) || slot->sizing)
        return !count;
    return field_get(r->words, slot->field) == field_get(r->shape->fixed, slot->field) && !reading_guess(r);
}

bool decode_operand(Reading *r, const Slot *slot) {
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
