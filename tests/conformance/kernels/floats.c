// Arithmetic and conversions that IEEE 754 settles to the last bit. Any NaN stands for any other.
#include "case.h"

// The host has no maths for f16, and f64 is wide enough to stand in.
#define f16_MATH(name, ...) ON_GPU(__builtin_##name##f16(__VA_ARGS__), (f16)__builtin_##name(__VA_ARGS__))
#define f32_MATH(name, ...) __builtin_##name##f(__VA_ARGS__)
#define f64_MATH(name, ...) __builtin_##name(__VA_ARGS__)

// Which zero is the lesser is left open, and adding 0 makes them alike.
#define FLOATS(F, MATH, least_normal)                                                                                  \
    EXPRESSION(add_##F, F, F, a + b)                                                                                   \
    EXPRESSION(multiply_##F, F, F, a *b)                                                                               \
    EXPRESSION(divide_##F, F, F, a / b)                                                                                \
    EXPRESSION(reciprocal_##F, F, F, 1 / a)                                                                            \
    EXPRESSION(sqrt_##F, F, F, MATH(sqrt, a))                                                                          \
    EXPRESSION(fma_##F, F, F, MATH(fma, a, b, c))                                                                      \
    EXPRESSION(modifiers_##F, F, F, MATH(fma, -a, MATH(fabs, b), -MATH(fabs, c)) - a)                                  \
    EXPRESSION(constants_##F, F, F, (F)((F)(a * (F)0.5) - (F)4) * (F)((F)1000 - b))                                    \
    EXPRESSION(fma_constants_##F, F, F, MATH(fma, MATH(fma, a, (F)3.25, b), c, (F)-77))                                \
    EXPRESSION(min_##F, F, F, MATH(fmin, MATH(fmin, a, b), c) + 0)                                                     \
    EXPRESSION(max_##F, F, F, MATH(fmax, MATH(fmin, a, b), c) + 0)                                                     \
    EXPRESSION(clamp_##F, F, F, MATH(fmin, MATH(fmax, (F)(a * b), 0), 1) + 0)                                          \
    EXPRESSION(limit_##F, F, F, MATH(fmin, MATH(fmax, (F)(a + b), -2), 40) + 0)                                        \
    EXPRESSION(maximum_##F, F, F,                                                                                      \
               ON_GPU(__builtin_elementwise_maximum(a, b), a != a || b != b ? a + b : MAX(a, b)) + 0)                  \
    EXPRESSION(select_##F, F, F, a < b ? -c : a >= c ? b : MATH(copysign, a, b))                                       \
    EXPRESSION(floor_##F, F, F, MATH(floor, a))                                                                        \
    EXPRESSION(ceil_##F, F, F, MATH(ceil, a))                                                                          \
    EXPRESSION(trunc_##F, F, F, MATH(trunc, a))                                                                        \
    EXPRESSION(rint_##F, F, F, MATH(rint, a))                                                                          \
    EXPRESSION(round_##F, F, F, MATH(round, a))                                                                        \
    EXPRESSION(ldexp_##F, F, F, MATH(ldexp, a, (i16)BITS(u16, b) >> (sizeof(F) == 8 ? 4 : sizeof(F) == 4 ? 7 : 10)))   \
    CASE(frexp_##F, f64, F) {                                                                                          \
        int exponent;                                                                                                  \
        f64 fraction = MATH(frexp, a, &exponent);                                                                      \
        return __builtin_isfinite(a) ? fraction + 2 * exponent : fraction;                                             \
    }                                                                                                                  \
    EXPRESSION(compare_##F, u32, F,                                                                                    \
               (a < b) | (a <= c) << 1 | (b == c) << 2 | (a != b) << 3 | !(a > c) << 4 | !(b >= a) << 5 |              \
                   __builtin_isunordered(a, c) << 6 | __builtin_islessgreater(b, c) << 7)                              \
    EXPRESSION(classify_##F, u32, F,                                                                                   \
               !!__builtin_isnan(a) | !!__builtin_isinf(a) << 1 | !!__builtin_isfinite(b) << 2 |                       \
                   ON_GPU(__builtin_isnormal(b), __builtin_isfinite(b) && MATH(fabs, b) >= least_normal) << 3)
FLOATS(f16, f16_MATH, 0x1p-14)
FLOATS(f32, f32_MATH, 0x1p-126)
FLOATS(f64, f64_MATH, 0x1p-1022)

#define CONVERT(from, to) EXPRESSION(from##_to_##to, to, from, (to)a)
// C defines a conversion to an integer only where the result fits.
#define BOTH_WAYS(F, I, least, end)                                                                                    \
    CONVERT(I, F)                                                                                                      \
    EXPRESSION(F##_to_##I, I, F, (f64)a > least - 1.0 && (f64)a < end ? (I)a : 1)
#define CONVERSIONS(F)                                                                                                 \
    BOTH_WAYS(F, u8, 0, 0x1p8)                                                                                         \
    BOTH_WAYS(F, i8, -0x1p7, 0x1p7)                                                                                    \
    BOTH_WAYS(F, u16, 0, 0x1p16)                                                                                       \
    BOTH_WAYS(F, i16, -0x1p15, 0x1p15)                                                                                 \
    BOTH_WAYS(F, u32, 0, 0x1p32)                                                                                       \
    BOTH_WAYS(F, i32, -0x1p31, 0x1p31)                                                                                 \
    BOTH_WAYS(F, u64, 0, 0x1p64)                                                                                       \
    BOTH_WAYS(F, i64, -0x1p63, 0x1p63)
CONVERSIONS(f16)
CONVERSIONS(f32)
CONVERSIONS(f64)
CONVERT(f16, f32)
CONVERT(f16, f64)
CONVERT(f32, f16)
CONVERT(f32, f64)
CONVERT(f64, f16)
CONVERT(f64, f32)
EXPRESSION(bytes_to_f32, f32, u8x4, (f32)a[0] + 256 * (f32)a[1] - (f32)b[2] * (f32)c[3])

INLINE f32 nearest_bf16(f32 x) {
    u32 bits = BITS(u32, x);
    return x != x ? x : BITS(f32, (bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000);
}
EXPRESSION(f32_to_bf16, f32, f32, ON_GPU((f32)(__bf16)a, nearest_bf16(a)))

EXPRESSION(mixed_fma, f32, f16x2, __builtin_fmaf(a[0], -b[1], (f32)c[1] * 3))
EXPRESSION(high_halves, f16x2, f16x2, (f16x2){a[1] - b[0], b[1] * c[1]})
EXPRESSION(pack_f16, f16x2, f32, (f16x2){(f16)a, (f16)-b})

#define PAIRS(V, MATH)                                                                                                 \
    EXPRESSION(add_##V, V, V, a - b)                                                                                   \
    EXPRESSION(multiply_##V, V, V, (V){a[1], a[0]} * (V){-b[0], -b[0]})                                                \
    EXPRESSION(constants_##V, V, V, (V)(a * 2) + (V){1, -300})                                                         \
    EXPRESSION(fma_##V, V, V,                                                                                          \
               ON_GPU(__builtin_elementwise_fma(a, b, -c),                                                             \
                      ((V){MATH(fma, a[0], b[0], -c[0]), MATH(fma, a[1], b[1], -c[1])})))                              \
    EXPRESSION(min_##V, V, V, (V){MATH(fmin, a[0], b[0]), MATH(fmin, a[1], b[1])} + 0)
PAIRS(f16x2, f16_MATH)
PAIRS(f32x2, f32_MATH)
