// Numbers as the hardware has them: the floating formats, and the inline constants.
#ifndef TIDEASM_ISA_CONSTANT_H
#define TIDEASM_ISA_CONSTANT_H

#include "isa/tables.h"

// The bits of a value in an IEEE format of at most 32 bits: rounded to the nearest even, or else toward zero.
uint32_t constant_narrow(double value, int exponent_bits, int fraction_bits, bool rounds);

// Rounds to the nearest value of the format. False if that overflows, or loses bits to underflow.
bool constant_from_real(double real, Floats format, uint64_t *bits);

// The code of the inline constant that gives an operand of this type these bits, or 0 if none does.
unsigned constant_inline_code(const Target *target, const Type *type, uint64_t bits);

#endif
