// inst_offset, an old name for the offset of flat, global and scratch instructions.
#include "syntax/operand.h"
#include "unit/unit.h"

Parsed parse_flat_offset(Unit *unit, Scanner *s, Spelling *spelling) {
    unsigned format = form_shape(&isa_forms[spelling->inst->mnemonic->first_form])->format;
    if (format == FORMAT_FLAT || format == FORMAT_GLOBAL || format == FORMAT_SCRATCH)
        return PARSED_NOTHING;
    return parsed_if(unit_error(unit, scan_span(s, s->at), "only flat instructions take inst_offset; write offset"));
}

void print_flat_offset(Buffer *out, const Target *target, const Spelling *spelling) {
    print_decimal(out, target, spelling);
}
