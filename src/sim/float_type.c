#include "sim/float_type.h"

#include "sim/number.h"

const FloatLayout float_layouts[FLOAT_COUNT] = {
    [FLOAT_F32] = {32, 23, 127, false, 0x7f7fffff, 0x7fc00000},
    [FLOAT_F16] = {16, 10, 15, false, 0x7bff, 0x7e00},
    [FLOAT_BF16] = {16, 7, 127, false, 0x7f7f, 0x7fc0},
    [FLOAT_FP8] = {8, 3, 7, false, 0x7e, 0x7f},
    [FLOAT_BF8] = {8, 2, 15, false, 0x7b, 0x7f},
    [FLOAT_FP8_FNUZ] = {8, 3, 8, false, 0x7f, 0x80},
    [FLOAT_BF8_FNUZ] = {8, 2, 16, false, 0x7f, 0x80},
    [FLOAT_E5M3] = {8, 3, 15, true, 0xfe, 0xff},
    [FLOAT_FP6] = {6, 3, 1, false, 0x1f, 0x1f},
    [FLOAT_BF6] = {6, 2, 3, false, 0x1f, 0x1f},
    [FLOAT_FP4] = {4, 1, 1, false, 7, 7},
    [FLOAT_E8M0] = {8, 0, 127, true, 0xfe, 0xff},
};

float float_value(FloatType type, uint32_t bits) {
    switch (type) {
    case FLOAT_F16: return f16_value(bits);
    case FLOAT_BF16: return bf16_value(bits);
    case FLOAT_FP8:
    case FLOAT_FP8_FNUZ: return fp8_value(bits, type == FLOAT_FP8_FNUZ);
    case FLOAT_BF8:
    case FLOAT_BF8_FNUZ: return bf8_value(bits, type == FLOAT_BF8_FNUZ);
    case FLOAT_E5M3: return e5m3_value(bits);
    case FLOAT_FP6: return fp6_value(bits);
    case FLOAT_BF6: return bf6_value(bits);
    case FLOAT_FP4: return fp4_value(bits);
    case FLOAT_E8M0: return e8m0_value(bits);
    default: return f32_value(bits);
    }
}

// Rounds to the nearest even if `random` is NULL.
static inline uint32_t narrow(const FloatLayout *layout, double value, bool saturates, const uint32_t *random) {
    uint32_t sign_bit = layout->is_unsigned ? 0 : 1U << (layout->bits - 1), sign = signbit(value) ? sign_bit : 0;
    if (isnan(value))
        return sign | layout->nan;
    double size = fabs(value) < 0x1p128 ? fabs(value) : 0x1p128;
    int least = 1 - layout->bias, exponent = (int)(f64_bits(size) >> 52) - 1023;
    exponent = exponent < least ? least : exponent;
    // The significand, with 32 bits below its last place.
    double exact = size * f64_value((uint64_t)(1023 + 32 + layout->fraction_bits - exponent) << 52);
    int64_t fixed = (int64_t)exact;
    fixed += random ? *random : INT32_MAX + ((fixed >> 32 & 1) | (exact > (double)fixed));
    // The leading 1 of a normal number adds itself to the exponent, and so does a carry out of the fraction.
    uint32_t magnitude = (uint32_t)(fixed >> 32) + ((uint32_t)(exponent - least) << layout->fraction_bits);
    if (magnitude > layout->most)
        return sign | (layout->most + (!saturates && layout->nan != layout->most));
    // Where the bits of -0 are the NaN, zero has no sign.
    return !magnitude && sign == layout->nan ? 0 : sign | magnitude;
}

uint32_t float_nearest(FloatType type, double value, bool saturates) {
    return narrow(&float_layouts[type], value, saturates, NULL);
}

uint32_t float_stochastic(FloatType type, double value, bool saturates, uint32_t random) {
    return narrow(&float_layouts[type], value, saturates, &random);
}
