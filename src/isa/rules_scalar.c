// The rule of the scalar instructions whose f16 source llvm-mc reads as an integer.
#include "isa/attempt.h"
#include "isa/constant.h"

// An inline constant is right either way, as the hardware converts it.
bool rule_f32_for_f16(Attempt *a) {
    const Operand *operand = a->literal_owner;
    uint64_t half;
    if (operand && operand->kind == OPERAND_FLOAT && operand->real != 0 &&
        constant_from_real(operand->real, FLOATS_F16, &half))
        attempt_warn(a, "f32-literal", operand->span,
                     "%s reads an f16, but %g is encoded as an f32, as llvm-mc does; write its bits, 0x%x",
                     attempt_name(a), operand->real, (unsigned)half);
    return true;
}
