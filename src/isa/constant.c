#include "isa/constant.h"

#include <math.h>
#include <string.h>

#include "isa/field.h"

enum { FRACTION = 52, BIAS = 1023, TOP = 0x7ff }; // of a double

uint32_t constant_narrow(double value, int exponent_bits, int fraction_bits, bool rounds) {
    uint64_t wide;
    memcpy(&wide, &value, sizeof wide);
    uint64_t fraction = wide & low_bits(FRACTION);
    uint32_t sign = (uint32_t)(wide >> 63) << (exponent_bits + fraction_bits);
    uint32_t infinity = ((1U << exponent_bits) - 1) << fraction_bits;
    int biased = (int)(wide >> FRACTION & TOP), exponent = biased - BIAS + (1 << (exponent_bits - 1)) - 1;
    if (biased == TOP)
        return sign | infinity | (uint32_t)(fraction >> (FRACTION - fraction_bits)) | !!fraction << (fraction_bits - 1);
    int shift = FRACTION - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (shift > FRACTION + 1)
        return sign;
    uint64_t significand = fraction | UINT64_C(1) << FRACTION;
    if (rounds)
        significand += (UINT64_C(1) << (shift - 1)) - 1 + (significand >> shift & 1);
    // The leading 1 of a normal number adds itself to the exponent, and so does a carry out of the fraction.
    uint64_t magnitude = (significand >> shift) + (exponent < 1 ? 0 : (uint64_t)(exponent - 1) << fraction_bits);
    return sign | (magnitude < infinity ? (uint32_t)magnitude : infinity - !rounds);
}

bool constant_from_real(double real, Floats format, uint64_t *bits) {
    memcpy(bits, &real, sizeof real);
    if (format == FLOATS_NONE || format == FLOATS_F64)
        return true;
    int exponent_bits = format == FLOATS_F16 ? 5 : 8;
    int fraction_bits = (format == FLOATS_F32 ? 31 : 15) - exponent_bits;
    real = isnan(real) ? copysign(NAN, real) : real; // without its payload
    // The hardware's 1/(2 pi) in bf16 is cut, not rounded, and its usual spelling must still reach it.
    *bits = constant_narrow(real, exponent_bits, fraction_bits, format != FLOATS_BF16 || real != 0.15915494);
    uint64_t exponent = *bits >> fraction_bits & low_bits(exponent_bits);
    if (exponent)
        return exponent < low_bits(exponent_bits) || !isfinite(real);
    return ldexp((double)(*bits & low_bits(fraction_bits)), 2 - (1 << (exponent_bits - 1)) - fraction_bits) ==
           fabs(real);
}

unsigned constant_inline_code(const Target *target, const Type *type, uint64_t bits) {
    unsigned width = type->floats == FLOATS_F64 ? 64 : type->floats == FLOATS_F32 ? 32 : type->bits;
    int64_t integer = sign_extend(bits, width);
    if (integer >= -16 && integer <= 64)
        return (unsigned)(integer >= 0 ? CODE_ZERO + integer : CODE_MINUS_ONE - 1 - integer);
    bits &= low_bits(width);
    unsigned count = isa_floats_count - !target_has(target, FEATURE_INV_2PI);
    // All but the last, 1/(2 pi), are powers of two, and every format has seven bits of fraction or more.
    for (unsigned i = bits & low_bits(7) ? isa_floats_count - 1 : 0; i < count; i++) {
        if (isa_floats[i].bits[type->floats] == bits)
            return CODE_FIRST_FLOAT + i;
    }
    return 0;
}
