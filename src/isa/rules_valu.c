// The rules of SDWA, DPP and interpolation.
#include "isa/attempt.h"

enum { SDWA_DWORD = 6, DPP_ROW_SHARE = 0x150, DPP_ROW_LANES = 16 };

// An instruction that adds to its destination cannot write a part of it.
bool rule_whole_dst(Attempt *a) {
    const Modifier *dst_sel = attempt_modifier(a, OPT_DST_SEL);
    return !dst_sel || dst_sel->expr || dst_sel->value == SDWA_DWORD ||
           attempt_refuse(a, BY_RULE, dst_sel->span, "%s adds to its destination, so dst_sel must be DWORD",
                          attempt_name(a));
}

// The 64-bit ALU can only take one lane's value for a whole row.
bool rule_wide_dpp(Attempt *a) {
    const Modifier *control = attempt_modifier(a, OPT_DPP_CTRL);
    if (control->expr || shape_option_value(a->shape, a->words, OPT_DPP_CTRL) - DPP_ROW_SHARE < DPP_ROW_LANES)
        return true;
    return attempt_refuse(a, BY_RULE, control->span, "the only DPP pattern for %s is %s", attempt_name(a),
                          target_has(a->target, FEATURE_DPP8) ? "row_share" : "row_newbcast");
}

// Text cannot break this rule, but a script's numbers and the decoder's bits can.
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
