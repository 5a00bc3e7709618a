// The temporal hints of gfx12, to and from text.
#include "isa/cache.h"
#include "isa/field.h"
#include "syntax/operand.h"
#include "unit/unit.h"

Parsed parse_hint(Unit *unit, Scanner *s, Spelling *spelling) {
    scan_peek(s);
    const char *from = s->at;
    size_t length = scan_name_length(from);
    const Term *hint = isa_find_term(&unit->target, GROUP_HINT, from, length);
    s->at += length;
    if (!hint)
        return parsed_if(unit_error(unit, scan_span(s, from),
                                    "expected a temporal hint, such as TH_LOAD_NT, TH_STORE_WB or TH_ATOMIC_RETURN"));
    spelling->value = hint->value;
    return PARSED_OK;
}

void print_hint(Buffer *out, const Target *target, const Spelling *spelling) {
    uint32_t words[INST_MAX_WORDS];
    inst_words(spelling->inst, words);
    buffer_add_string(out, isa_string(cache_hint(target, form_shape(spelling->inst->form), words)->text));
}
