// MFMA and WMMA, dense, sparse and scaled: D = A * B + C, with each matrix spread over the lanes of a wave. EXEC is
// ignored.
#include "sim/matrix.h"
#include "sim/number.h"
#include "sim/operation.h"

enum { WMMA_SIDE = 16, MOST_SCALES = 256, MOST_INDICES = 1024 };
enum { FIRST_SCALE = 4 }; // among the operands

typedef struct Product {
    const Matrix *matrix;
    bool negates[2]; // the even terms of each sum, and the odd ones
    bool negates_c, is_c_absolute;
    bool saturates, saturates_by_mode, flushes_by_mode;
    MatrixOperand a, b, c, d, index, a_scale, b_scale;
} Product;

// ---- Running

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

// Each line of scales serves a block of the factor's lines.
WIDENED static void scale(const Wave *wave, const MatrixOperand *scales, const MatrixOperand *factor,
                          double *restrict values) {
    double by[MOST_SCALES];
    matrix_read(wave, scales, by);
    for (size_t line = 0, width = factor->width, block = factor->size / scales->size; line < scales->size;
         line += width) {
        for (size_t i = 0; i < block; i++) {
            for (size_t at = line; at < line + width; at += STRIP, values += STRIP) {
                for (size_t j = 0; j < STRIP; j++)
                    values[j] *= by[at + j];
            }
        }
    }
}

// Finds the row of B for each element of a sparse A. The order of two indices does not matter if both elements are 0.
static void pick_rows(const Wave *wave, const MatrixOperand *index, const double *a, uint8_t *picks) {
    double places[MOST_INDICES];
    matrix_read(wave, index, places);
    for (unsigned width = index->width, k = 0, line = 0; line < index->size; k += 4, line += 2 * width) {
        for (unsigned first = line, second = line + width; first < line + width; first++, second++) {
            if (places[first] >= places[second] && (a[first] != 0 || a[second] != 0))
                wave_fail(wave, NO_LANE,
                          "row %u of A has the indices %g and %g for columns %u to %u; the first must be less",
                          first - line, places[first], places[second], k, k + 3);
            picks[first] = (uint8_t)(k + places[first]), picks[second] = (uint8_t)(k + places[second]);
        }
    }
}

static void change_signs(const Product *product, double *a, double *c) {
    for (unsigned i = 0; (product->negates[0] || product->negates[1]) && i < product->a.size; i++)
        a[i] = product->negates[i / product->a.width % 2] ? -a[i] : a[i];
    for (unsigned i = 0; product->is_c_absolute && i < product->c.size; i++)
        c[i] = fabs(c[i]);
    for (unsigned i = 0; product->negates_c && i < product->c.size; i++)
        c[i] = -c[i];
}

static void multiply(Wave *wave, const void *detail) {
    const Product *product = detail;
    const Matrix *matrix = product->matrix;
    if (wave_has(wave, FEATURE_WMMA_REPEATED)) {
        expect_repeated(wave, &product->a, 'A');
        expect_repeated(wave, &product->b, 'B');
    }
    _Alignas(64) double a[MOST_ELEMENTS], b[MOST_ELEMENTS / 2], d[MOST_ELEMENTS / 2];
    uint8_t picks[MOST_INDICES];
    matrix_read(wave, &product->a, a);
    matrix_read(wave, &product->b, b);
    matrix_read(wave, &product->c, d);
    change_signs(product, a, d);
    if (matrix->is_sparse)
        pick_rows(wave, &product->index, a, picks);
    if (product->a_scale.lanes)
        scale(wave, &product->a_scale, &product->a, a);
    if (product->b_scale.lanes)
        scale(wave, &product->b_scale, &product->b, b);

    unsigned flushed = product->flushes_by_mode ? ~wave->mode >> MODE_DENORMALS_32 & 3 : 0;
    bool sums_may_flush = !wave_has(wave, FEATURE_MFMA_XDL_APART);
    if (flushed & 1 || matrix->sum == SUM_PAIRWISE) {
        matrix_flush(a, product->a.size, product->a.element);
        matrix_flush(b, product->b.size, product->b.element);
    }
    if (flushed & 1 && sums_may_flush)
        matrix_flush(d, product->c.size, AS_F32);
    for (unsigned block = 0; block < matrix->blocks; block++) {
        matrix_sum(&(Summation){
            .matrix = matrix,
            .a_element = product->a.element,
            .b_element = product->b.element,
            .d_element = product->d.element,
            .terms = matrix->k >> matrix->is_sparse,
            .saturates = product->saturates || (product->saturates_by_mode && wave->mode & MODE_FP16_OVERFLOW),
            .a = a + block * matrix->k * product->a.width,
            .b = b + block * matrix->k * product->b.width,
            .picks = matrix->is_sparse ? picks : NULL,
            .d = d + block * matrix->m * product->d.width,
        });
    }
    if (flushed & 2 && sums_may_flush)
        matrix_flush(d, product->d.size, AS_F32);
    matrix_write(wave, &product->d, d);
}

// ---- Decoding the matrices

typedef struct NamedElement {
    const char *name;
    MatrixElement element;
    uint8_t bits;
} NamedElement;

// The formats of an f8f6f4 come first, by their numbers.
static const NamedElement named_elements[] = {
    {"fp8", AS_FP8, 8},   {"bf8", AS_BF8, 8},     {"fp6", AS_FP6, 6},    {"bf6", AS_BF6, 6},    {"f4", AS_FP4, 4},
    {"f16", AS_F16, 16},  {"bf16", AS_BF16, 16},  {"xf32", AS_XF32, 32}, {"f32", AS_F32, 32},   {"f64", AS_F64, 64},
    {"i8", AS_SIGNED, 8}, {"i32", AS_SIGNED, 32}, {"iu8", AS_SIGNED, 8}, {"iu4", AS_SIGNED, 4},
};

static MatrixOperand of_type(const Draft *draft, MatrixSide side, unsigned position, uint32_t type) {
    const NamedElement *named = named_elements;
    while (strcmp(named->name, isa_string(type)) != 0)
        named++;
    MatrixElement element = named->element;
    if (element <= AS_BF8 && target_has(draft->target, FEATURE_FLOAT8_UNSIGNED_ZERO))
        element = element == AS_FP8 ? AS_FP8_UNSIGNED_ZERO : AS_BF8_UNSIGNED_ZERO;
    return matrix_operand(form_matrix(draft->inst->form), side, draft_arg(draft, position), element, named->bits);
}

// MFMA and WMMA number the formats alike, and a form has the option of one of them.
static MatrixOperand of_format(const Draft *draft, MatrixSide side, MatrixSide narrow, OptionId mfma, OptionId wmma) {
    unsigned format = draft_option(draft, mfma) | draft_option(draft, wmma);
    if (format > AS_FP4)
        wave_fail(draft->wave, NO_LANE, "format %u of %c is undefined: 0 to 4 are fp8, bf8, fp6, bf6 and fp4", format,
                  'A' + side);
    unsigned bits = named_elements[format].bits;
    return matrix_operand(form_matrix(draft->inst->form), bits < 8 ? narrow : side, draft_arg(draft, 1 + side), format,
                          bits);
}

// How many sets of indices the operand has room for.
static unsigned index_sets(const MatrixOperand *index) {
    return 32U * index->arg.count / (index->items * index->bits);
}

static void pick_index_set(MatrixOperand *index, unsigned set) {
    index->start = (uint8_t)(set * index->items * index->bits);
}

static void negate(Product *product, unsigned even, unsigned odd) {
    product->negates[0] = (even ^ even >> 1) & 1, product->negates[1] = (odd ^ odd >> 1) & 1;
    product->negates_c = even & 4;
}

// ---- MFMA

static void broadcast(const Draft *draft, Product *product) {
    unsigned cbsz = draft_option(draft, OPT_CBSZ), abid = draft_option(draft, OPT_ABID);
    unsigned blgp = draft_option(draft, OPT_BLGP);
    if (1U << cbsz > product->matrix->blocks)
        wave_fail(draft->wave, NO_LANE, "cbsz:%u is undefined: it asks for %u blocks, and the product has %u", cbsz,
                  1U << cbsz, product->matrix->blocks);
    if (abid >= 1U << cbsz)
        wave_fail(draft->wave, NO_LANE, "abid:%u is undefined: with cbsz:%u it must be below %u", abid, cbsz,
                  1U << cbsz);
    for (unsigned run = 0, lane = 0; lane < LANES; run++, lane += product->a.run) {
        // Of each 2^cbsz blocks, all use the A of the one that abid picks.
        unsigned m = product->matrix->m, span = m << cbsz;
        product->a.run_lanes[run] = (uint8_t)(lane / span * span + abid * m + lane % m);
        unsigned half = lane % 32 + 32 * (blgp - 1), quarter = lane % 16 + 16 * (blgp - 4);
        product->b.run_lanes[run] = (uint8_t)(!blgp       ? lane
                                              : blgp < 3  ? half
                                              : blgp == 3 ? (lane + 16) % LANES
                                                          : quarter);
    }
}

// The assembler, like LLVM's, takes only VGPRs as the scales of an MFMA. So one with others decodes as two
// instructions, and is read here as if it had VGPRs.
void matrix_join_scales(const Target *target, const uint8_t *bytes, size_t size, Inst *inst) {
    if (strcmp(isa_string(form_row(inst->form)->name), "v_mfma_ld_scale_b32") != 0)
        return;
    Inst joined, with_vgprs = {0};
    size = size < sizeof inst->code ? size : sizeof inst->code;
    memcpy(with_vgprs.code, bytes, size);
    uint32_t words[INST_MAX_WORDS];
    inst_words(&with_vgprs, words);
    for (unsigned i = 0; i < 2; i++)
        slot_put_code(words, &shape_slots(form_shape(inst->form))[i], CODE_VGPR);
    inst_set_words(&with_vgprs, words);
    if (!isa_decode(target, with_vgprs.code, size, &joined) || !form_matrix(joined.form))
        return;
    memcpy(joined.code, bytes, joined.size);
    memcpy(&joined.operands[FIRST_SCALE], inst->operands, 2 * sizeof *inst->operands);
    *inst = joined;
}

// op_sel and op_sel_hi each give a bit of the number of the byte that holds the scale. Of an inline float only the
// exponent counts.
static MatrixOperand mfma_scale(const Draft *draft, const Matrix *matrix, unsigned which) {
    Arg arg = draft_arg(draft, FIRST_SCALE + which);
    if (draft->inst->operands[FIRST_SCALE + which].kind == OPERAND_FLOAT)
        arg.bits >>= 23;
    else if (arg.kind != ARG_VECTOR)
        wave_fail(draft->wave, NO_LANE, "the scale of %c is undefined: it must be a VGPR or an inline float",
                  'A' + which);
    MatrixOperand scales = matrix_operand(matrix, MATRIX_A_SCALE + which, arg, AS_E8M0, 8);
    unsigned low = draft_option(draft, OPT_OP_SEL) >> which & 1, high = draft_option(draft, OPT_OP_SEL_HI) >> which & 1;
    scales.start = (uint8_t)(8 * low + 16 * high);
    return scales;
}

static void prepare_mfma(const Draft *draft, Product *product) {
    const Matrix *matrix = product->matrix;
    if (product->a.element == AS_F64) {
        if (draft_option(draft, OPT_BLGP))
            wave_fail(draft->wave, NO_LANE, "blgp is undefined for a product of f64");
        negate(product, draft_option(draft, OPT_NEG), draft_option(draft, OPT_NEG));
        return;
    }
    if (matrix->is_sparse) {
        unsigned set = draft_option(draft, OPT_CBSZ) & 3 ? 0 : draft_option(draft, OPT_ABID);
        pick_index_set(&product->index, set % index_sets(&product->index));
    } else if (matrix->layouts[MATRIX_A_SCALE].lanes) {
        product->a_scale = mfma_scale(draft, matrix, 0), product->b_scale = mfma_scale(draft, matrix, 1);
    } else if (!matrix->layouts[MATRIX_A_NARROW].lanes) {
        broadcast(draft, product);
    }
    product->flushes_by_mode = product->a.element == AS_F32;
    product->saturates_by_mode = target_has(draft->target, FEATURE_MFMA_XDL_APART);
}

// ---- WMMA

// An SGPR has one scale for all of the matrix, and the constant 0 stands for no scale.
static MatrixOperand wmma_scale(const Draft *draft, const Product *product, unsigned which) {
    unsigned format = draft_option(draft, which ? OPT_MATRIX_B_SCALE_FMT : OPT_MATRIX_A_SCALE_FMT);
    unsigned other = draft_option(draft, which ? OPT_MATRIX_A_SCALE_FMT : OPT_MATRIX_B_SCALE_FMT);
    bool is_fp4 = (which ? product->b : product->a).element == AS_FP4;
    bool are_both_fp4 = product->a.element == AS_FP4 && product->b.element == AS_FP4;
    if (AS_E8M0 + format > AS_E4M3 || (format && !is_fp4) || (are_both_fp4 && format != other))
        wave_fail(
            draft->wave, NO_LANE,
            "the format of %c's scales is undefined: only fp4 may have E5M3 or E4M3, and two of fp4 need the same",
            'A' + which);
    Arg arg = draft_arg(draft, FIRST_SCALE + which);
    if (arg.kind == ARG_CONSTANT && !arg.bits)
        return (MatrixOperand){0};
    if (arg.kind != ARG_VECTOR && arg.kind != ARG_SCALAR)
        wave_fail(draft->wave, NO_LANE, "the scale of %c is undefined: it must be a VGPR, an SGPR or 0", 'A' + which);
    MatrixOperand scales = matrix_operand(product->matrix, MATRIX_A_SCALE + which, arg, AS_E8M0 + format, 8);
    if (scales.lanes == WMMA_SIDE && draft_option(draft, which ? OPT_MATRIX_B_SCALE : OPT_MATRIX_A_SCALE))
        scales.run_lanes[0] = WMMA_SIDE;
    return scales;
}

static void prepare_wmma(const Draft *draft, Product *product) {
    bool is_deep = target_has(draft->target, FEATURE_WMMA_DEEP);
    if (target_has(draft->target, FEATURE_WMMA_REPEATED))
        product->c.start = product->d.start = draft_option(draft, OPT_OP_SEL) & 4 ? 16 : 0;
    unsigned low = draft_option(draft, OPT_NEG_LO), high = draft_option(draft, OPT_NEG_HI);
    if (product->d.element == AS_SIGNED) {
        product->a.element = low & 1 ? AS_SIGNED : AS_UNSIGNED, product->b.element = low & 2 ? AS_SIGNED : AS_UNSIGNED;
    } else if (is_deep && (low | high) & 3) {
        wave_fail(draft->wave, NO_LANE, "neg_lo and neg_hi are undefined for floats of A and B on %s",
                  draft->target->processor->name);
    } else if (is_deep || product->a.bits > 8) { // gfx1201 was seen to ignore them with inputs of 8 bits
        negate(product, low, high);
        product->is_c_absolute = high & 4;
    }
    if (product->matrix->is_sparse) {
        unsigned key = draft_option(draft, OPT_INDEX_KEY);
        if (key >= index_sets(&product->index))
            wave_fail(draft->wave, NO_LANE, "index_key:%u is undefined: the operand holds one set of indices", key);
        pick_index_set(&product->index, key);
    }
    if (product->matrix->layouts[MATRIX_A_SCALE].lanes)
        product->a_scale = wmma_scale(draft, product, 0), product->b_scale = wmma_scale(draft, product, 1);
    product->saturates = draft_option(draft, OPT_CLAMP);
    product->saturates_by_mode = is_deep ? product->a.element != AS_F32 : product->d.element == AS_F16;
}

static Run *run_of(const Form *form) {
    return form_matrix(form) ? multiply : NULL;
}

static void prepare(const Draft *draft) {
    const Matrix *matrix = form_matrix(draft->inst->form);
    Product *product = draft_detail(draft, sizeof *product);
    product->matrix = matrix;
    if (matrix->layouts[MATRIX_A_NARROW].lanes) {
        product->a = of_format(draft, MATRIX_A, MATRIX_A_NARROW, OPT_CBSZ, OPT_MATRIX_A_FMT);
        product->b = of_format(draft, MATRIX_B, MATRIX_B_NARROW, OPT_BLGP, OPT_MATRIX_B_FMT);
    } else {
        product->a = of_type(draft, MATRIX_A, 1, matrix->a);
        product->b = of_type(draft, MATRIX_B, 2, matrix->b);
    }
    product->c = of_type(draft, MATRIX_C, matrix->is_sparse ? 0 : 3, matrix->c);
    product->d = of_type(draft, MATRIX_D, 0, matrix->d);
    if (matrix->is_sparse)
        product->index = matrix_operand(matrix, MATRIX_INDEX, draft_arg(draft, 3), AS_UNSIGNED, 2);
    (form_class(draft->inst->form) == INST_MFMA ? prepare_mfma : prepare_wmma)(draft, product);
}

const Family matrix_family = {run_of, prepare, TALLY_matrix};
