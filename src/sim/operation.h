// Operations: what an instruction computes from its sources, stated once for scalar, vector, packed and dual forms.
#ifndef TIDEASM_SIM_OPERATION_H
#define TIDEASM_SIM_OPERATION_H

#include "sim/machine.h"

// What a source or a result is to an operation.
typedef enum Element {
    ELEMENT_none,
    ELEMENT_u16,
    ELEMENT_i16,
    ELEMENT_u32,
    ELEMENT_i32,
    ELEMENT_pair, // two results of 16 bits
    ELEMENT_bf16,
    ELEMENT_f16,
    ELEMENT_f32,
    ELEMENT_f64, // from here on, each takes two registers
    ELEMENT_u64,
    ELEMENT_i64,
    // The exact result in 64 bits, from which come the wrapped one, the clamped one, and the carry.
    ELEMENT_xu16,
    ELEMENT_xi16,
    ELEMENT_xu32,
    ELEMENT_xi32,
} Element;

// What an operation does with denormal numbers.
typedef enum Denormals { DENORMALS_BY_MODE, DENORMALS_FLUSHED, DENORMALS_KEPT } Denormals;

// The bits of k above the 8 that modifiers give.
enum { K_UNSIGNED_ZERO = 1 << 8, K_FLUSHED_DOTS = 1 << 9, K_SATURATES = MODE_FP16_OVERFLOW };

// What a loop over the lanes takes, beside its sources.
typedef struct Controls {
    uint32_t k; // a number from the instruction's modifiers, the target and MODE
    unsigned lanes;
    // The bits that stay of a denormal f32: all, or its sign. Flushing those within the loop spares a pass for each.
    uint32_t kept_of_sources, kept_of_result;
} Controls;

typedef struct Operation {
    const char *names;
    uint64_t (*one)(uint64_t a, uint64_t b, uint64_t c, uint32_t k);
    // The result may be a source too, as a lane reads only itself.
    void (*all)(Lanes *d, const Lanes *a, const Lanes *b, const Lanes *c, Controls controls);
    uint8_t result, sources[3];
    uint8_t denormals;
} Operation;

// Each ends in one without names.
extern const Operation integer_operations[], float_operations[];

const Operation *operation_named(const char *name);

// The one called STEM:VARIANT, or NULL.
const Operation *operation_variant(const char *stem, const char *variant);

// The operation of an instruction, or NULL. It has the instruction's whole name, or that without its prefix.
const Operation *operation_of_row(const char *row, bool *is_reversed);

// For a compare, the operation that relates two values, and the bits of its result for which the compare holds.
const Operation *operation_of_compare(const char *row, uint32_t *condition);
enum { RELATION_LESS = 1, RELATION_EQUAL = 2, RELATION_GREATER = 4, RELATION_UNORDERED = 8 };

// The bits of MODE whose effect on an operation is not simulated; and the error for those.
uint32_t operation_unknown_modes(const Operation *operation);
void operation_check_mode(const Operation *operation, const Wave *wave);

static inline bool element_is_float(Element element) {
    return element >= ELEMENT_f16 && element <= ELEMENT_f64;
}

// Whether denormals of this element become zeros, as a source or as a result.
static inline bool operation_flushes(const Operation *operation, Element element, bool is_result, uint32_t mode) {
    if (!element_is_float(element) || operation->denormals == DENORMALS_KEPT)
        return false;
    return operation->denormals == DENORMALS_FLUSHED ||
           !(mode >> ((element == ELEMENT_f32 ? MODE_DENORMALS_32 : MODE_DENORMALS_16_64) + is_result) & 1);
}

static inline uint64_t element_flushed(Element element, uint64_t bits) {
    if (element == ELEMENT_f16)
        return bits & 0x7c00 ? bits : bits & 0x8000;
    if (element == ELEMENT_f32)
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

// A second copy of a hot loop, for processors with wider vectors and with FMA, which is chosen when the program loads.
// That is before ThreadSanitizer has started, which would crash.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(__SANITIZE_THREAD__)
#define WIDENED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define WIDENED
#endif

#endif
