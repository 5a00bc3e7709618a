// The dot products of floats. They ignore MODE's rounding and denormals, and k says which generation's they are.
#ifndef TIDEASM_SIM_DOT_H
#define TIDEASM_SIM_DOT_H

#include "sim/operation.h"

// a and b are pairs of f16 or bf16.
float dot2_f32_f16(uint32_t a, uint32_t b, float c, uint32_t k);
float dot2_f32_bf16(uint32_t a, uint32_t b, float c, uint32_t k);
// The sum is exact, for the caller to round.
double dot2_f16_f16(uint32_t a, uint32_t b, double c, uint32_t k);

// a and b are four 8-bit floats each: fp8 if their flag is set, and otherwise bf8.
float dot4_f32(uint32_t a, bool is_a_fp8, uint32_t b, bool is_b_fp8, float c);

#endif
