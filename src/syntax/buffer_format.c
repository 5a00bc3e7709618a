// The format of a typed buffer access, to and from text. lua/isa/buffer_formats.lua has the names.
#include <stdio.h>

#include "syntax/operand.h"
#include "unit/unit.h"

enum { DATA_BITS = 4, MAX_DATA = 15, MAX_NUMBER = 7, DEFAULT_DATA = 1, DEFAULT_NUMBER = 0, PAIRED = 0x100 };

static bool precedes_soffset(const Inst *inst) {
    return inst->operand_count + 1 == inst->mnemonic->least_operands;
}

static const char *text_of(const Target *target, Group group, uint32_t value) {
    return isa_string(isa_term_for(target, group, value)->text);
}

// The unified format whose name joins those of the two halves, or NULL.
static const Term *unify(const Target *target, uint32_t data, uint32_t number) {
    char name[64];
    int length = snprintf(name, sizeof name, "BUF_FMT_%s_%s",
                          text_of(target, GROUP_DATA_FORMAT, data) + strlen("BUF_DATA_FORMAT_"),
                          text_of(target, GROUP_NUMBER_FORMAT, number) + strlen("BUF_NUM_FORMAT_"));
    return isa_find_term(target, GROUP_UNIFIED_FORMAT, name, (size_t)length);
}

// A data format, a number format, or both in either order.
static bool parse_halves(Unit *unit, Scanner *s, int64_t *value) {
    const Target *target = &unit->target;
    const char *first = s->at;
    const Term *data = NULL, *number = NULL;
    do {
        scan_peek(s);
        const char *from = s->at;
        size_t length = scan_name_length(from);
        s->at += length;
        const Term *as_data = isa_find_term(target, GROUP_DATA_FORMAT, from, length);
        const Term *term = as_data ? as_data : isa_find_term(target, GROUP_NUMBER_FORMAT, from, length);
        const Term **half = as_data ? &data : &number;
        if (!term)
            return unit_error(unit, scan_span(s, from), "expected a format that %s has, such as %s",
                              target->processor->name,
                              target_has(target, FEATURE_UNIFIED_FORMATS) && from == first
                                  ? "BUF_FMT_32_FLOAT"
                                  : "BUF_DATA_FORMAT_32 or BUF_NUM_FORMAT_FLOAT");
        if (*half)
            return unit_error(unit, scan_span(s, from), "the %s format is given twice", as_data ? "data" : "number");
        *half = term;
    } while (scan_accept(s, ','));

    uint32_t dfmt = data ? data->value : DEFAULT_DATA, nfmt = number ? number->value : DEFAULT_NUMBER;
    *value = dfmt | nfmt << DATA_BITS;
    // 0 is the invalid format in both numberings.
    if (!target_has(target, FEATURE_UNIFIED_FORMATS) || !*value)
        return true;
    const Term *unified = unify(target, dfmt, nfmt);
    if (!unified)
        return unit_error(unit, scan_span(s, first), "%s has no format that is %s and %s", target->processor->name,
                          text_of(target, GROUP_DATA_FORMAT, dfmt), text_of(target, GROUP_NUMBER_FORMAT, nfmt));
    *value = unified->value;
    return true;
}

Parsed parse_buffer_format(Unit *unit, Scanner *s, Spelling *spelling) {
    const char *from = s->at;
    bool is_named = scan_accept(s, '[');
    if (precedes_soffset(spelling->inst) && (is_named || !target_has(&unit->target, FEATURE_UNIFIED_FORMATS)))
        return parsed_if(unit_error(unit, scan_span(s, from), "this format must follow soffset"));
    if (!is_named)
        return PARSED_NOTHING;
    scan_peek(s);
    size_t length = scan_name_length(s->at);
    const Term *unified = isa_find_term(&unit->target, GROUP_UNIFIED_FORMAT, s->at, length);
    if (unified) {
        s->at += length;
        spelling->value = unified->value;
    }
    return parsed_if((unified || parse_halves(unit, s, &spelling->value)) && parse_expect(unit, s, ']'));
}

void print_buffer_format(Buffer *out, const Target *target, const Spelling *spelling) {
    uint32_t value = (uint32_t)spelling->value, data = value & MAX_DATA, number = value >> DATA_BITS;
    if (target_has(target, FEATURE_UNIFIED_FORMATS)) {
        const Term *unified = isa_term_for(target, GROUP_UNIFIED_FORMAT, value);
        if (unified)
            buffer_add_format(out, "[%s]", isa_string(unified->text));
        else
            buffer_add_int(out, value);
        return;
    }
    bool has_number = number != DEFAULT_NUMBER, has_data = data != DEFAULT_DATA || !has_number;
    buffer_add_format(out, "[%s%s%s]", has_data ? text_of(target, GROUP_DATA_FORMAT, data) : "",
                      has_data && has_number ? "," : "",
                      has_number ? text_of(target, GROUP_NUMBER_FORMAT, number) : "");
}

// Steps over `, name:`, if that follows. The comma is optional.
static bool scan_half(Scanner *s, const char *name) {
    Scanner after = *s;
    scan_accept(&after, ',');
    scan_peek(&after);
    if (scan_name_length(after.at) != strlen(name) || memcmp(after.at, name, strlen(name)) != 0)
        return false;
    after.at += strlen(name);
    if (!scan_accept(&after, ':'))
        return false;
    *s = after;
    return true;
}

// What follows `dfmt:` or `nfmt:`, with the other of the two if it comes next.
Parsed parse_split_format(Unit *unit, Scanner *s, Spelling *spelling) {
    struct {
        const char *name;
        int64_t most, value;
    } halves[] = {{"dfmt", MAX_DATA, DEFAULT_DATA}, {"nfmt", MAX_NUMBER, DEFAULT_NUMBER}};
    const char *name = isa_keyword_name(spelling->keyword), *from = s->at;
    unsigned at = strcmp(name, halves[0].name) != 0;
    if (!parse_within(unit, s, name, 0, halves[at].most, &halves[at].value))
        return PARSED_ERROR;
    at ^= 1;
    if (scan_half(s, halves[at].name) && !parse_within(unit, s, halves[at].name, 0, halves[at].most, &halves[at].value))
        return PARSED_ERROR;
    spelling->value = PAIRED | halves[0].value | halves[1].value << DATA_BITS;
    return parsed_if(
        precedes_soffset(spelling->inst) ||
        unit_error(unit, scan_span(s, from), "%s must precede soffset; after it, write format:[...]", name));
}

void print_split_format(Buffer *out, const Target *target, const Spelling *spelling) {
    print_decimal(out, target, spelling);
}
