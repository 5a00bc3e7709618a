// Fits a number to its slot: as an immediate, an inline constant or a literal.
#include <inttypes.h>

#include "isa/attempt.h"
#include "isa/constant.h"

// Whether the value has that many bits, read as signed or as unsigned.
static bool fits_bits(int64_t value, unsigned width) {
    return width >= 64 || (value >= -(INT64_C(1) << (width - 1)) && value < INT64_C(1) << width);
}

static bool is_whole(double real) {
    return real > -1e15 && real < 1e15 && (double)(int64_t)real == real;
}

RARE static bool refuse_wide(Attempt *a, const Operand *operand, unsigned width) {
    return attempt_refuse(a, BY_VALUE, operand->span, "%" PRId64 " (0x%" PRIx64 ") does not fit in %u bits",
                          operand->integer, (uint64_t)operand->integer, width);
}

__attribute__((noinline)) static bool fit_immediate(Attempt *a, const Slot *slot, const Operand *operand) {
    int64_t value = operand->integer;
    if (operand->kind == OPERAND_SYMBOLIC)
        return a->symbolic = true;
    if (operand->kind == OPERAND_FLOAT) {
        // A script's 8 / 2 is a count like any other.
        if (!(operand->flags & OPERAND_STRICT && is_whole(operand->real)))
            return attempt_refuse(a, BY_VALUE, operand->span, "%s of %s must be an integer, not %g", slot_name(slot),
                                  attempt_name(a), operand->real);
        value = (int64_t)operand->real;
    }
    unsigned width = isa_fields[slot->field].width;
    const Type *type = &isa_types[slot->type];
    int64_t least = type->kind == KIND_UNSIGNED ? 0 : -(INT64_C(1) << (width - 1));
    // A field that is narrower than its signed type is extended with its sign, so its top bit is no digit.
    uint32_t most = field_max(slot->field) >> (type->kind == KIND_SIGNED && type->bits > width);
    if (value < least || value > most)
        return attempt_refuse(a, BY_VALUE, operand->span, "%" PRId64 " does not fit in %u bits (%" PRId64 " to %u)",
                              value, width, least, most);
    if (type->kind == KIND_SIGNED && value > ~least && !(operand->flags & OPERAND_BITS) && attempt_warns(a))
        fault_set(a->fault, "sign-change", operand->span,
                  "the immediate has %u bits and a sign, so %s reads %" PRId64 " as %" PRId64, width, attempt_name(a),
                  value, sign_extend((uint64_t)value, width));
    field_put(a->words, slot->field, (uint64_t)value);
    return true;
}

// An instruction has room for one literal, which several operands may share.
__attribute__((noinline)) static bool has_room(Attempt *a, const Slot *slot, const Operand *operand, uint64_t bits,
                                               unsigned size) {
    if (!(slot->accepts & CLASS_LITERAL))
        return attempt_refuse(
            a, BY_VALUE, operand->span, "%s of %s cannot be a literal on %s; %s, or put the value in a register",
            slot_name(slot), attempt_name(a), attempt_cpu(a),
            operand->flags & (OPERAND_LIT | OPERAND_LIT64) ? "remove lit()" : "use an inline constant");
    const Operand *owner = a->literal_owner;
    if (owner && (owner->kind == OPERAND_SYMBOLIC || operand->kind == OPERAND_SYMBOLIC))
        return attempt_refuse(a, BY_RULE, operand->span,
                              "an instruction has room for one literal, and a symbol that is not defined yet takes it");
    if (owner && (a->literal != bits || a->literal_size != size))
        return attempt_refuse(a, BY_RULE, operand->span,
                              "an instruction has room for one literal, and this has two, 0x%" PRIx64 " and 0x%" PRIx64
                              "; put one in a register",
                              a->literal, bits);
    return true;
}

static inline bool use_literal(Attempt *a, const Slot *slot, const Operand *operand, uint64_t bits, unsigned size) {
    if ((a->literal_owner || !(slot->accepts & CLASS_LITERAL)) && !has_room(a, slot, operand, bits, size))
        return false;
    a->literal_owner = operand;
    a->literal = bits;
    a->literal_size = (uint8_t)size;
    slot_put_code(a->words, slot, size == 8 ? CODE_LITERAL64 : CODE_LITERAL);
    return true;
}

static inline bool use_inline(Attempt *a, const Slot *slot, const Operand *operand, uint64_t bits) {
    if (operand->flags & (OPERAND_LATE | OPERAND_LIT | OPERAND_LIT64) || !(slot->accepts & CLASS_INLINE))
        return false;
    unsigned code = constant_inline_code(a->target, &isa_types[slot->type], bits);
    if (slot->flags & SLOT_SPLAT && (!code || code >= CODE_FIRST_FLOAT)) {
        code = constant_inline_code(a->target, &isa_types[slot->type], (uint16_t)bits);
        code = code >= CODE_FIRST_FLOAT && (uint16_t)(bits >> 16) == (uint16_t)bits ? code : 0;
    }
    if (code)
        slot_put_code(a->words, slot, code);
    return code;
}

RARE static bool refuse_f32_literal(Attempt *a, const Operand *operand) {
    uint64_t half = 0;
    constant_from_real(operand->real, FLOATS_F16, &half);
    return attempt_refuse(a, BY_RULE, operand->span,
                          "%s reads 16 bits at a time here, but the literal for %g would be an f32; "
                          "write the bits that you mean, such as 0x%x for an f16",
                          attempt_name(a), operand->real, (unsigned)half);
}

// For 16-bit sources that llvm-mc takes for 32 bits. An inline constant is right either way: the hardware converts it.
bool rule_f32_for_f16(Attempt *a) {
    const Operand *operand = a->literal_owner;
    return !operand || operand->kind != OPERAND_FLOAT || !a->literal || refuse_f32_literal(a, operand);
}

// A float's literal is an f32 for a 16-bit integer, and else has 16 bits in its low half. That suits only a source
// that reads a float from the low half, which op_sel and, in a mixed instruction, op_sel_hi can change.
RARE static bool check_half_literal(Attempt *a, const Slot *slot, const Operand *operand) {
    const Type *type = &isa_types[slot->type];
    if (type->floats == FLOATS_F32)
        return refuse_f32_literal(a, operand);
    unsigned source = 0;
    for (const Slot *before = shape_slots(a->shape); before < slot; before++)
        source += before->role == ROLE_READ;
    if (shape_option(a->shape, OPT_OP_SEL_HI) && !(shape_option_value(a->shape, a->words, OPT_OP_SEL_HI) >> source & 1))
        return attempt_refuse(a, BY_RULE, operand->span,
                              "%s reads this source as an f32, but the literal for %g has 16 bits; "
                              "give it a 1 in op_sel_hi, or write the bits of the f32",
                              attempt_name(a), operand->real);
    return !(shape_option_value(a->shape, a->words, OPT_OP_SEL) >> source & 1) ||
           attempt_refuse(
               a, BY_RULE, operand->span,
               "op_sel picks the high half of this literal, and %g is in the low half; give it a 0 in op_sel",
               operand->real);
}

__attribute__((noinline)) static bool fit_narrow(Attempt *a, const Slot *slot, const Operand *operand) {
    const Type *type = &isa_types[slot->type];
    uint64_t bits = (uint64_t)operand->integer;
    if (operand->flags & OPERAND_LIT64 && (slot->neg || slot->flags & SLOT_FOLDS) &&
        !target_has(a->target, FEATURE_LITERAL64))
        return attempt_refuse(a, BY_VALUE, operand->span, "%s has no 64-bit literals", attempt_cpu(a));
    // A float for a 16-bit integer is given as an f32, but must lie within the range of an f16.
    if (operand->kind == OPERAND_FLOAT &&
        ((type->bits == 16 && type->floats == FLOATS_F32 && !constant_from_real(operand->real, FLOATS_F16, &bits)) ||
         !constant_from_real(operand->real, type->floats, &bits)))
        return attempt_refuse(a, BY_VALUE, operand->span, "%g is too large or too small for %s", operand->real,
                              type->floats != FLOATS_F32 ? isa_string(type->name)
                              : type->bits == 32         ? "f32"
                                                         : "f16");
    if (operand->kind == OPERAND_INTEGER && !fits_bits(operand->integer, type->bits))
        return refuse_wide(a, operand, type->bits);
    // llvm-mc fills the high half of a 16-bit literal with zeros only for a float in a source field.
    unsigned kept = type->floats != FLOATS_F32 && slot->field ? type->bits : 32;
    if (use_inline(a, slot, operand, bits))
        return true;
    bool has_halves = type->bits == 16 || slot->type == TYPE_V2I16 || slot->type == TYPE_V2U16;
    return use_literal(a, slot, operand, bits & low_bits(kept), 4) &&
           (operand->kind != OPERAND_FLOAT || !has_halves || !bits || check_half_literal(a, slot, operand));
}

// A longer instruction than one word has a 64-bit literal only if it is asked for.
static bool has_wide_literals(const Attempt *a, const Operand *operand) {
    return target_has(a->target, FEATURE_LITERAL64) &&
           (a->shape->size == 4 || operand->flags & (OPERAND_LIT | OPERAND_LIT64));
}

// A 32-bit literal is extended to a 64-bit integer: with its sign for a signed operand, and else with zeros.
__attribute__((noinline)) static bool fit_integer64(Attempt *a, const Slot *slot, const Operand *operand) {
    int64_t value = operand->integer;
    if (use_inline(a, slot, operand, (uint64_t)value))
        return true;
    if (operand->kind == OPERAND_FLOAT)
        return attempt_refuse(a, BY_VALUE, operand->span,
                              "%g is no inline constant, and a literal for a 64-bit integer cannot be a float",
                              operand->real);
    bool has_wide = has_wide_literals(a, operand);
    if ((!has_wide || operand->flags & OPERAND_LIT || a->shape->size > 4) && !fits_bits(value, 32))
        return refuse_wide(a, operand, 32);
    if (has_wide) {
        bool wide = operand->flags & (OPERAND_LIT | OPERAND_LIT64 | OPERAND_LATE) || value < 0 || value > INT32_MAX;
        return use_literal(a, slot, operand, operand->flags & OPERAND_LIT ? (uint32_t)value : (uint64_t)value,
                           wide ? 8 : 4);
    }
    int64_t read = isa_types[slot->type].kind == KIND_SIGNED ? sign_extend((uint64_t)value, 32) : (uint32_t)value;
    if (read != value && attempt_warns(a))
        fault_set(a->fault, "sign-change", operand->span,
                  "the literal has 32 bits, so %s reads %" PRId64 " as %" PRId64, attempt_name(a), value, read);
    return use_literal(a, slot, operand, (uint32_t)value, 4);
}

// Whether a literal always follows, as the K of v_fmaak_f64 does. Any other must be that one.
static bool has_constant(const Shape *shape) {
    for (unsigned i = 0; i < shape->operand_count; i++) {
        if (shape_slots(shape)[i].accepts == CLASS_LITERAL)
            return true;
    }
    return false;
}

// A 32-bit literal is the high half of an f64, and so is an integer that is written for one, if it has 32 bits.
__attribute__((noinline)) static bool fit_float64(Attempt *a, const Slot *slot, const Operand *operand) {
    uint64_t bits = (uint64_t)operand->integer;
    if (use_inline(a, slot, operand, bits))
        return true;
    bool has_wide = has_wide_literals(a, operand);
    if (operand->kind == OPERAND_INTEGER && operand->flags & (OPERAND_NEG | OPERAND_ABS))
        return attempt_refuse(a, BY_VALUE, operand->span,
                              "neg and abs apply to an f64 literal only if it is written as a float");
    if (operand->flags & OPERAND_LIT64) {
        if (!has_wide)
            return attempt_refuse(a, BY_VALUE, operand->span, "%s has no 64-bit literals", attempt_cpu(a));
        if (a->shape->size > 4 && operand->kind == OPERAND_INTEGER && !fits_bits(operand->integer, 32))
            return refuse_wide(a, operand, 32);
        return use_literal(a, slot, operand, bits, 8);
    }
    if (operand->kind == OPERAND_INTEGER && fits_bits(operand->integer, 32))
        bits <<= 32;
    else if (operand->kind == OPERAND_INTEGER && (!target_has(a->target, FEATURE_LITERAL64) ||
                                                  operand->flags & OPERAND_LIT || (!has_wide && (uint32_t)bits)))
        return refuse_wide(a, operand, 32);
    if (has_wide && (uint32_t)bits && !(operand->flags & OPERAND_LIT))
        return use_literal(a, slot, operand, bits, 8);
    if ((uint32_t)bits && attempt_warns(a))
        fault_set(a->fault, "inexact-literal", operand->span,
                  "a literal holds only the high 32 bits of an f64, so %.17g loses its low half", operand->real);
    if (!slot->field || (has_wide && has_constant(a->shape)))
        return use_inline(a, slot, operand, bits) || use_literal(a, slot, operand, bits, 8);
    return use_inline(a, slot, operand, bits & ~low_bits(32)) ||
           use_literal(a, slot, operand, bits >> 32, has_wide && operand->flags & OPERAND_LIT ? 8 : 4);
}

__attribute__((noinline)) static bool fit_symbol(Attempt *a, const Slot *slot, const Operand *operand) {
    const Type *type = &isa_types[slot->type];
    bool wide = type->bits == 64;
    if (type->bits == 16 || (wide && (type->kind == KIND_FLOAT || !has_wide_literals(a, operand))))
        return attempt_refuse(a, BY_VALUE, operand->span,
                              "a %u-bit operand needs its value now; define the symbol earlier", type->bits);
    a->symbolic = true;
    return use_literal(a, slot, operand, 0, wide ? 8 : 4);
}

// The hardware reads 4 and 4.0 differently, and Lua makes one from the other too easily.
static bool fit_script_number(Attempt *a, const Slot *slot, const Operand *operand) {
    const Type *type = &isa_types[slot->type];
    if (operand->kind == OPERAND_FLOAT && (type->kind == KIND_SIGNED || type->kind == KIND_UNSIGNED))
        return attempt_refuse(a, BY_VALUE, operand->span,
                              "%s of %s is %s, but %.15g%s is a float; divide with // to get an integer",
                              slot_name(slot), attempt_name(a), isa_string(type->name), operand->real,
                              is_whole(operand->real) ? ".0" : "");
    if (operand->kind == OPERAND_INTEGER && operand->integer && type->kind == KIND_FLOAT)
        return attempt_refuse(a, BY_VALUE, operand->span,
                              "%s of %s is %s, but %" PRId64 " is an integer; write %" PRId64 ".0, or \"%" PRId64
                              "\" for raw bits",
                              slot_name(slot), attempt_name(a), isa_string(type->name), operand->integer,
                              operand->integer, operand->integer);
    return true;
}

// Applies neg and abs to a constant's sign bit. It leaves alone an integer whose sign bit would be in doubt.
__attribute__((noinline)) static void fold(const Slot *slot, Operand *operand) {
    unsigned width = operand->kind == OPERAND_FLOAT ? 64 : isa_types[slot->type].bits;
    if (operand->kind != OPERAND_FLOAT && (width == 64 || !fits_bits(operand->integer, width)))
        return;
    // Of a packed pair, that is the low element's.
    unsigned floats = operand->kind == OPERAND_FLOAT ? FLOATS_F64 : isa_types[slot->type].floats;
    uint64_t sign = UINT64_C(1) << (floats == FLOATS_F16 || floats == FLOATS_BF16 ? 15 : width - 1);
    uint64_t bits = (uint64_t)operand->integer & low_bits(width);
    bits &= operand->flags & OPERAND_ABS ? ~sign : UINT64_MAX;
    operand->integer = (int64_t)(bits ^ (operand->flags & OPERAND_NEG ? sign : 0));
    operand->flags &= (uint16_t) ~(OPERAND_NEG | OPERAND_ABS);
}

__attribute__((noinline)) static bool fit_any_number(Attempt *a, const Slot *slot, const Operand *operand) {
    if (!(slot->accepts & (CLASS_IMMEDIATE | CLASS_INLINE | CLASS_LITERAL)))
        return refuse_kind(a, slot, operand);
    if (operand->flags & OPERAND_SOURCE_MODIFIERS) {
        a->folded = *operand;
        if (slot->flags & SLOT_EXTENDED)
            a->folded.flags &= (uint16_t)~OPERAND_SEXT;
        if (slot->flags & SLOT_FOLDS)
            fold(slot, &a->folded);
        operand = &a->folded;
        if (!fit_source_modifiers(a, slot, operand))
            return false;
    }
    if (slot->accepts & CLASS_IMMEDIATE)
        return fit_immediate(a, slot, operand);
    if (operand->kind == OPERAND_SYMBOLIC)
        return fit_symbol(a, slot, operand);
    if (operand->flags & OPERAND_STRICT && !fit_script_number(a, slot, operand))
        return false;
    const Type *type = &isa_types[slot->type];
    if (type->floats != FLOATS_F64)
        return fit_narrow(a, slot, operand);
    return type->kind == KIND_FLOAT ? fit_float64(a, slot, operand) : fit_integer64(a, slot, operand);
}

// The usual number is a bare integer for a source of 32 bits, to which none of the rules above applies.
__attribute__((flatten)) bool fit_number(Attempt *a, const Slot *slot, const Operand *operand) {
    const Type *type = &isa_types[slot->type];
    if (operand->kind != OPERAND_INTEGER || operand->flags & ~(type->kind == KIND_FLOAT ? 0 : OPERAND_STRICT) ||
        (slot->accepts & (CLASS_IMMEDIATE | CLASS_INLINE)) != CLASS_INLINE || type->bits != 32 ||
        type->floats != FLOATS_F32 || !fits_bits(operand->integer, 32))
        return fit_any_number(a, slot, operand);
    return use_inline(a, slot, operand, (uint64_t)operand->integer) ||
           use_literal(a, slot, operand, (uint32_t)operand->integer, 4);
}
