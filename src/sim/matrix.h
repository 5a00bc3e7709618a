// Matrix products. matrix.c decodes and runs them, matrix_operand.c moves their matrices between registers and arrays,
// and matrix_sum.c and matrix_aligned.c have the arithmetic.
#ifndef TIDEASM_SIM_MATRIX_H
#define TIDEASM_SIM_MATRIX_H

#include "sim/op.h"

// The arrays hold doubles, which are exact for every element, scaled or not, and for every sum of integers. The lines
// of an array are the columns of A, or the rows of B, C and D, so that neighbouring lanes fill neighbouring places.
// The loops take a strip of a line at a time, and a shorter line is padded to a strip.
enum { STRIP = 16, SHORT_RUN = 4, MOST_ELEMENTS = 4096, MOST_ITEMS = 1 << LAYOUT_BITS };

static inline unsigned padded(unsigned width) {
    return width < STRIP ? STRIP : width;
}

typedef enum MatrixElement {
    // In the order of the formats that an f8f6f4 may have.
    AS_FP8,
    AS_BF8,
    AS_FP6,
    AS_BF6,
    AS_FP4,
    // In the order of the formats of a scale.
    AS_E8M0,
    AS_E5M3,
    AS_E4M3,

    AS_FP8_UNSIGNED_ZERO,
    AS_BF8_UNSIGNED_ZERO,
    AS_F16,
    AS_BF16,
    AS_XF32,
    AS_F32,
    AS_F64,
    AS_SIGNED,
    AS_UNSIGNED,
} MatrixElement;

// The exponent of a float's least normal number.
static inline int least_exponent(MatrixElement element) {
    switch (element) {
    case AS_FP8: return -6;
    case AS_FP8_UNSIGNED_ZERO: return -7;
    case AS_BF8_UNSIGNED_ZERO: return -15;
    case AS_BF8:
    case AS_F16: return -14;
    default: return -126;
    }
}

// ---- Operands

// A matrix in registers. The elements that a lane holds are its items, packed from the low end of its registers.
typedef struct MatrixOperand {
    Arg arg;
    MatrixElement element;
    uint8_t bits, stride, start; // of an item, from one to the next, and before the first
    uint8_t lanes, items;        // no lanes if the product has no such matrix
    uint8_t run;                 // how many lanes in a row hold neighbours in a line: SHORT_RUN or STRIP
    uint16_t width, size;        // of a line and of the array, with padding
    // Item t of run r starts at `item_places[t] + run_places[r]` in the array, and comes from lane `run_lanes[r]` on.
    uint8_t run_lanes[LANES / SHORT_RUN];
    uint16_t run_places[LANES / SHORT_RUN], item_places[MOST_ITEMS];
} MatrixOperand;

MatrixOperand matrix_operand(const Matrix *matrix, MatrixSide side, Arg arg, MatrixElement element, unsigned bits);
void matrix_read(const Wave *wave, const MatrixOperand *operand, double *values);
void matrix_write(Wave *wave, const MatrixOperand *operand, const double *values);

// ---- Sums

// One block of a product.
typedef struct Summation {
    const Matrix *matrix;
    MatrixElement a_element, b_element, d_element;
    unsigned terms; // of each element's sum: the columns of A that are stored
    bool saturates;
    const double *a, *b;
    const uint8_t *picks; // if A is sparse, the row of B for each of its elements; else NULL
    double *d;            // C at first
} Summation;

// Where a term of a row's sums has its element of A, and where its row of B starts.
static inline unsigned sum_place_a(const Summation *sum, unsigned row, unsigned term) {
    return term * padded(sum->matrix->m) + row;
}

static inline unsigned sum_place_b(const Summation *sum, unsigned row, unsigned term) {
    return (sum->picks ? sum->picks[sum_place_a(sum, row, term)] : term) * padded(sum->matrix->n);
}

void matrix_sum(const Summation *sum);
void matrix_sum_aligned(const Summation *sum);
void matrix_flush(double *values, unsigned count, MatrixElement element);

#endif
