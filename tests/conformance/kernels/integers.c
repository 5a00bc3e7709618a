// Integers of each width, and the patterns that the compiler turns into one instruction.
#include "case.h"

#define WIDTH(T) (8 * sizeof(T))
#define SIGNED_MOST(U) ((U)-1 >> 1)

// U and I are the unsigned and the signed type of a width.
#define INTEGERS(U, I)                                                                                                 \
    EXPRESSION(add_##U, U, U, (U)(a + b) ^ (U)(c - a))                                                                 \
    EXPRESSION(mad_##U, U, U, 1U * a * b + c)                                                                          \
    EXPRESSION(divide_##U, U, U, b ? a / b + 3U * (a % b) : c)                                                         \
    EXPRESSION(divide_##I, U, I, b &&b != -1 ? (U)(a / b) + 3U * (U)(a % b) : (U)c)                                    \
    EXPRESSION(by_constants_##U, U, U, a / 7 + b % 100 + (U)((I)c / -13) + (U)((I)a % 8))                              \
    EXPRESSION(shift_##U, U, U, (1U * a << b % WIDTH(U)) ^ a >> c % WIDTH(U) ^ (U)((I)c >> b % WIDTH(U)))              \
    EXPRESSION(rotate_##U, U, U, 1U * a << b % WIDTH(U) | a >> -b % WIDTH(U))                                          \
    EXPRESSION(logic_##U, U, U, (U)((a & b) | (~a & c)) + 3U * (U) ~(a ^ c) + 5U * (U)(b | ~c) + 7U * (U) ~(a & c))    \
    EXPRESSION(extremes_##U, U, U, MIN(MIN(a, b), c) + 3U * MAX(MAX(a, b), c) + 5U * CLAMP(a, 9, 99))                  \
    EXPRESSION(extremes_##I, U, I, (U)MIN(MIN(a, b), c) + 3U * (U)MAX(MAX(a, b), c) + 5U * (U)CLAMP(a, -9, 99))        \
    EXPRESSION(median_##I, I, I, MAX(MIN(a, b), MIN(MAX(a, b), c)))                                                    \
    EXPRESSION(compare_##U, u32, U,                                                                                    \
               (a < b) | (a <= c) << 1 | (b == c) << 2 | (a != 1) << 3 | ((I)a > (I)b) << 4 | ((I)b >= (I)c) << 5)     \
    EXPRESSION(distance_##U, U, U, (U)(MAX(a, b) - MIN(a, b)) + 1U * c + ((I)c < 0 ? -(1U * c) : c))                   \
    EXPRESSION(saturate_##U, U, U, (U)((U)(a + b) < a ? -1 : a + b) ^ (U)(b > c ? b - c : 0))                          \
    CASE(saturate_##I, I, I) {                                                                                         \
        I sum, difference, limit = a < 0 ? ~SIGNED_MOST(U) : SIGNED_MOST(U);                                           \
        return (__builtin_add_overflow(a, b, &sum) ? limit : sum) ^                                                    \
               (__builtin_sub_overflow(a, c, &difference) ? limit : difference);                                       \
    }                                                                                                                  \
    CASE(overflow_##U, U, U) {                                                                                         \
        U plain;                                                                                                       \
        I with_sign;                                                                                                   \
        U flags = __builtin_mul_overflow(a, b, &plain) + 2 * __builtin_mul_overflow((I)a, (I)c, &with_sign);           \
        return flags + 4U * (plain ^ (U)with_sign);                                                                    \
    }
INTEGERS(u8, i8)
INTEGERS(u16, i16)
INTEGERS(u32, i32)
INTEGERS(u64, i64)

EXPRESSION(wide_mad_u32, u64, u32, (u64)a *b + ((u64)c << 20))
EXPRESSION(wide_mad_i32, u64, i32, (u64)((i64)a *b) + (u64)c)
EXPRESSION(high_u32, u32, u32, (u32)((u64)a *b >> 32) ^ (u32)((i64)(i32)a * (i32)c >> 32))
EXPRESSION(high_u64, u64, u64, (u64)((unsigned __int128)a *b >> 64) ^ (u64)((__int128)(i64)a * (i64)c >> 64))
EXPRESSION(carry_u64, u64, u64, (u64)((((unsigned __int128)a << 64 | b) + c - ((unsigned __int128)b << 40)) >> 48))
EXPRESSION(mad_u24, u64, u32, (u64)(a & 0xffffff) * (b & 0xffffff) ^ ((a >> 8) * (c >> 8) + b))
EXPRESSION(mad_i24, u64, i32, (u64)((i64)(a >> 8) * (b >> 8)) ^ ((u32)(a >> 8) * (u32)(c >> 8) + (u32)b))
// clang cuts the quotient to the width of its sources, so the divisor must not be -1.
EXPRESSION(divide_24, u32, i32, ((u32)a >> 9) % ((u32)b >> 9 | 1) + (u32)((a >> 9) / ((c >> 9 & ~3) | 2)))
EXPRESSION(three_sources, u32, u32, (a + b + c) ^ ((a << 3) + b) ^ (a + c) << 5 ^ ((b << 7) | c) ^ ((a ^ b) + c))
EXPRESSION(three_logic, u32, u32, (a | b | c) + 3 * ((a & b) | c) + 5 * (a ^ b ^ c) + 7 * ~(a | b))
EXPRESSION(shift_add_u64, u64, u64, (a << 2) + b + (c << 4))
EXPRESSION(wide_constants, u64, u64, (a & 0xffffffff80000000) + (b | 0x80000000) + (c ^ 0x123456789) - 17)
EXPRESSION(small_constants, u32, i32, (a < 1000 ? 0x1234U : (u32)b * 300) + (b == -2000) + ((u32)c > 40000))

#define COUNTS(U, suffix)                                                                                              \
    EXPRESSION(count_##U, u32, U,                                                                                      \
               __builtin_popcount##suffix(a) | (b ? __builtin_clz##suffix(b) : 99) << 8 |                              \
                   (c ? __builtin_ctz##suffix(c) : 99) << 16 | __builtin_clrsb##suffix(a) << 24)
COUNTS(u32, )
COUNTS(u64, ll)

INLINE u64 reversed(u64 x) {
    u64 result = 0;
    for (int i = 0; i < 64; i++)
        result |= (x >> i & 1) << (63 - i);
    return result;
}
EXPRESSION(reverse, u64, u64,
           ON_GPU(__builtin_bitreverse64(a) + __builtin_bitreverse32(b), reversed(a) + (reversed(b) >> 32)))
EXPRESSION(swap_bytes, u64, u64, __builtin_bswap64(a) + __builtin_bswap32(b) + __builtin_bswap16(c))
EXPRESSION(fields, u32, u32, (a >> 5 & 0x7ff) + (u32)((i32)(b << 7) >> 19) + (c >> (a & 15) & ((1U << (b & 15)) - 1)))
EXPRESSION(fields_u64, u64, u64, (a >> 21 & 0xfffff) + (u64)((i64)(b << 40) >> 40) + (u64)(i8)c + (u64)(i16)a)
EXPRESSION(mask, u32, u32, ((1U << (a & 31)) - 1) << (b & 31) ^ (c | 1U << (a & 31)) ^ (c & ~(1U << (b & 31))))
EXPRESSION(funnel, u32, u32, (u32)(((u64)a << 32 | b) >> (c & 31)))
EXPRESSION(bytes, u32, u32, (a & 0xff00) | b >> 24 | (b & 0xff) << 16 | (a & 0xff0000) << 8)
EXPRESSION(parts, u32, u32, (a >> 16) * (b & 0xff) + (u32)((i8)(c >> 8) * (i16)a) + ((b >> 8 & 0xff) ^ c >> 16))
EXPRESSION(halves, u32, u32, ((a & 0xffff) | b << 16) + 3 * (a >> 16 | (c & 0xffff0000)) + 5 * (b >> 16 | c << 16))

#define VECTORS(U, I, width)                                                                                           \
    EXPRESSION(mad_##U, U, U, a *b + c - (a ^ b))                                                                      \
    EXPRESSION(shift_##U, U, U,                                                                                        \
               (a << (b & (width - 1))) ^ (a >> (c & (width - 1))) ^ (U)((I)c >> (I)(b & (width - 1))))                \
    EXPRESSION(constants_##U, U, U, (a + 3) * 100 - (b >> 2) + (c & 64) - 1)                                           \
    EXPRESSION(compare_##I, I, I, (a < b) ^ (((U)a >= (U)c) & 6))
VECTORS(u8x4, i8x4, 8)
VECTORS(u16x2, i16x2, 16)

#define PAIRS(T, f)                                                                                                    \
    (T) {                                                                                                              \
        f(a[0], b[0]), f(a[1], b[1])                                                                                   \
    }
#define SATURATED_SUM(a, b) CLAMP(a + b, INT16_MIN, INT16_MAX)
#define SATURATED_DIFFERENCE(a, b) MAX(a - b, 0)
EXPRESSION(min_i16x2, i16x2, i16x2, ON_GPU(__builtin_elementwise_min(a, b), (PAIRS(i16x2, MIN))))
EXPRESSION(max_u16x2, u16x2, u16x2, ON_GPU(__builtin_elementwise_max(a, b), (PAIRS(u16x2, MAX))))
EXPRESSION(saturate_i16x2, i16x2, i16x2, ON_GPU(__builtin_elementwise_add_sat(a, b), (PAIRS(i16x2, SATURATED_SUM))))
EXPRESSION(saturate_u16x2, u16x2, u16x2,
           ON_GPU(__builtin_elementwise_sub_sat(a, b), (PAIRS(u16x2, SATURATED_DIFFERENCE))))
EXPRESSION(swizzle_u16x2, u16x2, u16x2, (u16x2){a[1], a[0]} * (u16x2){b[1], b[1]} + (u16x2){c[0], 7})
EXPRESSION(swizzle_u8x4, u8x4, u8x4, (u8x4){a[3], b[0], c[2], a[1]} + (u8x4){b[2], b[2], 0, c[1]})
