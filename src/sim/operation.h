// Operations: what an instruction computes from its sources, stated once for scalar, vector, packed and dual forms.
#ifndef TIDEASM_SIM_OPERATION_H
#define TIDEASM_SIM_OPERATION_H

#include "sim/machine.h"
#include "sim/number.h"

// The type of a source or a result.
typedef enum ValueType {
    VALUE_none,
    VALUE_u16,
    VALUE_i16,
    VALUE_u32,
    VALUE_i32,
    VALUE_pair, // two results of 16 bits
    VALUE_bf16,
    VALUE_f16,
    VALUE_f32,
    VALUE_f64, // from here on, each takes two registers
    VALUE_u64,
    VALUE_i64,
    // The exact result in 64 bits, from which come the wrapped one, the clamped one, and the carry.
    VALUE_xu16,
    VALUE_xi16,
    VALUE_xu32,
    VALUE_xi32,
} ValueType;

// What an operation does with denormal numbers.
typedef enum Denormals { DENORMALS_BY_MODE, DENORMALS_FLUSHED, DENORMALS_KEPT } Denormals;

// The bits of k above the 8 that modifiers give: from the target, then from MODE.
enum {
    K_FLUSHED_DOTS = 1 << 9,
    K_ALIGNED_DOTS = 1 << 10,
    K_COMPLEMENTED_DOTS = 1 << 11,
    K_NO_IEEE_MODE = 1 << 12,
    K_ROUNDING_SHIFT = 20, // where the result's Rounding is
    K_MODE_SHIFT = 20,     // how far MODE's bits for denormals, and the next two, are moved
    K_DX10_CLAMP = MODE_DX10_CLAMP << K_MODE_SHIFT,
    K_IEEE = MODE_IEEE << K_MODE_SHIFT,
    K_SATURATES = MODE_FP16_OVERFLOW,
    K_QUIETS = K_IEEE | K_NO_IEEE_MODE, // with either, a signalling NaN becomes a quiet one
};

// As MODE numbers them.
typedef enum Rounding { ROUND_NEAREST, ROUND_UP, ROUND_DOWN, ROUND_TO_ZERO } Rounding;

// What a loop over the lanes takes, beside its sources.
typedef struct Controls {
    uint32_t k; // a number from the instruction's modifiers, the target and MODE
    unsigned lanes;
} Controls;

// What that loop has met in some lane, for mode_correct to look at: a source or a result that may have to be flushed,
// and a NaN that may not be the hardware's.
enum { EDGE_TINY = 1, EDGE_NAN = 2 };

// Added to the OperationId of a row, these say how it differs from arithmetic such as a sum.
enum {
    PRODUCT = 1 << 16, // its result is a, times b or 2^b, plus c, as far as it has those
    CHOICE = 1 << 17,  // its result is one of its sources, and is not flushed
    EXACT = 1 << 18,   // it does not round
    NEAREST = 1 << 19, // it rounds to the nearest whatever MODE says, and so does its omod
    OWN_NAN = 1 << 20, // its expression gives the hardware's NaN
    QUIET = 1 << 21,   // it treats a signalling NaN as a quiet one, whatever MODE says
    ROUNDS = 1 << 22,  // its result is an integer, but is rounded as MODE says for an f32
    STRICT_CHOICE = CHOICE | QUIET,
    DOT = NEAREST | OWN_NAN,
};

// Added to an OperationId, these name a second result of that operation.
enum {
    CLAMPED = 1 << 12, // the result under `clamp`, where that is not its type's range
    FLAG = 1 << 13,    // the lane mask or SCC that it writes, if that is no carry
    IF_VCC = 1 << 14,  // the result in the lanes that VCC has
    UPPER = 1 << 15,   // the upper 64 bits of 128
};

typedef struct Operation {
    uint64_t (*one)(uint64_t a, uint64_t b, uint64_t c, uint32_t k);
    // Returns EDGE_ bits. The result may be a source too, as a lane reads only itself.
    unsigned (*all)(Lanes *d, const Lanes *a, const Lanes *b, const Lanes *c, Controls controls);
    uint16_t id;
    uint8_t result, sources[3];
    uint8_t denormals;
    bool has_floats; // so that `all` may return edges
    uint32_t rules;  // PRODUCT and the like
} Operation;

// Each ends in an empty one.
extern const Operation integer_operations[], float_operations[];

// NULL if it is not simulated.
const Operation *operation_find(unsigned id);

// What a RELATE operation returns. A compare's condition is a set of these.
enum { RELATION_LESS = 1, RELATION_EQUAL = 2, RELATION_GREATER = 4, RELATION_UNORDERED = 8 };

static inline bool value_is_float(ValueType type) {
    return type >= VALUE_f16 && type <= VALUE_f64;
}

// A bf16 is rounded to the nearest and never flushed, so it counts as a float only here.
static inline bool value_is_real(ValueType type) {
    return type >= VALUE_bf16 && type <= VALUE_f64;
}

// These two are for a floating type or bf16.
static inline double value_real(ValueType type, uint64_t bits) {
    if (type == VALUE_f64)
        return f64_value(bits);
    return (type == VALUE_f32 ? f32_value : type == VALUE_f16 ? f16_value : bf16_value)((uint32_t)bits);
}

static inline uint64_t value_bits(ValueType type, double real) {
    if (type == VALUE_f64)
        return f64_bits(real);
    return type == VALUE_f32 ? f32_bits((float)real) : type == VALUE_f16 ? f16_bits(real) : bf16_bits(real);
}

// A value of 64 bits has two rows.
static inline uint64_t value_at(const Lanes *rows, ValueType type, size_t lane) {
    return rows[0].at[lane] | (type >= VALUE_f64 ? (uint64_t)rows[1].at[lane] << 32 : 0);
}

static inline void value_put(Lanes *rows, ValueType type, size_t lane, uint64_t value) {
    rows[0].at[lane] = (uint32_t)value;
    if (type >= VALUE_f64)
        rows[1].at[lane] = (uint32_t)(value >> 32);
}

// Whether MODE keeps denormals of this type, as sources or as results.
static inline bool value_is_kept(ValueType type, bool is_result, uint32_t k) {
    return k >> (K_MODE_SHIFT + (type == VALUE_f32 ? MODE_DENORMALS_32 : MODE_DENORMALS_16_64) + is_result) & 1;
}

// The bits of an f16, rounded as k says.
static inline uint32_t value_f16_bits(double value, uint32_t k) {
    Rounding rounding = k >> K_ROUNDING_SHIFT & 3;
    if (rounding == ROUND_NEAREST)
        return f16_bits(value);
    uint32_t bits = f16_bits_toward_zero(value);
    return bits + (rounding == ROUND_UP ? value > 0 && value > f16_value(bits)
                                        : rounding == ROUND_DOWN && value < 0 && value < f16_value(bits));
}

static inline uint64_t value_flushed(ValueType type, uint64_t bits) {
    if (type == VALUE_f16)
        return bits & 0x7c00 ? bits : bits & 0x8000;
    if (type == VALUE_f32)
        return bits & 0x7f800000 ? bits : bits & 0x80000000;
    return bits >> 52 & 0x7ff ? bits : bits >> 63 << 63;
}

#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

// A loop in which no lane depends on another. The mask tells the compiler that whole vectors make up the count.
#define FOR_LANES(i, lanes) INDEPENDENT for (size_t i = 0; (i) < ((lanes)&96); (i)++)

// The same with a fixed count for the inner loop, which then becomes a few whole vectors.
#define FOR_LANES_UNROLLED(i, lanes)                                                                                   \
    for (size_t first = 0; first < (lanes); first += 32)                                                               \
    INDEPENDENT for (size_t i = first, j = 0; j < 32; j++, (i)++)

// A second copy of a hot loop, for processors with wider vectors and with FMA, which is chosen when the program loads.
// That is before ThreadSanitizer has started, which would crash.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(__SANITIZE_THREAD__)
#define WIDENED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define WIDENED
#endif

#endif
