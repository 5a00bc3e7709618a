// Moves a matrix between the registers of a wave and an array.
#include "sim/matrix.h"
#include "sim/number.h"
#include "sim/operation.h"

// From an element's number, which counts by block, row and column, to its place in the array. `columns` is 0 if the
// lines are rows.
static uint16_t place_of(unsigned element, unsigned width, unsigned columns) {
    if (!columns)
        return (uint16_t)(element / width * padded(width) + element % width);
    unsigned row = element / columns;
    return (uint16_t)((row / width * columns + element % columns) * padded(width) + row % width);
}

MatrixOperand matrix_operand(const Matrix *matrix, MatrixSide side, Arg arg, MatrixElement element, unsigned bits) {
    const MatrixLayout *layout = &matrix->layouts[side];
    bool is_like_a = side == MATRIX_A || side == MATRIX_A_NARROW || side == MATRIX_A_SCALE || side == MATRIX_INDEX;
    unsigned width = is_like_a ? matrix->m : matrix->n, lines = layout->lanes * layout->items / width;
    unsigned columns = is_like_a ? lines / matrix->blocks : 0;
    MatrixOperand operand = {
        .arg = arg,
        .element = element,
        .bits = (uint8_t)bits,
        .stride = (uint8_t)(bits > layout->stride ? bits : layout->stride),
        .lanes = layout->lanes,
        .items = layout->items,
        .run = width < STRIP ? SHORT_RUN : STRIP,
        .width = (uint16_t)padded(width),
        .size = (uint16_t)(lines * padded(width)),
    };
    for (unsigned run = 0, lane = 0; lane < operand.lanes; run++, lane += operand.run) {
        operand.run_lanes[run] = (uint8_t)lane;
        operand.run_places[run] = place_of(layout_element(layout, lane, 0), width, columns);
    }
    for (unsigned item = 0; item < operand.items; item++)
        operand.item_places[item] = place_of(layout_element(layout, 0, item), width, columns);
    return operand;
}

// The mantissa is cut to 10 bits.
static inline float xf32_value(uint32_t bits) {
    return f32_value(bits & ~0x1fffU);
}

// One item of a strip of lanes. `high` is the next register, for an item that goes on into it.
__attribute__((always_inline)) static inline void convert(const MatrixOperand *operand, const uint32_t *restrict low,
                                                          const uint32_t *restrict high, unsigned shift,
                                                          double *restrict values) {
    unsigned spare = 32 - operand->bits;
#define CONVERT(expression)                                                                                            \
    for (unsigned j = 0; j < STRIP; j++) {                                                                             \
        uint32_t x = low[j] >> shift;                                                                                  \
        values[j] = (expression);                                                                                      \
    }                                                                                                                  \
    break
    switch (operand->element) {
    case AS_FP8: CONVERT(fp8_value(x, false));
    case AS_BF8: CONVERT(bf8_value(x, false));
    case AS_FP6: CONVERT(fp6_value(x | high[j] << 1 << (31 - shift)));
    case AS_BF6: CONVERT(bf6_value(x | high[j] << 1 << (31 - shift)));
    case AS_FP4: CONVERT(fp4_value(x));
    case AS_E8M0: CONVERT(e8m0_value(x));
    case AS_E5M3: CONVERT(e5m3_value(x));
    case AS_E4M3: CONVERT(fp8_value(x & 0x7f, false));
    case AS_FP8_UNSIGNED_ZERO: CONVERT(fp8_value(x, true));
    case AS_BF8_UNSIGNED_ZERO: CONVERT(bf8_value(x, true));
    case AS_F16: CONVERT(f16_value(x));
    case AS_BF16: CONVERT(bf16_value(x));
    case AS_XF32: CONVERT(xf32_value(x));
    case AS_F32: CONVERT(f32_value(x));
    case AS_F64: CONVERT(f64_value(x | (uint64_t)high[j] << 32));
    case AS_SIGNED: CONVERT((int32_t)(x << spare) >> spare);
    case AS_UNSIGNED: CONVERT((int32_t)(x << spare >> spare));
    }
}

static void fill(const Wave *wave, const MatrixOperand *operand, double *values) {
    uint64_t bits = arg_read(wave, &operand->arg);
    uint32_t low[STRIP], high[STRIP];
    for (unsigned j = 0; j < STRIP; j++)
        low[j] = (uint32_t)bits, high[j] = (uint32_t)(bits >> 32);
    convert(operand, low, high, 0, values);
    for (unsigned at = STRIP; at < operand->size; at += STRIP)
        memcpy(values + at, values, STRIP * sizeof *values);
}

WIDENED void matrix_read(const Wave *wave, const MatrixOperand *operand, double *values) {
    if (operand->arg.kind != ARG_VECTOR) {
        fill(wave, operand, values);
        return;
    }
    bool is_padded = operand->run == SHORT_RUN;
    if (is_padded)
        memset(values, 0, operand->size * sizeof *values);
    for (unsigned item = 0, at = operand->start; item < operand->items; item++, at += operand->stride) {
        const Lanes *low = &wave->vgprs[operand->arg.index + at / 32], *high = low + (at % 32 + operand->bits > 32);
        double *start = values + operand->item_places[item], by_lane[LANES];
        for (unsigned strip = 0; strip < operand->lanes / STRIP; strip++) {
            unsigned lane = is_padded ? strip * STRIP : operand->run_lanes[strip];
            double *line = is_padded ? by_lane + lane : start + operand->run_places[strip];
            convert(operand, &low->at[lane], &high->at[lane], at % 32, line);
        }
        for (unsigned run = 0; is_padded && run < LANES / SHORT_RUN; run++)
            memcpy(start + operand->run_places[run], by_lane + operand->run_lanes[run], SHORT_RUN * sizeof *values);
    }
}

WIDENED void matrix_write(Wave *wave, const MatrixOperand *operand, const double *values) {
    unsigned runs = operand->lanes / operand->run;
    for (unsigned item = 0, at = operand->start; item < operand->items; item++, at += operand->stride) {
        Lanes *vgpr = &wave->vgprs[operand->arg.index + at / 32];
        for (unsigned run = 0, shift = at % 32; run < runs; run++) {
            const double *line = values + operand->item_places[item] + operand->run_places[run];
            unsigned lane = operand->run_lanes[run];
            uint32_t *words = &vgpr->at[lane];
            if (operand->element == AS_F32 && operand->run == STRIP) {
                for (unsigned j = 0; j < STRIP; j++)
                    words[j] = f32_bits((float)line[j]);
                continue;
            }
            for (unsigned j = 0; j < operand->run; j++) {
                uint32_t kept = words[j] & ~(0xffffU << shift);
                switch (operand->element) {
                case AS_F16: words[j] = kept | f16_bits(line[j]) << shift; break;
                case AS_BF16: words[j] = kept | bf16_bits(line[j]) << shift; break;
                case AS_F32: words[j] = f32_bits((float)line[j]); break;
                case AS_F64:
                    words[j] = (uint32_t)f64_bits(line[j]);
                    vgpr[1].at[lane + j] = (uint32_t)(f64_bits(line[j]) >> 32);
                    break;
                default: words[j] = (uint32_t)(int64_t)line[j];
                }
            }
        }
    }
}
