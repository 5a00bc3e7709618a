#include "sim/number.h"

#include "isa/constant.h"

uint32_t f16_bits_in_general(double value) {
    return constant_narrow(value, 5, 10, true);
}

uint32_t f16_bits_toward_zero(double value) {
    return constant_narrow(value, 5, 10, false);
}

uint32_t bf16_bits(double value) {
    return constant_narrow(value, 8, 7, true);
}
