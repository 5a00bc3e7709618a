// The atomic operations, which are the same in every kind of memory but for their denormals.
#include "sim/memory.h"
#include "sim/operation.h"

typedef struct FloatFormat {
    uint64_t sign, exponent, quiet; // masks
    ValueType type;
} FloatFormat;

static const FloatFormat F16 = {0x8000, 0x7c00, 0x200, VALUE_f16};
static const FloatFormat BF16 = {0x8000, 0x7f80, 0x40, VALUE_bf16};
static const FloatFormat F32 = {0x80000000, 0x7f800000, 0x400000, VALUE_f32};
static const FloatFormat F64 = {UINT64_C(1) << 63, UINT64_C(0x7ff) << 52, UINT64_C(1) << 51, VALUE_f64};

enum { KEEPS_SOURCES = 1, KEEPS_RESULTS = 2, KEEPS_BOTH = 3 };

static uint64_t flushed(const FloatFormat *real, uint64_t bits, bool keeps) {
    return keeps || bits & real->exponent ? bits : bits & real->sign;
}

static bool is_nan(const FloatFormat *real, uint64_t bits) {
    return (bits & ~real->sign) > real->exponent;
}

// The LDS follows MODE, but for a sum of f64. Memory does so only for a comparison, and not on gfx9; otherwise it
// flushes f32 alone. From gfx12 on only DS instructions flush at all.
static unsigned denormals_kept(const Wave *wave, const FloatFormat *real, Atomic atomic, Space space) {
    if (wave_has(wave, FEATURE_IEEE_ATOMICS) && wave->op->tally != TALLY_lds)
        return KEEPS_BOTH;
    if (space != SPACE_LDS && (atomic == ATOMIC_ADD || wave_has(wave, FEATURE_ATOMICS_IGNORE_MODE)))
        return real == &F32 ? 0 : KEEPS_BOTH;
    unsigned shift = real == &F32 ? MODE_DENORMALS_32 : MODE_DENORMALS_16_64;
    return real == &F64 && atomic == ATOMIC_ADD ? KEEPS_BOTH : wave->mode >> shift & KEEPS_BOTH;
}

static uint64_t real_result(const Wave *wave, const FloatFormat *real, Atomic atomic, Space space, uint64_t old,
                            uint64_t data, uint64_t second) {
    unsigned kept = denormals_kept(wave, real, atomic, space);
    double a = value_real(real->type, flushed(real, old, kept & KEEPS_SOURCES));
    double b = value_real(real->type, flushed(real, data, kept & KEEPS_SOURCES));
    if (atomic == ATOMIC_COMPARE_SWAP) {
        bool is_equal = a == value_real(real->type, flushed(real, second, kept & KEEPS_SOURCES));
        return flushed(real, is_equal ? data : old, kept & KEEPS_SOURCES);
    }
    // A NaN goes through a sum. It counts as missing in a minimum or a maximum, unless it signals before gfx12.
    bool is_ieee = wave_has(wave, FEATURE_IEEE_ATOMICS);
    if (is_nan(real, old) && (atomic == ATOMIC_ADD || (!is_ieee && !(old & real->quiet))))
        return old | real->quiet;
    if (is_nan(real, data) && (atomic == ATOMIC_ADD || (!is_ieee && !(data & real->quiet))))
        return data | real->quiet;
    if (atomic == ATOMIC_ADD && isnan(a + b))
        return real->sign | real->exponent | real->quiet;
    if (atomic == ATOMIC_ADD)
        return flushed(real, value_bits(real->type, a + b), kept & KEEPS_RESULTS);
    if (isnan(a) && isnan(b))
        return old | real->quiet;
    // Before gfx12 the one that is chosen stays as it is, though it was flushed for the comparison.
    bool keeps_old = f64_bits(atomic == ATOMIC_MIN ? number_min(a, b) : number_max(a, b)) == f64_bits(a);
    return flushed(real, keeps_old ? old : data, !is_ieee || kept & KEEPS_SOURCES);
}

// Each dword whose top bit is set replaces the old one, without that bit.
static uint64_t marked_swap(uint64_t old, uint64_t data) {
    uint64_t marks = data & UINT64_C(0x8000000080000000), chosen = (marks >> 31) * UINT32_MAX;
    return (old & ~chosen) | (data & chosen & ~marks);
}

static uint64_t integer_result(const Transfer *transfer, uint64_t old, uint64_t data, uint64_t second) {
    uint64_t bias = transfer->element == ELEMENT_SIGNED ? UINT64_C(1) << (transfer->size == 8 ? 63 : 31) : 0;
    switch (transfer->atomic) {
    case ATOMIC_COMPARE_SWAP: return old == second ? data : old;
    case ATOMIC_ADD: return old + data;
    case ATOMIC_SUB: return old - data;
    case ATOMIC_REVERSE_SUB: return data - old;
    case ATOMIC_CLAMPED_SUB: return old >= data ? old - data : 0;
    case ATOMIC_CONDITIONAL_SUB: return old >= data ? old - data : old;
    case ATOMIC_WRAP: return old >= data ? old - data : old + second;
    case ATOMIC_INC: return old >= data ? 0 : old + 1;
    case ATOMIC_DEC: return !old || old > data ? data : old - 1;
    case ATOMIC_MIN: return (data ^ bias) < (old ^ bias) ? data : old;
    case ATOMIC_MAX: return (data ^ bias) > (old ^ bias) ? data : old;
    case ATOMIC_AND: return old & data;
    case ATOMIC_OR: return old | data;
    case ATOMIC_XOR: return old ^ data;
    case ATOMIC_MASKED_OR: return (old & ~data) | second;
    case ATOMIC_MARKED_SWAP: return marked_swap(old, data);
    default: return data;
    }
}

uint64_t atomic_apply(const Wave *wave, const Transfer *transfer, Space space, uint8_t *bytes, uint64_t data,
                      uint64_t second) {
    uint64_t old = little_read(bytes, transfer->size), result = 0;
    if (transfer->element == ELEMENT_FLOAT) {
        result = real_result(wave, transfer->size == 4 ? &F32 : &F64, transfer->atomic, space, old, data, second);
    } else if (transfer->element == ELEMENT_2_F16 || transfer->element == ELEMENT_2_BF16) {
        const FloatFormat *real = transfer->element == ELEMENT_2_F16 ? &F16 : &BF16;
        for (unsigned at = 0; at < 32; at += 16)
            result |= real_result(wave, real, transfer->atomic, space, old >> at & 0xffff, data >> at & 0xffff, 0)
                      << at;
    } else {
        result = integer_result(transfer, old, data, second);
    }
    little_write(bytes, transfer->size, result);
    return old;
}
