// The floating formats, to and from their bits. Narrowing rounds to the nearest even, and keeps denormals.
#ifndef TIDEASM_SIM_NUMBER_H
#define TIDEASM_SIM_NUMBER_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline float f32_value(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t f32_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// A denormal becomes a zero of its sign.
static inline float f32_flushed(float value) {
    uint32_t bits = f32_bits(value);
    return f32_value(bits & 0x7f800000 ? bits : bits & 0x80000000);
}

static inline double f64_value(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t f64_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// These two read the low 16 bits.
static inline float f16_value(uint32_t bits) {
    uint32_t magnitude = bits & 0x7fff, sign = (bits & 0x8000) << 16;
    uint32_t finite = magnitude < 0x400 ? f32_bits((float)magnitude * 0x1p-24F) : (magnitude << 13) + (112 << 23);
    return f32_value(sign | (magnitude >= 0x7c00 ? magnitude << 13 | 0x7f800000 : finite));
}

static inline float bf16_value(uint32_t bits) {
    return f32_value(bits << 16);
}

// These two read the low 8 bits: E4M3 and E5M2, as FEATURE_FLOAT8_UNSIGNED_ZERO has them or else as OCP does.
static inline float fp8_value(uint32_t bits, bool has_unsigned_zero) {
    if (has_unsigned_zero ? (bits & 0xff) == 0x80 : (bits & 0x7f) == 0x7f)
        return NAN;
    return f16_value((bits & 0x80) << 8 | (bits & 0x7f) << 7) * (has_unsigned_zero ? 0x1p7F : 0x1p8F);
}

static inline float bf8_value(uint32_t bits, bool has_unsigned_zero) {
    if (!has_unsigned_zero)
        return f16_value(bits << 8);
    if ((bits & 0xff) == 0x80)
        return NAN;
    return (bits & 0x7c) == 0x7c ? f16_value((bits - 4) << 8) : f16_value(bits << 8) / 2;
}

// OCP's microscaling formats, from the low 4 or 6 bits: E2M1, E2M3 and E3M2. They have no infinity and no NaN.
static inline float fp4_value(uint32_t bits) {
    return f16_value((bits & 8) << 12 | (bits & 7) << 9) * 0x1p14F;
}

static inline float fp6_value(uint32_t bits) {
    return f16_value((bits & 0x20) << 10 | (bits & 0x1f) << 7) * 0x1p14F;
}

static inline float bf6_value(uint32_t bits) {
    return f16_value((bits & 0x20) << 10 | (bits & 0x1f) << 8) * 0x1p12F;
}

// Like the high byte of an f16 without its sign, but with no infinity and one NaN.
static inline float e5m3_value(uint32_t bits) {
    bits &= 0xff;
    return bits == 0xff ? NAN : bits >= 0xf8 ? 2 * f16_value((bits - 8) << 7) : f16_value(bits << 7);
}

// A scale, from the low 8 bits: 2^(bits - 127), or NaN for 255.
static inline float e8m0_value(uint32_t bits) {
    uint32_t exponent = bits & 0xff;
    return exponent == 0xff ? NAN : exponent ? f32_value(exponent << 23) : 0x1p-127F;
}

uint32_t f16_bits_in_general(double value);
uint32_t f16_bits_toward_zero(double value);
uint32_t bf16_bits(double value);

// A normal number is the common case: it needs only another bias, and a carry out of its fraction is right.
static inline uint32_t f16_bits(double value) {
    uint64_t bits = f64_bits(value), size = (bits & INT64_MAX) - ((uint64_t)(1023 - 15) << 52);
    if (size - (UINT64_C(1) << 52) >= UINT64_C(30) << 52)
        return f16_bits_in_general(value);
    return (uint32_t)((size + (UINT64_C(1) << 41) - 1 + (size >> 42 & 1)) >> 42 | (bits >> 48 & 0x8000));
}

// The greater and the lesser as the hardware has them: a NaN counts as missing, and -0 is less than 0.
static inline double number_max(double a, double b) {
    return isnan(a) || a < b || (a == b && signbit(a)) ? b : a;
}

static inline double number_min(double a, double b) {
    return isnan(a) || a > b || (a == b && signbit(b)) ? b : a;
}

#endif
