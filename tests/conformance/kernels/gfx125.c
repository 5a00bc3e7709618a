// What only gfx1250 has instructions for. Where clang finds one by itself, the case is plain C.
#include "case.h"

#define GPU(name) __builtin_amdgcn_##name

// ---- Integers

#define ADD_SAT(a, b, least, most) ON_GPU(__builtin_elementwise_add_sat(a, b), CLAMP((i64)(a) + (b), least, most))
EXPRESSION(add_min_u32, u32, u32, MIN(ADD_SAT(a, b, 0, UINT32_MAX), c))
EXPRESSION(add_max_u32, u32, u32, MAX(ADD_SAT(a, b, 0, UINT32_MAX), c))
EXPRESSION(add_min_i32, i32, i32, MIN(ADD_SAT(a, b, INT32_MIN, INT32_MAX), c))
EXPRESSION(add_max_i32, i32, i32, MAX(ADD_SAT(a, b, INT32_MIN, INT32_MAX), c))

#define EACH(name, ...) __builtin_elementwise_##name(__VA_ARGS__)
#define PAIRS(V, name, PICK, least, most)                                                                              \
    EXPRESSION(add_##name##_##V, V, V,                                                                                 \
               ON_GPU(EACH(name, EACH(add_sat, a, b), c), ((V){PICK(CLAMP(a[0] + b[0], least, most), c[0]),            \
                                                               PICK(CLAMP(a[1] + b[1], least, most), c[1])})))         \
    EXPRESSION(                                                                                                        \
        name##3_##V, V, V,                                                                                             \
        ON_GPU(EACH(name, EACH(name, a, b), c), ((V){PICK(PICK(a[0], b[0]), c[0]), PICK(PICK(a[1], b[1]), c[1])})))
PAIRS(u16x2, min, MIN, 0, UINT16_MAX)
PAIRS(u16x2, max, MAX, 0, UINT16_MAX)
PAIRS(i16x2, min, MIN, INT16_MIN, INT16_MAX)
PAIRS(i16x2, max, MAX, INT16_MIN, INT16_MAX)

EXPRESSION(order_u64, u64, u64, MAX(MIN(a, b), c))
EXPRESSION(order_i64, i64, i64, MAX(MIN(a, b), c))
EXPRESSION(literals_u64, u64, u64, (a + 0x123456789abcdef) * 0xfedcba9876543211 - (b < 0xffffffff80000000 ? c : a))
EXPRESSION(literals_f64, f64, f64, __builtin_fma(__builtin_fma(a, 0.1, b), c, 1e-3) + 0.7)
EXPRESSION(truth_tables, u32, u32, ((a & ~b) | (b ^ c)) + (a ^ (b | ~c)) + (~a & c) * (b ^ a))

// Independent chains, which become dual instructions.
CASE(duals, f64, u32x4) {
    f64 x = (i32)a[0], y = (i32)b[0], z = (i32)c[0];
    f32 p = (i32)a[1], q = (i32)b[1], r = (i32)c[1], s = (i32)c[3];
    u32 m = a[2], n = b[2];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        x = __builtin_fma(-x, y, z), y = y * -z, z = z - x;
        p = __builtin_fmaf(s, -q, -r), q = m < n ? -q : r, r = s - r, s = __builtin_fmaf(-r, 0.5F, q);
        m = (m ^ c[2]) - n, n = n >> (a[3] & 7) | m;
    }
    return x + y + p + s + n;
}

INLINE u32 nibbles(u32 bytes, bool is_signed) {
    u32 result = 0;
    for (int i = 0; i < 4; i++)
        result |= (is_signed ? CLAMP((i8)(bytes >> 8 * i), -8, 7) & 15 : MIN((u8)(bytes >> 8 * i), 15)) << 4 * i;
    return result;
}
EXPRESSION(nibbles_u8, u16, u32, ON_GPU(GPU(sat_pk4_u4_u8)(a &b), nibbles(a &b, false)))
EXPRESSION(nibbles_i8, u16, u32, ON_GPU(GPU(sat_pk4_i4_i8)(a | b), nibbles(a | b, true)))

// An entry of a table of sixteen, for each of sixteen indices.
INLINE u32x4 looked_up(u32x4 table, u64 indices, int width) {
    unsigned __int128 result = 0;
    for (int i = 0; i < 16; i++)
        result |= (BITS(unsigned __int128, table) >> (indices >> 4 * i & 15) * width & ((1 << width) - 1)) << i * width;
    return BITS(u32x4, result);
}
VECTOR(u32, 2);
#define WORDS(v, at) ((u32x2){v[at], v[at + 1]})
#define LONG(v, at) BITS(u64, WORDS(v, at))
#define FOUR(v, ...) __builtin_shufflevector(v, (__typeof__(v)){0}, __VA_ARGS__)
EXPRESSION(look_up_b4, u32x4, u32x4,
           ON_GPU(FOUR(GPU(perm_pk16_b4_u4)(a[1], a[0], WORDS(b, 0)), 0, 1, 2, 3), looked_up(a, LONG(b, 0), 4)))
EXPRESSION(look_up_b6, u32x4, u32x4,
           ON_GPU(FOUR(GPU(perm_pk16_b6_u4)(a[2], LONG(a, 0), WORDS(b, 0)), 0, 1, 2, 3), looked_up(a, LONG(b, 0), 6)))
EXPRESSION(look_up_b8, u32x4, u32x4,
           ON_GPU(GPU(perm_pk16_b8_u4)(LONG(a, 2), LONG(a, 0), WORDS(b, 0)), looked_up(a, LONG(b, 0), 8)))

// ---- bf16, in the high or the low half of a word

INLINE f32 widened(u32 bits) {
    return BITS(f32, bits << 16);
}

INLINE f32 nearest_bf16(f32 x) {
    u32 bits = BITS(u32, x);
    return x != x ? x : BITS(f32, (bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000);
}

#ifdef __AMDGCN__
typedef __bf16 bf16x2 __attribute__((vector_size(4)));
#define PAIR(bits) BITS(bf16x2, bits)
#endif
#define BF16_PAIRS(name, gpu, plain)                                                                                   \
    INLINE f32 one_##name(f32 a, f32 b) {                                                                              \
        return nearest_bf16(plain);                                                                                    \
    }                                                                                                                  \
    EXPRESSION(name##_bf16x2, f32x2, u32,                                                                              \
               ON_GPU(__builtin_convertvector(gpu, f32x2),                                                             \
                      ((f32x2){one_##name(widened(a), widened(b)), one_##name(widened(a >> 16), widened(b >> 16))})) + \
                   0)
BF16_PAIRS(subtract, PAIR(a) - PAIR(b), a - b)
BF16_PAIRS(multiply, PAIR(a) * PAIR(b), a *b)
BF16_PAIRS(min, EACH(min, PAIR(a), PAIR(b)), a != a ? b : b != b ? a : MIN(a, b))
BF16_PAIRS(max, EACH(max, PAIR(a), PAIR(b)), a != a ? b : b != b ? a : MAX(a, b))

// Whole numbers, whose fused result an f32 holds.
EXPRESSION(fma_bf16x2, f32, i8x4,
           ON_GPU((f32)EACH(fma, (bf16x2){a[0], a[1]}, (bf16x2){b[0], b[1]}, -(bf16x2){c[0], c[1]})[c[2] & 1],
                  nearest_bf16(a[c[2] & 1] * b[c[2] & 1] - c[c[2] & 1])) +
               0)
EXPRESSION(mixed_bf16, f32, u32,
           ON_GPU(__builtin_fmaf(PAIR(a)[0], -(f32)PAIR(b)[1], BITS(f32, c)),
                  __builtin_fmaf(widened(a), -widened(b >> 16), BITS(f32, c))))
EXPRESSION(mixed_to_bf16, f32, u32,
           ON_GPU((f32)(__bf16)__builtin_fmaf(PAIR(a)[1], PAIR(b)[0], PAIR(c)[1]),
                  nearest_bf16(__builtin_fmaf(widened(a >> 16), widened(b), widened(c >> 16)))))

// ---- More values than a bank of VGPRs holds

#ifdef __AMDGCN__
#undef KERNEL
#define KERNEL __attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(1, GROUP_SIZE), visibility("protected"))) void
#endif

// This keeps the steps in order, so all values are live between the passes. Its own operand stays in the first bank.
#define HOLD(value) ON_GPU(({ __asm__ volatile("" : "+v"(value)); }), 0);
#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define FIFTY(X, a, b, c, d, e) TEN(X, a) TEN(X, b) TEN(X, c) TEN(X, d) TEN(X, e)
#define HUNDRED(X, n) FIFTY(X, n##0, n##1, n##2, n##3, n##4) FIFTY(X, n##5, n##6, n##7, n##8, n##9)
#define MAKE(n)                                                                                                        \
    u32x4 value##n = last * (last + n) + first;                                                                        \
    last ^= value##n;                                                                                                  \
    HOLD(last)
#define USE(n)                                                                                                         \
    last = last * value##n + (value##n >> 3 ^ value150);                                                               \
    HOLD(last)

GROUP_CASE(many_registers, u32x4, u32x4) {
    u32x4 first = a, last = b;
    HUNDRED(MAKE, 1) HUNDRED(MAKE, 2) HUNDRED(USE, 2) HUNDRED(USE, 1) return last;
}
