// Adds the terms of a matrix product to C: exactly, or in IEEE's operations. matrix_aligned.c has the other ways.
#include <float.h>

#include "sim/matrix.h"
#include "sim/number.h"
#include "sim/operation.h"

void matrix_flush(double *values, unsigned count, MatrixElement element) {
    double least = ldexp(1, least_exponent(element));
    for (unsigned i = 0; i < count; i++)
        values[i] = fabs(values[i]) < least ? copysign(0, values[i]) : values[i];
}

static double greatest(MatrixElement element) {
    switch (element) {
    case AS_SIGNED: return INT32_MAX;
    case AS_F16: return 65504;
    case AS_BF16: return 0x1.fep127;
    default: return FLT_MAX;
    }
}

static void saturate(double *values, MatrixElement element) {
    double most = greatest(element), least = element == AS_SIGNED ? INT32_MIN : -most;
    for (unsigned j = 0; j < STRIP; j++)
        values[j] = isfinite(values[j]) ? fmin(fmax(values[j], least), most) : values[j];
}

// The functions below do the strip of D that starts at a row and a column.

static inline double factor_a(const Summation *sum, unsigned row, unsigned term) {
    return sum->a[sum_place_a(sum, row, term)];
}

static inline const double *factors_b(const Summation *sum, unsigned row, unsigned column, unsigned term) {
    return sum->b + sum_place_b(sum, row, term) + column;
}

WIDENED static void add_exactly(const Summation *sum, unsigned row, unsigned column, double *restrict d) {
    unsigned step = sum->saturates ? sum->matrix->step : sum->terms;
    for (unsigned first = 0; first < sum->terms; first += step) {
        double total[STRIP];
        memcpy(total, d, sizeof total);
        for (unsigned term = first; term < first + step; term++) {
            const double a = factor_a(sum, row, term), *b = factors_b(sum, row, column, term);
            // Unrolled once it is in vectors, so that the totals stay in registers.
#pragma GCC unroll 8
            for (unsigned j = 0; j < STRIP; j++)
                total[j] += a * b[j];
        }
        memcpy(d, total, sizeof total);
        if (sum->saturates)
            saturate(d, sum->d_element);
    }
}

WIDENED static void add_fused(const Summation *sum, unsigned row, unsigned column, double *restrict d) {
    for (unsigned term = 0; term < sum->terms; term++) {
        const double a = factor_a(sum, row, term), *restrict b = factors_b(sum, row, column, term);
        if (sum->d_element == AS_F64) {
            for (unsigned j = 0; j < STRIP; j++)
                d[j] = fma(a, b[j], d[j]);
        } else {
            for (unsigned j = 0; j < STRIP; j++)
                d[j] = fmaf((float)a, (float)b[j], (float)d[j]);
        }
    }
}

// A step has one pair of terms, or two.
WIDENED static void add_pairwise(const Summation *sum, unsigned row, unsigned column, double *restrict d) {
    for (unsigned term = 0; term < sum->terms;) {
        float total[STRIP] = {0};
        for (unsigned end = term + sum->matrix->step; term < end; term += 2) {
            const double a0 = factor_a(sum, row, term), *b0 = factors_b(sum, row, column, term);
            const double a1 = factor_a(sum, row, term + 1), *b1 = factors_b(sum, row, column, term + 1);
            for (unsigned j = 0; j < STRIP; j++)
                total[j] = f32_flushed(
                    total[j] + f32_flushed(f32_flushed((float)(a0 * b0[j])) + f32_flushed((float)(a1 * b1[j]))));
        }
        for (unsigned j = 0; j < STRIP; j++)
            d[j] = f32_flushed(f32_flushed((float)d[j]) + total[j]);
    }
}

void matrix_sum(const Summation *sum) {
    void (*add)(const Summation *, unsigned, unsigned, double *);
    switch (sum->matrix->sum) {
    case SUM_EXACT: add = add_exactly; break;
    case SUM_FUSED: add = add_fused; break;
    case SUM_PAIRWISE: add = add_pairwise; break;
    default: matrix_sum_aligned(sum); return;
    }
    for (unsigned row = 0, width = padded(sum->matrix->n); row < sum->matrix->m; row++) {
        for (unsigned column = 0; column < width; column += STRIP)
            add(sum, row, column, sum->d + row * width + column);
    }
}
