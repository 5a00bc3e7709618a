#include "sim/operation.h"

const Operation *operation_find(unsigned id) {
    const Operation *const lists[] = {integer_operations, float_operations};
    for (int i = 0; i < 2; i++) {
        for (const Operation *operation = lists[i]; operation->one; operation++) {
            if (operation->id == id)
                return operation;
        }
    }
    return NULL;
}

uint32_t operation_unknown_modes(const Operation *operation) {
    enum { ROUNDING_32 = 3, ROUNDING_16_64 = 12 };
    if (operation->id == OPERATION_CVT_PK_F16_F32 || operation->id == OPERATION_CVT_PK_BF16_F32)
        return MODE_FP16_OVERFLOW;
    switch (operation->result) {
    case VALUE_f32: return ROUNDING_32;
    case VALUE_f64: return ROUNDING_16_64;
    case VALUE_f16: return ROUNDING_16_64 | MODE_FP16_OVERFLOW;
    case VALUE_bf16: return MODE_FP16_OVERFLOW;
    default: return 0;
    }
}

void operation_check_mode(const Operation *operation, const Wave *wave) {
    uint32_t unknown = wave->mode & operation_unknown_modes(operation);
    if (unknown)
        wave_fail(wave, NO_LANE, "%s is not simulated",
                  unknown & MODE_ROUNDING ? "a rounding mode other than to the nearest even" : "the mode FP16_OVFL");
}
