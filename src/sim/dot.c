// From gfx11 on a dot product is a sum of integers: each term is cut to a whole number of units, which the greatest
// term sets. The rules were inferred from gfx1100 and gfx1201 for AMD's emulator, rocjitsu, whose tests have the
// values.
#include "sim/dot.h"

#include <float.h>

// The exponents of the least normal numbers, and one that is below that of any product.
enum { LEAST_FP8 = -6, LEAST_F16 = -14, LEAST_F32 = -126, NO_EXPONENT = -400 };
// How many bits are kept below the leading one: of a product, and of the addend.
enum { PRODUCT_BITS = 24, ADDEND_BITS = 26 };

#define NAN_OF_FACTOR UINT32_C(0xffc00a3d)
#define NAN_OF_INVALID UINT32_C(0xffc00000)

// Every product, and every sum of units, is exact in a double.
typedef struct Products {
    double at[4];
    unsigned count;
    int exponent; // the greatest sum of two factors' exponents
    bool has_nan_factor;
} Products;

static inline int at_least(int least, int value) {
    return value < least ? least : value;
}

static inline int exponent_of(double value, int least) {
    return at_least(least, (int)(f64_bits(value) >> 52 & 0x7ff) - 1023);
}

static inline double power_of_two(int exponent) {
    return f64_value((uint64_t)(exponent + 1023) << 52);
}

static inline int64_t floored(double value) {
    int64_t whole = (int64_t)value;
    return whole - ((double)whole > value);
}

// A denormal factor is not normalised: it has its format's least exponent.
static inline void multiply(Products *products, double a, int least_of_a, double b, int least_of_b) {
    products->at[products->count++] = a * b;
    products->has_nan_factor |= isunordered(a, b);
    if (a * b != 0)
        products->exponent = at_least(products->exponent, exponent_of(a, least_of_a) + exponent_of(b, least_of_b));
}

static inline double plain_sum(const Products *products) {
    double sum = products->at[0];
    for (unsigned i = 1; i < products->count; i++)
        sum += products->at[i];
    return sum;
}

// The result where a term is not finite.
static double special_sum(const Products *products, double c, uint32_t invalid) {
    double sum = plain_sum(products);
    if (products->has_nan_factor)
        return f32_value(NAN_OF_FACTOR);
    if (isnan(c) && !isnan(sum))
        return c + c;
    return isnan(sum + c) ? f32_value(invalid) : sum + c;
}

// gfx11 adds magnitudes under the addend's sign, and takes the ones' complement of a product of the other sign. So each
// of those, even a zero, costs one unit.
static inline double complemented_sum(const Products *products, double c, int unit) {
    double scale = power_of_two(-unit);
    int64_t total = (int64_t)(fabs(c) * scale);
    for (unsigned i = 0; i < products->count; i++) {
        int64_t units = (int64_t)(fabs(products->at[i]) * scale);
        total += !signbit(products->at[i]) == !signbit(c) ? units : ~units;
    }
    return (double)(signbit(c) ? -total : total) * power_of_two(unit);
}

// gfx12 rounds down: each product, then their sum and the addend. An addend of less than one unit is dropped, unless
// the unit is at most 2^least.
static inline double floored_sum(const Products *products, double c, int unit, int least) {
    int own_unit = products->exponent - PRODUCT_BITS;
    int64_t total = 0;
    for (unsigned i = 0; i < products->count; i++)
        total += floored(products->at[i] * power_of_two(-own_unit));
    total = floored((double)total * power_of_two(own_unit - unit));
    double addend = c * power_of_two(-unit);
    total += fabs(addend) < 1 && unit > least ? 0 : floored(addend);
    return (double)total * power_of_two(unit);
}

// The addend's exponent counts as `least` at least.
static inline double aligned_sum(const Products *products, double c, int least, bool complements, uint32_t invalid) {
    if (!isfinite(plain_sum(products) + c))
        return special_sum(products, c, invalid);
    if (products->exponent == NO_EXPONENT && c == 0)
        return 0;
    int unit = at_least(products->exponent - PRODUCT_BITS, exponent_of(c, least) - ADDEND_BITS);
    return complements ? complemented_sum(products, c, unit) : floored_sum(products, c, unit, least);
}

// A result of zero is positive.
static inline float f32_sum(const Products *products, float c, uint32_t k, uint32_t invalid) {
    if (!(k & K_COMPLEMENTED_DOTS))
        return (float)aligned_sum(products, c, LEAST_F32, false, invalid) + 0.0F;
    double sum = aligned_sum(products, f32_flushed(c), NO_EXPONENT, true, invalid);
    return fabsf((float)(2 * sum)) < 2 * FLT_MIN ? 0 : (float)sum;
}

// Before gfx11. No measurement of these is public.
static inline float rounded_sum(double products, float c) {
    return f32_flushed((float)(products + f32_flushed(c)));
}

// `exponent` is the mask of that field in each half.
static inline uint32_t flushed_pair(uint32_t pair, uint32_t exponent) {
    return pair & ((pair & exponent ? 0xffff : 0x8000) | (pair >> 16 & exponent ? 0xffff0000 : 0x80000000));
}

static inline Products f16_products(uint32_t a, uint32_t b) {
    Products products = {.exponent = NO_EXPONENT};
    multiply(&products, f16_value(a), LEAST_F16, f16_value(b), LEAST_F16);
    multiply(&products, f16_value(a >> 16), LEAST_F16, f16_value(b >> 16), LEAST_F16);
    return products;
}

float dot2_f32_f16(uint32_t a, uint32_t b, float c, uint32_t k) {
    if (k & K_FLUSHED_DOTS)
        a = flushed_pair(a, 0x7c00), b = flushed_pair(b, 0x7c00);
    if (!(k & K_ALIGNED_DOTS))
        return rounded_sum((double)f16_value(a) * f16_value(b) + (double)f16_value(a >> 16) * f16_value(b >> 16), c);
    Products products = f16_products(a, b);
    return f32_sum(&products, c, k, NAN_OF_INVALID);
}

double dot2_f16_f16(uint32_t a, uint32_t b, double c, uint32_t k) {
    Products products = f16_products(a, b);
    double sum = aligned_sum(&products, c, LEAST_F16, k & K_COMPLEMENTED_DOTS, NAN_OF_INVALID);
    return fabs(sum) <= 0x1p-25 ? 0 : sum;
}

float dot2_f32_bf16(uint32_t a, uint32_t b, float c, uint32_t k) {
    if (k & (K_FLUSHED_DOTS | K_COMPLEMENTED_DOTS))
        a = flushed_pair(a, 0x7f80), b = flushed_pair(b, 0x7f80);
    Products products = {.exponent = NO_EXPONENT};
    multiply(&products, bf16_value(a), LEAST_F32, bf16_value(b), LEAST_F32);
    multiply(&products, bf16_value(a >> 16), LEAST_F32, bf16_value(b >> 16), LEAST_F32);
    if (!(k & K_ALIGNED_DOTS))
        return rounded_sum(plain_sum(&products), c);
    return f32_sum(&products, c, k, NAN_OF_INVALID);
}

float dot4_f32(uint32_t a, bool is_a_fp8, uint32_t b, bool is_b_fp8, float c) {
    Products products = {.exponent = NO_EXPONENT};
    for (unsigned at = 0; at < 32; at += 8) {
        multiply(&products, (is_a_fp8 ? fp8_value : bf8_value)(a >> at, false), is_a_fp8 ? LEAST_FP8 : LEAST_F16,
                 (is_b_fp8 ? fp8_value : bf8_value)(b >> at, false), is_b_fp8 ? LEAST_FP8 : LEAST_F16);
    }
    return f32_sum(&products, c, K_ALIGNED_DOTS, NAN_OF_FACTOR);
}
