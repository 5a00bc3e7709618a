// Sums as matrix cores take them: a few terms at a step, shifted to a common exponent and added as integers. A term's
// exponent is the sum of its factors' exponents, and it is not normalized. docs/simulator-model.md states the rules.
//
// The loops over a strip have no branches, so that the compiler can put them into vectors.
#include <stdlib.h>

#include "sim/matrix.h"
#include "sim/number.h"
#include "sim/operation.h"

enum {
    MOST_STEP = 16,     // terms
    MOST_STRIPS = 64,   // of a matrix
    POINT = 24,         // the bits of fraction that an aligned term keeps
    NO_EXPONENT = -400, // that of a factor of zero, whose terms are below all others
};

#define INLINE __attribute__((always_inline)) static inline
// It is unrolled once it is in vectors, so that a strip stays in registers.
#define EACH_COLUMN(j) _Pragma("GCC unroll 2") for (unsigned(j) = 0; (j) < STRIP; (j)++)

#define SIGN UINT32_C(0x80000000)
#define INFINITE UINT32_C(0x7f800000)
#define INVALID_NAN UINT32_C(0xffc00000)
#define FACTOR_NAN UINT32_C(0xffc00a3d) // of WMMA

// A strip of factors. Each is significand * 2^exponent, or zero in place of what is not finite.
typedef struct Factors {
    _Alignas(64) float significands[STRIP];
    int32_t exponents[STRIP];
} Factors;

// What one step adds to a strip of D.
typedef struct Step {
    unsigned terms;
    unsigned row; // within the strips of A
    const Factors *a[MOST_STEP], *b[MOST_STEP];
} Step;

INLINE int32_t greater(int32_t a, int32_t b) {
    return a > b ? a : b;
}

INLINE int32_t lesser(int32_t a, int32_t b) {
    return a < b ? a : b;
}

INLINE uint32_t choose(bool condition, uint32_t yes, uint32_t no) {
    return no ^ ((yes ^ no) & -(uint32_t)condition);
}

INLINE double power_of_two(int32_t exponent) {
    return f64_value((uint64_t)(uint32_t)(exponent + 1023) << 52);
}

// A shift to the right by any count, which rounds down.
INLINE int32_t floored(int32_t units, int32_t count) {
    return units >> lesser(count, 31);
}

INLINE int32_t with_sign(int32_t magnitude, uint32_t bits) {
    int32_t sign = (int32_t)bits >> 31;
    return (magnitude ^ sign) - sign;
}

// These two take the bits of an f32, which is magnitude * 2^(exponent - 23).
INLINE int32_t exponent_of(uint32_t bits) {
    return greater((int32_t)(bits >> 23 & 0xff), 1) - 127;
}

INLINE int32_t magnitude_of(uint32_t bits) {
    return (int32_t)(bits & ~SIGN) - ((exponent_of(bits) + 126) << 23);
}

INLINE bool is_finite(uint32_t bits) {
    return (bits & INFINITE) != INFINITE;
}

// Returns the greatest exponent, which is 128 if a factor is not finite.
WIDENED static int32_t split(const double *restrict values, unsigned strips, MatrixElement element, bool flushes,
                             Factors *restrict factors) {
    int32_t least = least_exponent(element), most[STRIP] = {0}, greatest = 0;
    uint32_t kept = flushes ? INFINITE : ~SIGN;
    for (; strips; strips--, values += STRIP, factors++) {
        EACH_COLUMN(j) {
            uint32_t bits = f32_bits((float)values[j]);
            int32_t exponent = greater(exponent_of(bits), least);
            bool counts = is_finite(bits) & ((bits & kept) != 0);
            float significand = (float)(magnitude_of(bits) >> (lesser(exponent - exponent_of(bits), 23))) * 0x1p-23F;
            factors->significands[j] = f32_value(choose(counts, f32_bits(significand), 0) | (bits & SIGN));
            factors->exponents[j] = (int32_t)choose(counts, (uint32_t)exponent, (uint32_t)NO_EXPONENT);
            most[j] = greater(most[j], exponent);
        }
    }
    EACH_COLUMN(j) greatest = greater(greatest, most[j]);
    return greatest;
}

// ---- Terms

INLINE int32_t term_exponent(const Step *step, unsigned term, unsigned j) {
    return step->a[term]->exponents[step->row] + step->b[term]->exponents[j];
}

// It is exact, since a factor has at most 11 bits.
INLINE float term_significand(const Step *step, unsigned term, unsigned j) {
    return step->a[term]->significands[step->row] * step->b[term]->significands[j];
}

// A term in units of 2^(top - POINT), toward zero.
INLINE int32_t term_truncated(const Step *step, unsigned term, unsigned j, int32_t top) {
    // The limit leaves less than a unit, and keeps the host from its slow denormals.
    int32_t biased = greater(term_exponent(step, term, j) - (top - POINT - 127), 127 - 8);
    return (int32_t)(term_significand(step, term, j) * f32_value((uint32_t)biased << 23));
}

// The sums of some terms, each in units of 2^(top - POINT), where top is the greatest of their exponents.
typedef struct Partial {
    int32_t units[STRIP], tops[STRIP];
} Partial;

INLINE void add_terms(const Step *step, unsigned first, unsigned end, unsigned stride, bool floors, Partial *group) {
    EACH_COLUMN(j) group->units[j] = 0, group->tops[j] = 2 * NO_EXPONENT;
    for (unsigned term = first; term < end; term += stride)
        EACH_COLUMN(j) group->tops[j] = greater(group->tops[j], term_exponent(step, term, j));
    for (unsigned term = first; term < end; term += stride) {
        EACH_COLUMN(j) {
            int32_t top = group->tops[j];
            group->units[j] += floors ? floored((int32_t)(term_significand(step, term, j) * 0x1p24F),
                                                top - term_exponent(step, term, j))
                                      : term_truncated(step, term, j, top);
        }
    }
}

// ---- The steps. Each takes the bits of C as f32, and gives the totals that are to be rounded.

// Terms of 8 bits are summed as two groups, the even and the odd ones.
INLINE void step_truncated(const Step *step, bool is_float8, const uint32_t *c, double *totals) {
    Partial group, odd;
    add_terms(step, 0, step->terms, 1 + is_float8, false, &group);
    if (is_float8) {
        add_terms(step, 1, step->terms, 2, false, &odd);
        EACH_COLUMN(j) {
            int32_t top = greater(group.tops[j], odd.tops[j]);
            group.units[j] = floored(group.units[j], top - group.tops[j]) + floored(odd.units[j], top - odd.tops[j]);
            group.tops[j] = top;
        }
    }
    int32_t reach = is_float8 ? POINT + 1 : INT32_MAX;
    EACH_COLUMN(j) {
        int32_t exponent = exponent_of(c[j]), top = greater(group.tops[j], exponent);
        int32_t addend = floored(with_sign(2 * magnitude_of(c[j]), c[j]), top - exponent) & -(top - exponent <= reach);
        // The terms keep 32 bits of fraction, and the total 31, also where it is a denormal.
        int32_t own_unit = group.tops[j] - POINT, unit = greater(greater(own_unit, top - 32), -126 - 31);
        uint64_t total = f64_bits(floored(group.units[j], unit - own_unit) * power_of_two(unit) +
                                  addend * power_of_two(top - POINT));
        uint64_t dropped = low_bits(52 - 31);
        totals[j] = f64_value((total + (dropped & -(total >> 63))) & ~dropped);
    }
}

// The terms are summed as two groups, the earlier and the later ones. C keeps two bits more than they do.
INLINE void step_floored(const Step *step, int32_t least, const uint32_t *c, double *totals) {
    Partial early, late;
    add_terms(step, 0, step->terms / 2, 1, true, &early);
    add_terms(step, step->terms / 2, step->terms, 1, true, &late);
    EACH_COLUMN(j) {
        int32_t exponent = exponent_of(c[j]);
        int32_t top = greater(greater(early.tops[j], late.tops[j]), greater(exponent, least) - 2);
        int32_t magnitude = 8 * magnitude_of(c[j]), count = top + 2 - exponent;
        // A C that loses all its bits is dropped, and not rounded down, unless the unit is a denormal's.
        bool counts = (floored(magnitude, count) != 0) | (top - POINT <= least);
        int32_t units = (floored(with_sign(magnitude, c[j]), count) & -counts) +
                        floored(early.units[j], top - early.tops[j]) + floored(late.units[j], top - late.tops[j]);
        totals[j] = units * power_of_two(top - POINT);
    }
}

// A term whose sign is not that of C is added as its one's complement, which is a unit less. Zeros have signs too.
INLINE void step_complemented(const Step *step, int32_t least, const uint32_t *c, double *totals) {
    EACH_COLUMN(j) {
        bool is_normal = (c[j] & INFINITE) != 0;
        int32_t exponent = greater((int32_t)choose(is_normal, (uint32_t)exponent_of(c[j]), (uint32_t)least), least);
        int32_t top = greater(greater(term_exponent(step, 0, j), term_exponent(step, 1, j)), exponent - 2);
        int32_t units = floored(8 * magnitude_of(c[j]), greater(top + 2 - exponent_of(c[j]), 0)) & -is_normal;
        uint32_t any = choose(is_normal, c[j], 0);
#pragma GCC unroll 2
        for (unsigned term = 0; term < 2; term++) {
            uint32_t bits = f32_bits(term_significand(step, term, j));
            units += abs(term_truncated(step, term, j, top)) ^ (int32_t)(bits ^ c[j]) >> 31;
            any |= bits;
        }
        totals[j] = with_sign(units & -((any & ~SIGN) != 0), c[j]) * power_of_two(top - POINT);
    }
}

// ---- Rounding

// The sum with a great number has the unit of an f16. It leaves the range to the caller.
INLINE double nearest_f16(double value) {
    int32_t exponent = greater((int32_t)(f64_bits(value) >> 52 & 0x7ff) - 1023, least_exponent(AS_F16));
    double great = 1.5 * power_of_two(exponent + 52 - 10);
    return value + great - great;
}

// Takes the place of C, unless that is not finite. WMMA has no negative zero, and cuts an f32 to get a bf16.
INLINE void round_totals(const Summation *sum, const double *totals, uint32_t *d) {
    uint32_t results[STRIP], most = INFINITE - 1, kept = sum->d_element == AS_BF16 ? 0xffff0000 : UINT32_MAX;
    if (sum->matrix->sum == SUM_TRUNCATED) {
        EACH_COLUMN(j) results[j] = f32_bits((float)totals[j]);
    } else if (sum->d_element == AS_F16) {
        most = f32_bits(65504);
        EACH_COLUMN(j) results[j] = f32_bits((float)nearest_f16(totals[j]));
    } else if (sum->matrix->sum == SUM_FLOORED) {
        EACH_COLUMN(j) results[j] = f32_bits((float)totals[j] + 0.0F);
    } else {
        // A denormal is flushed if it is still one when rounded to 24 bits.
        EACH_COLUMN(j) {
            bool is_normal = (f32_bits((float)(2 * totals[j])) & INFINITE) > 1 << 23;
            results[j] = choose(is_normal, f32_bits((float)totals[j]), 0);
        }
    }
    uint32_t overflow = sum->saturates ? most : INFINITE;
    EACH_COLUMN(j) {
        uint32_t result = choose((results[j] & ~SIGN) > most, (results[j] & SIGN) | overflow, results[j]);
        d[j] = choose(is_finite(d[j]), result & kept, d[j]);
    }
}

// ---- Infinities and NaNs

static double factor_value(const Summation *sum, double value) {
    return sum->matrix->sum == SUM_COMPLEMENTED && fabs(value) < 0x1p-126 ? 0 : value;
}

// Where a step has a term that is not finite, puts the result in the place of C. For MFMA that is any term from 2^128.
static void add_infinite_terms(const Summation *sum, unsigned row, unsigned column, unsigned first, uint32_t *d) {
    const Matrix *matrix = sum->matrix;
    double limit = matrix->sum == SUM_TRUNCATED && !sum->saturates ? 0x1p128 : INFINITY;
    uint32_t invalid = matrix->layouts[MATRIX_A].stride == 8 ? FACTOR_NAN : INVALID_NAN;
    EACH_COLUMN(j) {
        double total = 0;
        bool has_nan = false;
        for (unsigned term = first; term < first + matrix->step; term++) {
            double a = sum->a[sum_place_a(sum, row, term)], b = sum->b[sum_place_b(sum, row, term) + column + j];
            double product = factor_value(sum, a) * factor_value(sum, b);
            has_nan |= isnan(a) || isnan(b);
            total += fabs(product) < limit ? 0 : product * INFINITY;
        }
        if (isnan(total))
            d[j] = has_nan ? FACTOR_NAN : invalid;
        else if (isinf(total) && !isnan(f32_value(d[j])))
            d[j] = isnan(total + f32_value(d[j])) ? invalid : f32_bits((float)total);
    }
}

WIDENED void matrix_sum_aligned(const Summation *sum) {
    const Matrix *matrix = sum->matrix;
    unsigned height = padded(matrix->m), width = padded(matrix->n), size = matrix->m * width;
    bool is_mfma = matrix->sum == SUM_TRUNCATED, flushes = matrix->sum == SUM_COMPLEMENTED;
    Factors a[MOST_STRIPS], b[MOST_STRIPS];
    int32_t greatest = split(sum->a, sum->terms * height / STRIP, sum->a_element, flushes, a) +
                       split(sum->b, matrix->k * width / STRIP, sum->b_element, flushes, b);
    int32_t least = flushes && sum->d_element != AS_F16 ? NO_EXPONENT : least_exponent(sum->d_element);
    uint32_t d[MOST_STRIPS * STRIP];
    for (size_t at = 0; at < size; at += STRIP)
        EACH_COLUMN(j) d[at + j] = f32_bits((float)sum->d[at + j]);
    Step step;
    step.terms = matrix->step;
    for (unsigned first = 0; first < sum->terms; first += step.terms) {
        for (unsigned column = 0; column < width; column += STRIP) {
            for (unsigned row = 0, at = column; at < size; row++, at += width) {
                step.row = row % STRIP;
                for (unsigned term = 0; (!step.row || sum->picks) && term < step.terms; term++) {
                    step.a[term] = &a[sum_place_a(sum, row, first + term) / STRIP];
                    step.b[term] = &b[(sum_place_b(sum, row, first + term) + column) / STRIP];
                }
                if (greatest >= 127)
                    add_infinite_terms(sum, row, column, first, d + at);
                double totals[STRIP];
                if (is_mfma)
                    step_truncated(&step, matrix->layouts[MATRIX_A].stride == 8, d + at, totals);
                else if (flushes)
                    step_complemented(&step, least, d + at, totals);
                else
                    step_floored(&step, least, d + at, totals);
                round_totals(sum, totals, d + at);
            }
        }
    }
    uint32_t most = is_mfma ? INFINITE : ~SIGN; // MFMA has one NaN
    for (size_t at = 0; at < size; at += STRIP)
        EACH_COLUMN(j) sum->d[at + j] = f32_value(choose((d[at + j] & ~SIGN) > most, INVALID_NAN, d[at + j]));
}
