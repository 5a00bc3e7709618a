// The addresses of buffer and flat instructions.
#include "isa/attempt.h"

unsigned sizing_buffer_address(const Target *target, const Shape *shape, const Slot *slot, const uint32_t *words) {
    (void)target, (void)slot;
    // The three options lie together, and addr64 is the last.
    const Option *idxen = shape_option(shape, OPT_IDXEN), *offen = idxen + 1, *addr64 = idxen + 2;
    if (addr64->id == OPT_ADDR64 && field_get(words, addr64->field))
        return 2;
    return field_get(words, idxen->field) + field_get(words, offen->field);
}

bool rule_addr64(Attempt *a) {
    const Modifier *addr64 = attempt_modifier(a, OPT_ADDR64);
    return !addr64 || !(attempt_modifier(a, OPT_IDXEN) || attempt_modifier(a, OPT_OFFEN)) ||
           attempt_refuse(a, BY_RULE, addr64->span, "with addr64 vaddr is an address, so it takes no idxen or offen");
}

bool rule_no_offset(Attempt *a) {
    const Modifier *offset = attempt_modifier(a, OPT_OFFSET);
    return !offset || !offset->value ||
           attempt_refuse(a, BY_VALUE, offset->span, "%s takes no offset on %s; add it to the address", attempt_name(a),
                          attempt_cpu(a));
}
