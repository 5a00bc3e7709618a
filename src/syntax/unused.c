// unused:[0x6000,0x40000]: a mask for each word of the instruction, from the first.
#include "isa/unused.h"

#include "syntax/expr.h"
#include "syntax/operand.h"
#include "unit/unit.h"

bool build_unused_word(Unit *unit, Span span, Inst *inst, unsigned index, int64_t word) {
    if (index == INST_MAX_WORDS)
        return unit_error(unit, span, "unused has at most %d words", INST_MAX_WORDS);
    if (!index)
        memset(inst->unused, 0, sizeof inst->unused);
    inst->unused[index] = (uint32_t)word;
    return build_within(unit, span, "word", 0, UINT32_MAX, word);
}

bool parse_unused(Unit *unit, Scanner *s, Inst *inst) {
    unsigned count = 0;
    if (!parse_expect(unit, s, '['))
        return false;
    do {
        const char *item = scan_skip(s);
        int64_t word;
        if (!expr_parse_known(unit, s, &word) || !build_unused_word(unit, scan_span(s, item), inst, count++, word))
            return false;
    } while (scan_accept(s, ','));
    return parse_expect(unit, s, ']');
}

void print_words(Buffer *out, const Target *target, const Spelling *spelling) {
    (void)target;
    for (unsigned i = 0; i < unused_word_count(spelling->inst); i++) {
        buffer_add_char(out, i ? ',' : '[');
        buffer_add_hex(out, spelling->inst->unused[i]);
    }
    buffer_add_char(out, ']');
}
