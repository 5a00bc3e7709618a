// Turns the rows of the file TABLE into the list of operations LIST. A row is
//
//     OP(operation, result, a, b, c, expression)
//
// with an operation of lua/isa/operations.lua, the types of its result and its sources, and the result in terms of a,
// b, c and k. In place of OP, a row may start with
//
//     SCALAR    no vector instruction has it
//     HOT       it is worth a second copy for wider vectors
//     FLUSH     it flushes denormals whatever the mode
//     KEEP      it never does
#include "sim/operation.h"

// For each ValueType: its C type in expressions, how bits become that, and how it becomes bits.
// clang-format off
#define AS_none(name, bits) (void)(bits)
#define AS_u16(name, bits)  uint32_t name = (uint16_t)(bits)
#define AS_i16(name, bits)  int32_t name = (int16_t)(bits)
#define AS_u32(name, bits)  uint32_t name = (uint32_t)(bits)
#define AS_i32(name, bits)  int32_t name = (int32_t)(bits)
#define AS_u64(name, bits)  uint64_t name = (bits)
#define AS_i64(name, bits)  int64_t name = (int64_t)(bits)
#define AS_bf16(name, bits) double name = bf16_value((uint32_t)(bits))
#define AS_f16(name, bits)  double name = f16_value((uint32_t)(bits))
#define AS_f32(name, bits)  float name = f32_value((uint32_t)(bits))
#define AS_f64(name, bits)  double name = f64_value(bits)

#define BITS_u16  (uint16_t)
#define BITS_i16  (uint16_t)
#define BITS_u32  (uint32_t)
#define BITS_i32  (uint32_t)
#define BITS_pair (uint32_t)
#define BITS_u64  (uint64_t)
#define BITS_i64  (uint64_t)
#define BITS_xu16 (uint64_t)(int64_t)
#define BITS_xi16 (uint64_t)(int64_t)
#define BITS_xu32 (uint64_t)(int64_t)
#define BITS_xi32 (uint64_t)(int64_t)
#define BITS_bf16 bf16_bits
#define BITS_f16  f16_bits
#define BITS_f32  f32_bits
#define BITS_f64  f64_bits
// clang-format on

#define PASTE(a, b) a##b
#define NUMBERED(stem, line) PASTE(stem, line)
#define ONE NUMBERED(one_, __LINE__)
#define ALL NUMBERED(all_, __LINE__)
#define LANE(E, from, i)                                                                                               \
    (VALUE_##E >= VALUE_f64 ? (from)[0].at[i] | (uint64_t)(from)[1].at[i] << 32                                        \
                            : low_word(VALUE_##E, (from)->at[i], controls.kept_of_sources))

static inline uint32_t low_word(ValueType type, uint32_t bits, uint32_t kept) {
    return type == VALUE_f32 ? bits & (kept | -(uint32_t)((bits & 0x7f800000) != 0)) : bits;
}

#define SCALAR(id, D, A, B, C, ...)                                                                                    \
    static inline uint64_t ONE(uint64_t a_bits, uint64_t b_bits, uint64_t c_bits, uint32_t k) {                        \
        AS_##A(a, a_bits);                                                                                             \
        AS_##B(b, b_bits);                                                                                             \
        AS_##C(c, c_bits);                                                                                             \
        (void)k;                                                                                                       \
        return BITS_##D(__VA_ARGS__);                                                                                  \
    }

#define VECTOR(attributes, id, D, A, B, C, ...)                                                                        \
    SCALAR(id, D, A, B, C, __VA_ARGS__)                                                                                \
    attributes static void ALL(Lanes *d, const Lanes *a, const Lanes *b, const Lanes *c, Controls controls) {          \
        FOR_LANES (i, controls.lanes) {                                                                                \
            uint64_t result = ONE(LANE(A, a, i), LANE(B, b, i), LANE(C, c, i), controls.k);                            \
            d[0].at[i] = low_word(VALUE_##D, (uint32_t)result, controls.kept_of_result);                               \
            if (VALUE_##D >= VALUE_f64)                                                                                \
                d[1].at[i] = (uint32_t)(result >> 32);                                                                 \
        }                                                                                                              \
    }

#define OP(...) VECTOR(, __VA_ARGS__)
#define HOT(...) VECTOR(WIDENED, __VA_ARGS__)
#define FLUSH OP
#define KEEP OP
#include TABLE
#undef SCALAR
#undef OP
#undef HOT
#undef FLUSH
#undef KEEP

#define ENTRY(all, denormals, id, D, A, B, C, ...)                                                                     \
    {ONE, all, OPERATION_##id, VALUE_##D, {VALUE_##A, VALUE_##B, VALUE_##C}, DENORMALS_##denormals},
#define SCALAR(...) ENTRY(NULL, BY_MODE, __VA_ARGS__)
#define OP(...) ENTRY(ALL, BY_MODE, __VA_ARGS__)
#define HOT OP
#define FLUSH(...) ENTRY(ALL, FLUSHED, __VA_ARGS__)
#define KEEP(...) ENTRY(ALL, KEPT, __VA_ARGS__)

const Operation LIST[] = {
#include TABLE
    {0},
};
