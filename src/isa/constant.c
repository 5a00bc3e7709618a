#include "isa/constant.h"

#include <string.h>

#include "isa/field.h"

enum { DOUBLE_FRACTION = 52, DOUBLE_BIAS = 1023, DOUBLE_TOP = 0x7ff };

static bool narrow(uint64_t wide, unsigned exponent_bits, unsigned fraction_bits, uint64_t *bits) {
    uint64_t sign = wide >> 63 << (exponent_bits + fraction_bits), fraction = wide & low_bits(DOUBLE_FRACTION);
    uint64_t infinity = low_bits(exponent_bits) << fraction_bits;
    int biased = (int)(wide >> DOUBLE_FRACTION & DOUBLE_TOP);
    if (biased == 0 || biased == DOUBLE_TOP) {
        *bits = sign | (biased ? infinity | (fraction ? UINT64_C(1) << (fraction_bits - 1) : 0) : 0);
        return biased || !fraction;
    }
    int exponent = biased - DOUBLE_BIAS + (int)low_bits(exponent_bits - 1);
    unsigned shift = DOUBLE_FRACTION - fraction_bits + (exponent < 1 ? (unsigned)(1 - exponent) : 0);
    if (shift > 62)
        return false;
    uint64_t significand = fraction | UINT64_C(1) << DOUBLE_FRACTION;
    uint64_t kept = significand >> shift, lost = significand & low_bits(shift), half = UINT64_C(1) << (shift - 1);
    kept += lost > half || (lost == half && kept & 1);
    // The leading 1 of a normal number adds itself to the exponent, and so does a carry out of the fraction.
    uint64_t magnitude = kept + (exponent < 1 ? 0 : (uint64_t)(exponent - 1) << fraction_bits);
    *bits = sign | magnitude;
    return magnitude < infinity && (!lost || magnitude >> fraction_bits);
}

bool constant_from_real(double real, Floats format, uint64_t *bits) {
    memcpy(bits, &real, sizeof real);
    // The hardware's 1/(2 pi) in bf16 is cut, not rounded, and its usual spelling must still reach it.
    if (format == FLOATS_BF16 && real == 0.15915494)
        return narrow(*bits & ~low_bits(DOUBLE_FRACTION - 7), 8, 7, bits);
    switch (format) {
    case FLOATS_F16: return narrow(*bits, 5, 10, bits);
    case FLOATS_BF16: return narrow(*bits, 8, 7, bits);
    case FLOATS_F32: return narrow(*bits, 8, 23, bits);
    default: return true;
    }
}

unsigned constant_inline_code(const Target *target, const Type *type, uint64_t bits) {
    unsigned width = type->floats == FLOATS_F64 ? 64 : type->floats == FLOATS_F32 ? 32 : type->bits;
    int64_t integer = sign_extend(bits, width);
    if (integer >= -16 && integer <= 64)
        return (unsigned)(integer >= 0 ? CODE_ZERO + integer : CODE_MINUS_ONE - 1 - integer);
    bits &= low_bits(width);
    unsigned count = isa_floats_count - !target_has(target, FEATURE_INV_2PI);
    for (unsigned i = 0; i < count; i++) {
        if (isa_floats[i].bits[type->floats] == bits)
            return CODE_FIRST_FLOAT + i;
    }
    return 0;
}
