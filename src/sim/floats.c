// The operations on floating numbers: what the rows of floats.def call.
#include <float.h>

#include "isa/field.h"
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

static inline float flushed(float value) {
    return f32_value((uint32_t)value_flushed(VALUE_f32, f32_bits(value)));
}

static inline double half(double value) {
    return f16_value(f16_bits(value));
}

// By the rule of Direct3D 9, zero times anything is zero.
static inline float legacy_product(float a, float b) {
    return a == 0 || b == 0 ? 0 : a * b;
}

// It never reaches 1, so it is at most the number of its format that is `step` below that.
static double fraction(double value, double step) {
    double rest = value - floor(value);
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

static inline double capped(double value, double most) {
    return isinf(value) ? copysign(most, value) : value;
}

// Toward zero, with a NaN as 0.
static inline int64_t to_integer(double value, double least, double most) {
    return isnan(value) ? 0 : (int64_t)(value < least ? least : value > most ? most : value);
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

// The bit of a class in the mask of v_cmp_class: the NaNs, then from -infinity up.
static inline unsigned class_of(uint64_t bits, unsigned exponent_bits, unsigned fraction_bits) {
    uint64_t rest = bits & low_bits(fraction_bits), exponent = bits >> fraction_bits & low_bits(exponent_bits);
    if (exponent == low_bits(exponent_bits) && rest)
        return rest >> (fraction_bits - 1);
    unsigned size = exponent == low_bits(exponent_bits) ? 3 : exponent ? 2 : rest != 0;
    return bits >> (exponent_bits + fraction_bits) & 1 ? 5 - size : 6 + size;
}

static inline double dot_f16(uint32_t a, uint32_t b) {
    return (double)f16_value(a) * f16_value(b) + (double)f16_value(a >> 16) * f16_value(b >> 16);
}

static inline double dot_bf16(uint32_t a, uint32_t b) {
    return (double)bf16_value(a) * bf16_value(b) + (double)bf16_value(a >> 16) * bf16_value(b >> 16);
}

// `exponent` is the mask of that field in each half.
static inline uint32_t flushed_pair(uint32_t pair, uint32_t exponent) {
    return pair & ((pair & exponent ? 0xffff : 0x8000) | (pair >> 16 & exponent ? 0xffff0000 : 0x80000000));
}

static inline float dot2_f16(uint32_t a, uint32_t b, float c, bool flushes) {
    return flushes ? flushed((float)(dot_f16(flushed_pair(a, 0x7c00), flushed_pair(b, 0x7c00)) + flushed(c)))
                   : (float)(dot_f16(a, b) + c);
}

static inline double dot2_bf16(uint32_t a, uint32_t b, double c, bool flushes) {
    if (!flushes)
        return dot_bf16(a, b) + c;
    double sum = dot_bf16(flushed_pair(a, 0x7f80), flushed_pair(b, 0x7f80)) + flushed((float)c);
    return fabs(sum) < FLT_MIN ? copysign(0, sum) : sum;
}

typedef float Float8(uint32_t bits, bool has_unsigned_zero);

static inline float dot4(Float8 *of_a, uint32_t a, Float8 *of_b, uint32_t b, float sum, uint32_t k) {
    for (unsigned at = 0; at < 32; at += 8)
        sum += of_a(a >> at, k & K_UNSIGNED_ZERO) * of_b(b >> at, k & K_UNSIGNED_ZERO);
    return sum;
}

static inline uint64_t from_float8s(Float8 *value, uint32_t pair, uint32_t k) {
    uint64_t high = f32_bits(value(pair >> 8, k & K_UNSIGNED_ZERO));
    return f32_bits(value(pair, k & K_UNSIGNED_ZERO)) | high << 32;
}

static inline uint32_t to_float8s(float low, float high, int fraction_bits, uint32_t k) {
    return float8_bits(low, fraction_bits, k & K_UNSIGNED_ZERO, k & K_SATURATES) |
           float8_bits(high, fraction_bits, k & K_UNSIGNED_ZERO, k & K_SATURATES) << 8;
}

// Of a cube map's axes, the one that is longest gives its value.
static inline float by_axis(float x, float y, float z, float of_x, float of_y, float of_z) {
    return fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y) ? of_z : fabsf(y) >= fabsf(x) ? of_y : of_x;
}

// ---- Division: div_scale moves the operands away from the ends of the range, Newton's steps follow, div_fmas takes
// the last one and moves the quotient back, and div_fixup sees to the special cases. The manuals' pseudo-code has other
// signs and powers for two of these moves; only those here give the quotients that compilers rely on.

typedef struct FloatRange {
    double least;                // normal number
    int digits, bias, far, move; // `far` apart, two exponents may overflow a step
} FloatRange;

static const FloatRange single = {FLT_MIN, FLT_MANT_DIG, 127, 96, 64}, twice = {DBL_MIN, DBL_MANT_DIG, 1023, 768, 128};

static int biased_exponent(const FloatRange *range, double value) {
    return !isfinite(value) ? 2 * range->bias + 1 : fabs(value) < range->least ? 0 : ilogb(value) + range->bias;
}

static bool is_huge_quotient(const FloatRange *range, double divisor, double dividend) {
    return biased_exponent(range, dividend) - biased_exponent(range, divisor) >= range->far;
}

static bool is_tiny_quotient(const FloatRange *range, double divisor, double dividend) {
    return fabs(dividend) / range->least < fabs(divisor);
}

static bool moves_quotient(const FloatRange *range, double divisor, double dividend) {
    return divisor != 0 && dividend != 0 &&
           (is_huge_quotient(range, divisor, dividend) || is_tiny_quotient(range, divisor, dividend));
}

static double scaled(const FloatRange *range, double value, double divisor, double dividend) {
    bool is_tiny = is_tiny_quotient(range, divisor, dividend);
    if (divisor == 0 || dividend == 0)
        return NAN;
    if (is_huge_quotient(range, divisor, dividend))
        return value == divisor ? ldexp(value, range->move) : value;
    if (fabs(divisor) > 1 / range->least)
        return !is_tiny || value == divisor ? ldexp(value, -range->move) : value;
    if (is_tiny)
        return value == dividend ? ldexp(value, range->move) : value;
    bool is_low = fabs(divisor) < range->least || biased_exponent(range, dividend) <= range->digits;
    return is_low ? ldexp(value, range->move) : value;
}

// What the fma has lost breaks a tie when the move rounds again.
static long double moved_fma(const FloatRange *range, double a, double b, double c) {
    double sum = fma(a, b, c), lost = isfinite(sum) ? fma(a, b, c - sum) : 0;
    long double sticky = lost == 0 ? 0 : copysignl(sum * 0x1p-60L, lost);
    return ldexpl(sum + sticky, fabs(c) >= 2 ? range->move : -range->move);
}

static double fixed_up(const FloatRange *range, double quotient, double divisor, double dividend) {
    if (!isfinite(divisor) || !isfinite(dividend) || divisor == 0 || dividend == 0)
        return dividend / divisor;
    int gap = biased_exponent(range, dividend) - biased_exponent(range, divisor);
    double size = gap < 1 - range->bias - range->digits ? 0 : isfinite(quotient) ? fabs(quotient) : INFINITY;
    return !signbit(divisor) == !signbit(dividend) ? size : -size;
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
