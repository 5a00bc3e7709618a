// Turns the rows of the file TABLE into the list of operations LIST. A row is
//
//     OP(operation, result, a, b, c, expression)
//
// with an operation of lua/isa/operations.lua, the types of its result and its sources, and the result in terms of a,
// b, c and k. The operation may have rules added, such as PRODUCT. In place of OP,
// a row may start with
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
#define BITS_f16(...) value_f16_bits((__VA_ARGS__), k)
#define BITS_f32  f32_bits
#define BITS_f64  f64_bits
// clang-format on

#define PASTE(a, b) a##b
#define NUMBERED(stem, line) PASTE(stem, line)
#define ONE NUMBERED(one_, __LINE__)
#define ALL NUMBERED(all_, __LINE__)

// The least key of a loop's floats tells whether it has met an edge. A key is the magnitude less one, so that a zero
// has the greatest. It is below TINY_KEY up to the least normal number, and for an f64 a little further.
enum { TINY_KEY = 1 << 23 };
static inline uint32_t key_of(ValueType type, const Lanes *rows, size_t i) {
    uint32_t bits = rows->at[i];
    if (type <= VALUE_f16)
        bits = (bits & 0x7fff) << (type == VALUE_f16 ? 13 : 16);
    if (type == VALUE_f64)
        bits = rows[1].at[i] | (bits != 0);
    return (bits - 1) & 0x7fffffff;
}

// Where NaNs matter, theirs is 0.
static inline uint32_t least_key(uint32_t least, ValueType type, const Lanes *rows, size_t i, bool heeds_nan) {
    if (!value_is_real(type))
        return least;
    uint32_t key = key_of(type, rows, i), bits = rows->at[i];
    bool is_nan = type == VALUE_f32   ? isnan(f32_value(bits))
                  : type <= VALUE_f16 ? (bits & 0x7fff) > (type == VALUE_f16 ? 0x7c00 : 0x7f80)
                                      : key - 0x7ff00000 < 0xfffff;
    key &= -(uint32_t) !(heeds_nan && is_nan);
    return key < least ? key : least;
}

// Denormals of f16 and f64 are seldom flushed, so such sources have a loop of their own, which is seldom run.
static inline uint32_t least_of_source(uint32_t least, ValueType type, const Lanes *rows, Controls controls,
                                       bool is_flushed) {
    if (value_is_float(type) && type != VALUE_f32 && (is_flushed || !value_is_kept(type, false, controls.k))) {
        for (size_t i = 0; i < controls.lanes; i++)
            least = least_key(least, type, rows, i, false);
    }
    return least;
}

#define SOURCE_KEY(T, rows)                                                                                            \
    least = VALUE_##T == VALUE_f32 || is_choice ? least_key(least, VALUE_##T, rows, i, is_choice) : least

#define SCALAR(id, D, A, B, C, ...)                                                                                    \
    static inline uint64_t ONE(uint64_t a_bits, uint64_t b_bits, uint64_t c_bits, uint32_t k) {                        \
        AS_##A(a, a_bits);                                                                                             \
        AS_##B(b, b_bits);                                                                                             \
        AS_##C(c, c_bits);                                                                                             \
        (void)k;                                                                                                       \
        return BITS_##D(__VA_ARGS__);                                                                                  \
    }

#define VECTOR(attributes, EACH, is_flushed, id, D, A, B, C, ...)                                                      \
    SCALAR(id, D, A, B, C, __VA_ARGS__)                                                                                \
    attributes static unsigned ALL(Lanes *d, const Lanes *a, const Lanes *b, const Lanes *c, Controls controls) {      \
        bool is_choice = (OPERATION_##id) & CHOICE;                                                                    \
        uint32_t least = least_of_source(UINT32_MAX, VALUE_##A, a, controls, is_flushed);                              \
        least = least_of_source(least, VALUE_##B, b, controls, is_flushed);                                            \
        least = least_of_source(least, VALUE_##C, c, controls, is_flushed);                                            \
        EACH(i, controls.lanes) {                                                                                      \
            SOURCE_KEY(A, a);                                                                                          \
            SOURCE_KEY(B, b);                                                                                          \
            SOURCE_KEY(C, c);                                                                                          \
            uint64_t x = value_at(a, VALUE_##A, i), y = value_at(b, VALUE_##B, i), z = value_at(c, VALUE_##C, i);      \
            value_put(d, VALUE_##D, i, ONE(x, y, z, controls.k));                                                      \
            least = is_choice ? least : least_key(least, VALUE_##D, d, i, true);                                       \
        }                                                                                                              \
        return least >= TINY_KEY ? 0 : least ? EDGE_TINY : EDGE_TINY | EDGE_NAN;                                       \
    }

#define OP(...) VECTOR(, FOR_LANES, false, __VA_ARGS__)
#define HOT(...) VECTOR(WIDENED, FOR_LANES_UNROLLED, false, __VA_ARGS__)
#define FLUSH(...) VECTOR(, FOR_LANES, true, __VA_ARGS__)
#define KEEP OP
#include TABLE
#undef SCALAR
#undef OP
#undef HOT
#undef FLUSH
#undef KEEP

#define IS_FLOAT(T) (VALUE_##T >= VALUE_bf16 && VALUE_##T <= VALUE_f64)
#define ENTRY(all, denormals, id, D, A, B, C, ...)                                                                     \
    {ONE,                                                                                                              \
     all,                                                                                                              \
     (uint16_t)(OPERATION_##id),                                                                                       \
     VALUE_##D,                                                                                                        \
     {VALUE_##A, VALUE_##B, VALUE_##C},                                                                                \
     DENORMALS_##denormals,                                                                                            \
     IS_FLOAT(D) || IS_FLOAT(A) || IS_FLOAT(B) || IS_FLOAT(C),                                                         \
     (OPERATION_##id) >> 16 << 16},
#define SCALAR(...) ENTRY(NULL, BY_MODE, __VA_ARGS__)
#define OP(...) ENTRY(ALL, BY_MODE, __VA_ARGS__)
#define HOT OP
#define FLUSH(...) ENTRY(ALL, FLUSHED, __VA_ARGS__)
#define KEEP(...) ENTRY(ALL, KEPT, __VA_ARGS__)

const Operation LIST[] = {
#include TABLE
    {0},
};
