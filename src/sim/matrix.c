// MFMA and WMMA: D = A * B + C, with each matrix spread over the lanes of a wave. EXEC is ignored.
#include <float.h>

#include "sim/number.h"
#include "sim/op.h"

enum { MOST_INPUTS = 1024, MOST_RESULTS = 2048, WMMA_SIDE = 16 };

// ---- Elements. A double holds each of them exactly, and every sum of an integer product.

typedef enum MatrixElement { F64, F32, XF32, F16, BF16, FP8, BF8, I32, I8, IU8, IU4, NO_ELEMENT } MatrixElement;

static const struct {
    const char *name;
    uint8_t bits;
    double least_normal;
} elements[] = {
    [F64] = {"f64", 64, 0},       [F32] = {"f32", 32, FLT_MIN},   [XF32] = {"xf32", 32, 0},
    [F16] = {"f16", 16, 0x1p-14}, [BF16] = {"bf16", 16, FLT_MIN}, [FP8] = {"fp8", 8, 0},
    [BF8] = {"bf8", 8, 0},        [I32] = {"i32", 32, 0},         [I8] = {"i8", 8, 0},
    [IU8] = {"iu8", 8, 0},        [IU4] = {"iu4", 4, 0},
};

static MatrixElement element_named(uint32_t name) {
    MatrixElement element = 0;
    while (element < NO_ELEMENT && strcmp(elements[element].name, isa_string(name)) != 0)
        element++;
    return element;
}

// One of the four matrices. The elements that a lane holds are its items, packed from the low end of its registers.
typedef struct MatrixOperand {
    Arg arg;
    MatrixElement element;
    bool is_signed;
    bool is_absolute, is_negated[2]; // the even items, and the odd ones
    uint8_t stride, start;           // in bits
    uint16_t items;
    uint8_t lanes;
    uint8_t source[LANES]; // the lane whose registers each lane reads
    // Item t of lane l is element `item_indices[t] + lane_indices[l]`, counted by block, row and column.
    uint16_t item_indices[32], lane_indices[LANES];
} MatrixOperand;

typedef struct Product {
    const Matrix *matrix;
    MatrixOperand a, b, c, d;
    bool clamps, clamps_by_mode, flushes, flushes_by_mode;
} Product;

static void read_item(const Wave *wave, const MatrixOperand *side, unsigned item, double *values) {
    unsigned at = side->start + item * side->stride, width = elements[side->element].bits;
    bool has_unsigned_zero = wave_has(wave, FEATURE_FLOAT8_UNSIGNED_ZERO);
    uint64_t bits[LANES];
    const Lanes *vgpr = &wave->vgprs[side->arg.index + at / 32];
    for (unsigned lane = 0; lane < side->lanes; lane++) {
        unsigned from = side->source[lane];
        if (side->arg.kind != ARG_VECTOR)
            bits[lane] = arg_read(wave, &side->arg);
        else
            bits[lane] = width == 64 ? vgpr->at[from] | (uint64_t)vgpr[1].at[from] << 32 : vgpr->at[from] >> at % 32;
    }
#define CONVERT(expression)                                                                                            \
    for (unsigned lane = 0; lane < side->lanes; lane++) {                                                              \
        uint64_t x = bits[lane];                                                                                       \
        values[side->lane_indices[lane]] = (expression);                                                               \
    }                                                                                                                  \
    break
    switch (side->element) {
    case F64: CONVERT(f64_value(x));
    case F32: CONVERT(f32_value((uint32_t)x));
    // The mantissa is cut to 10 bits.
    case XF32: CONVERT(isnan(f32_value((uint32_t)x)) ? NAN : f32_value((uint32_t)x & ~0x1fffU));
    case F16: CONVERT(f16_value((uint32_t)x));
    case BF16: CONVERT(bf16_value((uint32_t)x));
    case FP8: CONVERT(fp8_value((uint32_t)x, has_unsigned_zero));
    case BF8: CONVERT(bf8_value((uint32_t)x, has_unsigned_zero));
    default: CONVERT(side->is_signed ? (double)sign_extend(x, width) : (double)(x & low_bits(width)));
    }
}

static void flush(double *values, unsigned count, MatrixElement element) {
    for (unsigned i = 0; i < count; i++)
        values[i] = fabs(values[i]) < elements[element].least_normal ? copysign(0, values[i]) : values[i];
}

static void read_matrix(const Wave *wave, const MatrixOperand *side, bool flushes, double *values) {
    for (unsigned item = 0; item < side->items; item++) {
        double *start = values + side->item_indices[item];
        read_item(wave, side, item, start);
        for (unsigned lane = 0; (side->is_absolute || side->is_negated[item % 2]) && lane < side->lanes; lane++) {
            double *value = &start[side->lane_indices[lane]];
            *value = (side->is_absolute ? fabs(*value) : *value) * (side->is_negated[item % 2] ? -1 : 1);
        }
    }
    if (flushes)
        flush(values, side->items * side->lanes, side->element);
}

static void write_item(Wave *wave, const MatrixOperand *side, unsigned item, const double *values) {
    unsigned at = side->start + item * side->stride, shift = at % 32;
    Lanes *vgpr = &wave->vgprs[side->arg.index + at / 32];
    for (unsigned lane = 0; lane < side->lanes; lane++) {
        double value = values[side->lane_indices[lane]];
        uint32_t *word = &vgpr->at[lane];
        switch (side->element) {
        case F32: *word = f32_bits((float)value); break;
        case I32: *word = (uint32_t)(int64_t)value; break;
        case F64: *word = (uint32_t)f64_bits(value), vgpr[1].at[lane] = (uint32_t)(f64_bits(value) >> 32); break;
        default: *word = (*word & ~(0xffffU << shift)) | (side->element == F16 ? f16_bits : bf16_bits)(value) << shift;
        }
    }
}

static void clamp(double *values, unsigned count, MatrixElement element) {
    double most = element == I32 ? INT32_MAX : element == F16 ? 65504 : (double)FLT_MAX;
    double least = element == I32 ? INT32_MIN : -most;
    for (unsigned i = 0; i < count; i++)
        values[i] = isfinite(values[i]) ? fmin(fmax(values[i], least), most) : values[i];
}

// ---- The product

// Products of f32 and f64 are chains of fused multiply-adds. The manuals do not say where the others round: here they
// do so once, at the end.
static void add_row(double *restrict d, double a, const double *restrict b, unsigned n, MatrixElement element) {
    if (element == F64) {
        for (unsigned j = 0; j < n; j++)
            d[j] = fma(a, b[j], d[j]);
    } else if (element == F32) {
        for (unsigned j = 0; j < n; j++)
            d[j] = fmaf((float)a, (float)b[j], (float)d[j]);
    } else {
        // Every n is a multiple of 4.
        for (; n; n -= 4, d += 4, b += 4) {
            for (unsigned j = 0; j < 4; j++)
                d[j] += a * b[j];
        }
    }
}

static void expect_repeated(const Wave *wave, const MatrixOperand *side, char name) {
    for (unsigned i = 0; i < side->arg.count; i++) {
        const uint32_t *at = wave->vgprs[side->arg.index + i].at;
        for (unsigned lane = WMMA_SIDE; lane < wave->lanes; lane++) {
            if (at[lane] != at[lane % WMMA_SIDE])
                wave_fail(wave, (int)lane, "v%u differs from lane %u; on %s every 16 lanes must hold the same %c",
                          side->arg.index + i, lane % WMMA_SIDE, wave->machine->target.processor->name, name);
        }
    }
}

static void multiply(Wave *wave, const void *detail) {
    const Product *product = detail;
    const Matrix *matrix = product->matrix;
    if (wave_has(wave, FEATURE_WMMA_REPEATED)) {
        expect_repeated(wave, &product->a, 'A');
        expect_repeated(wave, &product->b, 'B');
    }
    size_t m = matrix->m, n = matrix->n, depth = matrix->k, rows = matrix->blocks * m;
    bool flushes_sources = product->flushes_by_mode && !(wave->mode >> MODE_DENORMALS_32 & 1);
    bool flushes_results = product->flushes_by_mode && !(wave->mode >> MODE_DENORMALS_32 & 2);
    bool sums_may_flush = !wave_has(wave, FEATURE_MFMA_XDL_APART);
    double a[MOST_INPUTS] = {0}, b[MOST_INPUTS] = {0}, d[MOST_RESULTS] = {0};
    read_matrix(wave, &product->a, product->flushes || flushes_sources, a);
    read_matrix(wave, &product->b, product->flushes || flushes_sources, b);
    read_matrix(wave, &product->c, product->flushes || (flushes_sources && sums_may_flush), d);
    for (size_t row = 0; row < rows; row++) {
        for (size_t k = 0; k < depth; k++)
            add_row(d + row * n, a[row * depth + k], b + (row / m * depth + k) * n, (unsigned)n, product->a.element);
    }
    if (product->flushes || (flushes_results && sums_may_flush))
        flush(d, (unsigned)(rows * n), product->d.element);
    if (product->clamps || (product->clamps_by_mode && wave->mode & MODE_FP16_OVERFLOW))
        clamp(d, (unsigned)(rows * n), product->d.element);
    for (unsigned item = 0; item < product->d.items; item++)
        write_item(wave, &product->d, item, d + product->d.item_indices[item]);
}

// ---- Decoding

static MatrixOperand matrix_operand(const Draft *draft, unsigned position, uint32_t type, const MatrixLayout *layout) {
    MatrixOperand side = {.arg = draft_arg(draft, position), .element = element_named(type), .is_signed = true};
    side.stride = layout->stride;
    side.lanes = layout->lanes;
    side.items = layout->items;
    for (unsigned lane = 0; lane < LANES; lane++) {
        side.source[lane] = (uint8_t)lane;
        side.lane_indices[lane] = (uint16_t)layout_element(layout, lane, 0);
    }
    for (unsigned item = 0; item < side.items; item++)
        side.item_indices[item] = (uint16_t)layout_element(layout, 0, item);
    return side;
}

static void broadcast(const Draft *draft, Product *product) {
    unsigned cbsz = draft_option(draft, OPT_CBSZ), abid = draft_option(draft, OPT_ABID);
    unsigned blgp = draft_option(draft, OPT_BLGP);
    if (1U << cbsz > product->matrix->blocks)
        wave_fail(draft->wave, NO_LANE, "cbsz:%u is undefined: it asks for %u blocks, and the product has %u", cbsz,
                  1U << cbsz, product->matrix->blocks);
    if (abid >= 1U << cbsz)
        wave_fail(draft->wave, NO_LANE, "abid:%u is undefined: with cbsz:%u it must be below %u", abid, cbsz,
                  1U << cbsz);
    for (unsigned lane = 0; lane < LANES; lane++) {
        // In each run of 2^cbsz blocks, all use the A of the one that abid picks.
        unsigned m = product->matrix->m, run = m << cbsz;
        product->a.source[lane] = (uint8_t)(lane / run * run + abid * m + lane % m);
        unsigned half = lane % 32 + 32 * (blgp - 1), quarter = lane % 16 + 16 * (blgp - 4);
        product->b.source[lane] = (uint8_t)(!blgp ? lane : blgp < 3 ? half : blgp == 3 ? (lane + 16) % LANES : quarter);
    }
}

static void negate(MatrixOperand *side, unsigned even, unsigned odd) {
    side->is_negated[0] = even & 1, side->is_negated[1] = odd & 1;
}

static void prepare_mfma(const Draft *draft, Product *product) {
    const Target *target = draft->target;
    MatrixElement element = product->a.element;
    if (element == F64) {
        unsigned neg = draft_option(draft, OPT_NEG);
        if (draft_option(draft, OPT_BLGP))
            wave_fail(draft->wave, NO_LANE, "blgp is undefined for a product of f64");
        negate(&product->a, neg, neg), negate(&product->b, neg >> 1, neg >> 1), negate(&product->c, neg >> 2, neg >> 2);
        return;
    }
    broadcast(draft, product);
    product->flushes = (element == F16 || element == BF16) && target_has(target, FEATURE_MFMA_FLUSHES);
    product->flushes_by_mode = element == F32;
    product->clamps_by_mode = target_has(target, FEATURE_MFMA_XDL_APART);
}

static void prepare_wmma(const Draft *draft, Product *product) {
    if (target_has(draft->target, FEATURE_WMMA_REPEATED))
        product->c.start = product->d.start = draft_option(draft, OPT_OP_SEL) & 4 ? 16 : 0;
    unsigned low = draft_option(draft, OPT_NEG_LO), high = draft_option(draft, OPT_NEG_HI);
    if (product->d.element == I32) {
        product->a.is_signed = low & 1, product->b.is_signed = low & 2;
    } else {
        negate(&product->a, low, high), negate(&product->b, low >> 1, high >> 1);
        negate(&product->c, low >> 2, low >> 2);
        product->c.is_absolute = high & 4;
    }
    product->clamps = draft_option(draft, OPT_CLAMP);
    product->clamps_by_mode = product->d.element == F16;
}

static Run *run_of(const Form *form) {
    return form_matrix(form) && form_matrix(form)->layouts[MATRIX_A].lanes ? multiply : NULL;
}

static void prepare(const Draft *draft) {
    const Matrix *matrix = form_matrix(draft->inst->form);
    Product *product = draft_detail(draft, sizeof *product);
    *product = (Product){
        .matrix = matrix,
        .d = matrix_operand(draft, 0, matrix->d, &matrix->layouts[MATRIX_D]),
        .a = matrix_operand(draft, 1, matrix->a, &matrix->layouts[MATRIX_A]),
        .b = matrix_operand(draft, 2, matrix->b, &matrix->layouts[MATRIX_B]),
        .c = matrix_operand(draft, 3, matrix->c, &matrix->layouts[MATRIX_C]),
    };
    (form_class(draft->inst->form) == INST_MFMA ? prepare_mfma : prepare_wmma)(draft, product);
}

const Family matrix_family = {run_of, prepare, TALLY_matrix};
