// Numbers of any FloatType, for code that learns the type as it runs. lua/isa/conversions.lua lists the types.
#ifndef TIDEASM_SIM_FLOAT_TYPE_H
#define TIDEASM_SIM_FLOAT_TYPE_H

#include "isa/semantics.h"

typedef struct FloatLayout {
    uint8_t bits, fraction_bits, bias;
    bool is_unsigned;
    uint32_t most; // the bits of the greatest number
    uint32_t nan;  // the same as `most` where there is none
} FloatLayout;

extern const FloatLayout float_layouts[FLOAT_COUNT];

// From the low bits.
float float_value(FloatType type, uint32_t bits);

// Both keep denormals. What is too large becomes the greatest number if `saturates`, and else the first that the type
// has of infinity, NaN and the greatest number. A type without a sign takes the magnitude.
uint32_t float_nearest(FloatType type, double value, bool saturates);
// Adds random / 2^32 of the last place to the magnitude, and truncates.
uint32_t float_stochastic(FloatType type, double value, bool saturates, uint32_t random);

#endif
