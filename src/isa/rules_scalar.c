// The rule of the instructions whose 16-bit sources llvm-mc takes for 32 bits.
#include "isa/attempt.h"

// An inline constant is right either way, as the hardware converts it.
bool rule_f32_for_f16(Attempt *a) {
    const Operand *operand = a->literal_owner;
    return !operand || operand->kind != OPERAND_FLOAT || !a->literal || refuse_f32_literal(a, operand);
}
