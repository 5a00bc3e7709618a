// The temporal hints of gfx12, to and from text.
#include "isa/cache.h"
#include "isa/field.h"
#include "syntax/term.h"
#include "unit/unit.h"

Parsed parse_hint(Unit *unit, Scanner *s, Spelling *spelling) {
    const char *from = scan_skip(s);
    return parsed_if(term_accept(&unit->target, s, GROUP_HINT, &spelling->value) ||
                     unit_error(unit, scan_span(s, from),
                                "expected a temporal hint, such as TH_LOAD_NT, TH_STORE_WB or TH_ATOMIC_RETURN"));
}

void print_hint(Buffer *out, const Target *target, const Spelling *spelling) {
    uint32_t words[INST_MAX_WORDS];
    inst_words(spelling->inst, words);
    buffer_add_string(out, isa_string(cache_hint(target, form_shape(spelling->inst->form), words)->text));
}
