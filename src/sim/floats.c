// The operations on floating numbers: what the rows of floats.def call.
#include <float.h>
#include <stdlib.h>

#include "isa/field.h"
#include "sim/dot.h"
#include "sim/operation.h"

// A product must be rounded before it is added, wherever no row says fma.
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif

#define RELATE(a, b)                                                                                                   \
    ((a) < (b) ? RELATION_LESS : (a) == (b) ? RELATION_EQUAL : (a) > (b) ? RELATION_GREATER : RELATION_UNORDERED)

// number_max and number_min without a branch, so that their loops vectorise. Of equal values only zeros differ.
static inline float max_f32(float a, float b) {
    uint32_t takes_a = -(uint32_t)((a >= b) | (b != b)), takes_b = -(uint32_t)((b >= a) | ((a != a) & (b == b)));
    return f32_value((f32_bits(a) | ~takes_a) & (f32_bits(b) | ~takes_b));
}

static inline float min_f32(float a, float b) {
    return -max_f32(-a, -b);
}

static inline double maximum(double a, double b) {
    return isnan(a) || isnan(b) ? a + b : number_max(a, b);
}

static inline double minimum(double a, double b) {
    return isnan(a) || isnan(b) ? a + b : number_min(a, b);
}

static double median(double a, double b, double c) {
    if (isnan(a) || isnan(b) || isnan(c))
        return number_min(number_min(a, b), c);
    return number_max(number_min(a, b), number_min(number_max(a, b), c));
}

static inline double half(double value, uint32_t k) {
    return f16_value(value_f16_bits(value, k));
}

static inline bool is_directed(uint32_t k) {
    return k >> K_ROUNDING_SHIFT & 3;
}

// By the rule of Direct3D 9, zero times anything is zero.
static inline float legacy_product(float a, float b) {
    return a == 0 || b == 0 ? 0 : a * b;
}

// It never reaches 1, so it is at most the number of its format that is `step` below that.
static double fraction(double value, double step) {
    double rest = fabs(value - floor(value));
    return rest > 1 - step ? 1 - step : rest;
}

static double mantissa(double value) {
    int exponent;
    return isfinite(value) ? frexp(value, &exponent) : value;
}

static int exponent_of(double value) {
    int exponent = 0;
    if (isfinite(value))
        (void)frexp(value, &exponent);
    return exponent;
}

// These take their angles in turns.
static double sine(double turns) {
    double near = turns == 0 ? turns : turns - rint(turns);
    return sin(2 * M_PI * (fabs(near) > 0.25 ? copysign(0.5, near) - near : near));
}

static double cosine(double turns) {
    return sin(2 * M_PI * (0.25 - fabs(turns - rint(turns))));
}

// The hardware approximates only between these bounds.
static double hyperbolic_tangent(double value) {
    return fabs(value) < 0x1p-10 ? value : fabs(value) >= 8 ? copysign(1, value) : tanh(value);
}

// An inexact sum becomes its odd neighbour, so that it is no tie when it is rounded again.
static inline double sticky_sum(double a, double b) {
    double sum = a + b, lost = fabs(a) > fabs(b) ? b - (sum - a) : a - (sum - b);
    return !isfinite(sum) || lost == 0 || f64_bits(sum) & 1 ? sum : nextafter(sum, copysign(INFINITY, lost));
}

// Directed rounding has no ties.
static inline double mixed_sum(double a, double b, uint32_t k) {
    return is_directed(k) ? a + b : sticky_sum(a, b);
}

static inline double capped(double value, double most) {
    return isinf(value) ? copysign(most, value) : value;
}

// Toward zero, with a NaN as 0.
static inline int64_t to_integer(double value, double least, double most) {
    return isnan(value) ? 0 : (int64_t)(value < least ? least : value > most ? most : value);
}

// For these the hardware takes a NaN as the infinity of its sign, though the manuals say 0.
static inline int64_t floor_to_i32(double value) {
    return to_integer(isnan(value) ? copysign(INFINITY, value) : floor(value), INT32_MIN, INT32_MAX);
}

static inline uint32_t to_snorm(double value) {
    return (uint16_t)to_integer(rint(value * 32767), -32767, 32767);
}

static inline uint32_t to_unorm(double value) {
    return (uint16_t)to_integer(rint(value * 65535), 0, 65535);
}

static inline uint32_t to_i16(double value) {
    return (uint16_t)to_integer(value, INT16_MIN, INT16_MAX);
}

static inline uint32_t to_u16(double value) {
    return (uint16_t)to_integer(value, 0, UINT16_MAX);
}

static inline uint32_t with_byte(uint32_t word, unsigned index, int64_t byte) {
    return (word & ~(0xffU << 8 * index)) | (uint32_t)byte << 8 * index;
}

// The bit of a class in the mask of v_cmp_class: the NaNs, then from -infinity up.
static inline unsigned class_of(uint64_t bits, unsigned exponent_bits, unsigned fraction_bits) {
    uint64_t rest = bits & low_bits(fraction_bits), exponent = bits >> fraction_bits & low_bits(exponent_bits);
    if (exponent == low_bits(exponent_bits) && rest)
        return rest >> (fraction_bits - 1);
    unsigned size = exponent == low_bits(exponent_bits) ? 3 : exponent ? 2 : rest != 0;
    return bits >> (exponent_bits + fraction_bits) & 1 ? 5 - size : 6 + size;
}

// ---- The halves of a packed result, which follow MODE's denormals and FP16_OVFL but not its rounding

static inline uint32_t saturated(uint32_t bits, uint32_t infinity, float value, uint32_t k) {
    return bits - (k & K_SATURATES && (bits & 0x7fff) == infinity && isfinite(value));
}

static inline uint32_t nearest_f16(float value, uint32_t k) {
    bool is_flushed = !value_is_kept(VALUE_f16, true, k) && fabsf(value) < 0x1.ffep-15F;
    return saturated(f16_bits(is_flushed ? copysignf(0, value) : value), 0x7c00, value, k);
}

static inline uint32_t nearest_bf16(float value, uint32_t k) {
    return saturated(bf16_bits(value), 0x7f80, value, k);
}

static inline uint32_t cut_f16(float value, uint32_t k) {
    uint32_t bits = f16_bits_toward_zero(value);
    return value_is_kept(VALUE_f16, true, k) ? bits : (uint32_t)value_flushed(VALUE_f16, bits);
}

static inline uint32_t copied_f16(uint32_t bits, uint32_t k) {
    if ((bits & 0x7fff) > 0x7c00)
        return k & K_QUIETS ? bits | 0x200 : bits;
    return value_is_kept(VALUE_f16, false, k) ? bits : (uint32_t)value_flushed(VALUE_f16, bits);
}

// ---- 8-bit floats

// ---- Cube maps, for which a denormal counts as 0 but is passed on as it is

// Of the axes, the one that is longest gives its value.
static inline float by_axis(float x, float y, float z, float of_x, float of_y, float of_z) {
    x = fabsf(f32_flushed(x)), y = fabsf(f32_flushed(y)), z = fabsf(f32_flushed(z));
    return z >= x && z >= y ? of_z : y >= x ? of_y : of_x;
}

static inline float signed_by(float axis, float value) {
    return f32_flushed(axis) < 0 ? -value : value;
}

static inline float twice_axis(float axis) {
    return isnan(axis) ? axis : 2 * axis + 0.0F;
}

// ---- Division: div_scale moves the operands away from the ends of the range, Newton's steps follow, div_fmas takes
// the last one and moves the quotient back, and div_fixup sees to the special cases. The manuals' pseudo-code has other
// signs and powers for two of these moves; those here are the ones measured on gfx1100 and gfx1201.

typedef struct FloatRange {
    double least;                // normal number
    int digits, bias, far, move; // `far` apart, two exponents may overflow a step
} FloatRange;

static const FloatRange single = {FLT_MIN, FLT_MANT_DIG, 127, 96, 64}, twice = {DBL_MIN, DBL_MANT_DIG, 1023, 768, 128};

static int biased_exponent(const FloatRange *range, double value) {
    return !isfinite(value) ? 2 * range->bias + 1 : fabs(value) < range->least ? 0 : ilogb(value) + range->bias;
}

static int exponent_gap(const FloatRange *range, double divisor, double dividend) {
    return biased_exponent(range, dividend) - biased_exponent(range, divisor);
}

static bool moves_quotient(const FloatRange *range, double divisor, double dividend) {
    return abs(exponent_gap(range, divisor, dividend)) >= range->far;
}

static double scaled(const FloatRange *range, double value, double divisor, double dividend) {
    int gap = exponent_gap(range, divisor, dividend), of_divisor = biased_exponent(range, divisor);
    bool is_divisor = value == divisor, is_tiny = gap <= -range->far;
    if (divisor == 0 || dividend == 0)
        return -NAN;
    if (gap >= range->far)
        return is_divisor ? ldexp(value, range->move) : value;
    if (of_divisor >= 2 * range->bias - 1)
        return !is_tiny || is_divisor ? ldexp(value, -range->move) : value;
    if (is_tiny)
        return is_divisor ? value : ldexp(value, range->move);
    return !of_divisor || biased_exponent(range, dividend) <= range->digits ? ldexp(value, range->move) : value;
}

// What the fma has lost breaks a tie when the move rounds again.
static long double moved_fma(const FloatRange *range, double a, double b, double c, uint32_t k) {
    double sum = fma(a, b, c), lost = isfinite(sum) && !is_directed(k) ? fma(a, b, c - sum) : 0;
    long double sticky = copysignl(sum * 0x1p-60L, lost);
    return ldexpl(lost == 0 ? sum : sum + sticky, fabs(c) >= 2 ? range->move : -range->move);
}

// A quotient that is out of range rounds as MODE says.
static double fixed_up(const FloatRange *range, double quotient, double divisor, double dividend) {
    if (isnan(dividend) || isnan(divisor))
        return isnan(dividend) ? dividend + dividend : divisor + divisor;
    if (!isfinite(divisor) || !isfinite(dividend) || divisor == 0 || dividend == 0)
        return isnan(dividend / divisor) ? -NAN : dividend / divisor;
    double signed_dividend = signbit(divisor) ? -dividend : dividend;
    if (exponent_gap(range, divisor, dividend) < 1 - range->bias - range->digits)
        return ldexp(signed_dividend, -4 * DBL_MAX_EXP);
    return isfinite(quotient) ? copysign(quotient, signed_dividend) : ldexp(signed_dividend, 4 * DBL_MAX_EXP);
}

// 53 bits of 2/pi, for reducing a large angle.
static double two_over_pi(uint64_t angle, unsigned segment) {
    static const uint64_t digits[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                      0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                      0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                      0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                      0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};
    int exponent = (int)(angle >> 52 & 0x7ff), shift = (int)segment * 53 + (exponent > 1077 ? exponent - 1077 : 0);
    uint64_t part = 0;
    for (int bit = shift; bit < shift + 53; bit++)
        part = part << 1 | (bit < (int)sizeof digits * 8 ? digits[bit / 64] >> (63 - bit % 64) & 1 : 0);
    return ldexp((double)part, -53 - shift + (exponent >= 1968 ? 128 : 0));
}

#define LIST float_operations
#define TABLE "sim/floats.def"
#include "sim/define.h"
