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

uint32_t float8_bits(double value, int fraction_bits, bool has_unsigned_zero, bool saturates) {
    uint32_t sign = signbit(value) ? 0x80 : 0, most = has_unsigned_zero ? 0x7f : fraction_bits == 3 ? 0x7e : 0x7b;
    if (isnan(value))
        return has_unsigned_zero ? 0x80 : sign | 0x7f;
    int least = 2 - (1 << (6 - fraction_bits)) - has_unsigned_zero;
    double size = fmin(fabs(value), 0x1p17);
    int exponent = size < ldexp(1, least) ? least : ilogb(size);
    uint32_t magnitude =
        (uint32_t)rint(ldexp(size, fraction_bits - exponent)) + ((uint32_t)(exponent - least) << fraction_bits);
    if (magnitude > most)
        return sign | (most + !saturates);
    return has_unsigned_zero && !magnitude ? 0 : sign | magnitude;
}
