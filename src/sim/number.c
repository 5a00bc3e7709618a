#include "sim/number.h"

enum { FRACTION = 52, BIAS = 1023, TOP = 0x7ff };

static uint32_t narrow(double value, int exponent_bits, int fraction_bits, bool rounds) {
    uint64_t wide = f64_bits(value), fraction = wide & ((UINT64_C(1) << FRACTION) - 1);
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

uint32_t f16_bits(double value) {
    return narrow(value, 5, 10, true);
}

uint32_t f16_bits_toward_zero(double value) {
    return narrow(value, 5, 10, false);
}

uint32_t bf16_bits(double value) {
    return narrow(value, 8, 7, true);
}

uint32_t float8_bits(double value, int fraction_bits, bool has_unsigned_zero, bool saturates) {
    uint32_t sign = signbit(value) ? 0x80 : 0, most = has_unsigned_zero ? 0x7f : fraction_bits == 3 ? 0x7e : 0x7b;
    if (isnan(value))
        return has_unsigned_zero ? 0x80 : sign | 0x7f;
    int least = 2 - (1 << (6 - fraction_bits)) - has_unsigned_zero;
    double size = fmin(fabs(value), 0x1p17);
    int exponent = size < ldexp(1, least) ? least : ilogb(size);
    uint32_t magnitude =
        (uint32_t)rint(ldexp(size, fraction_bits - exponent)) + ((uint32_t)(exponent - least) << fraction_bits);
    if (magnitude > most)
        return sign | (most + !saturates);
    return has_unsigned_zero && !magnitude ? 0 : sign | magnitude;
}
