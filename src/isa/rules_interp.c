// The rule of interpolation. Text cannot break it, but a script's numbers and the decoder's bits can.
#include "isa/attempt.h"
#include "isa/interp.h"

bool rule_interpolation(Attempt *a) {
    for (unsigned i = 0; i < a->shape->operand_count; i++) {
        const Slot *slot = &shape_slots(a->shape)[i];
        uint32_t value = field_get(a->words, slot->field);
        if (slot->syntax == SYNTAX_ATTRIBUTE && value >> CHANNEL_BITS > LAST_ATTRIBUTE)
            return attempt_refuse(a, BY_VALUE, a->operands[i]->span, "attr%u is out of range: the last is attr%d",
                                  value >> CHANNEL_BITS, LAST_ATTRIBUTE);
        if (slot->syntax == SYNTAX_PARAMETER && !isa_term_for(a->target, GROUP_PARAMETER, value))
            return attempt_refuse(a, BY_VALUE, a->operands[i]->span, "%u is not the parameter p10, p20 or p0", value);
    }
    return true;
}
