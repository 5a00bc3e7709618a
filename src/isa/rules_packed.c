// The rules and the operand widths of the instructions in the VOP3P encoding.
#include "isa/attempt.h"
#include "isa/register.h"

enum { FORMAT_FP6 = 2, FORMAT_BF6 = 3, FORMAT_FP4 = 4 };

// The slot's own count is that for elements of 8 bits.
static unsigned count_for_format(const Slot *slot, uint32_t format) {
    unsigned bits = format == FORMAT_FP6 || format == FORMAT_BF6 ? 6 : format == FORMAT_FP4 ? 4 : 8;
    return slot->count * bits / 8;
}

// MFMA and WMMA number the formats alike, and a shape has the option of one of them.
unsigned sizing_matrix_a(const Target *target, const Shape *shape, const Slot *slot, const uint32_t *words) {
    (void)target;
    return count_for_format(slot, shape_option_value(shape, words, OPT_CBSZ) |
                                      shape_option_value(shape, words, OPT_MATRIX_A_FMT));
}

unsigned sizing_matrix_b(const Target *target, const Shape *shape, const Slot *slot, const uint32_t *words) {
    (void)target;
    return count_for_format(slot, shape_option_value(shape, words, OPT_BLGP) |
                                      shape_option_value(shape, words, OPT_MATRIX_B_FMT));
}

// A wide MFMA writes the first registers of D before it has read the last of C.
bool rule_whole_accumulator(Attempt *a) {
    const Operand *addend = a->operands[3];
    Register d = a->operands[0]->reg, c = addend->reg;
    if (addend->kind != OPERAND_REGISTER || c.file != d.file || c.index == d.index || c.index >= d.index + d.count ||
        d.index >= c.index + c.count)
        return true;
    return attempt_refuse(a, BY_RULE, addend->span,
                          "%s overlaps a part of the result %s; %s needs the same registers or separate ones",
                          register_name(c).text, register_name(d).text, attempt_name(a));
}

static bool is_scalar_pair(const Operand *operand) {
    Register reg = operand->reg;
    return operand->kind == OPERAND_REGISTER &&
           (reg.file == FILE_SGPR || (reg.file == FILE_SPECIAL && isa_specials[reg.index].class != CLASS_NULL));
}

// Packed f32 maths reads only the low register of a scalar source, so neither half may select the high one.
bool rule_low_scalar(Attempt *a) {
    uint32_t high =
        shape_option_value(a->shape, a->words, OPT_OP_SEL) | shape_option_value(a->shape, a->words, OPT_OP_SEL_HI);
    for (unsigned i = 1; i < a->shape->operand_count; i++, high >>= 1) {
        const Operand *source = a->operands[i];
        if (high & 1 && is_scalar_pair(source))
            return attempt_refuse(a, BY_RULE, source->span,
                                  "%s cannot read the high half of %s on %s; give it a 0 in op_sel and op_sel_hi, or "
                                  "use VGPRs",
                                  attempt_name(a), register_name(source->reg).text, attempt_cpu(a));
    }
    return true;
}
