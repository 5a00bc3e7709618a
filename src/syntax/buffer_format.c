// The format of a typed buffer access, to and from text. lua/isa/buffer_formats.lua has the names.
#include <stdio.h>

#include "syntax/expr.h"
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

bool build_format_name(Unit *unit, Scanner *s, FormatNames *names) {
    const Target *target = &unit->target;
    const char *from = scan_skip(s);
    size_t length = scan_name(s);
    bool is_first = !names->unified && !names->data && !names->number;
    if (is_first && (names->unified = isa_find_term(target, GROUP_UNIFIED_FORMAT, from, length)))
        return true;
    const Term *as_data = isa_find_term(target, GROUP_DATA_FORMAT, from, length);
    const Term *term = as_data ? as_data : isa_find_term(target, GROUP_NUMBER_FORMAT, from, length);
    const Term **half = as_data ? &names->data : &names->number;
    if (!term)
        return unit_error(
            unit, scan_span(s, from), "expected a format that %s has, such as %s", target->processor->name,
            target_has(target, FEATURE_UNIFIED_FORMATS) && is_first ? "BUF_FMT_32_FLOAT"
                                                                    : "BUF_DATA_FORMAT_32 or BUF_NUM_FORMAT_FLOAT");
    if (*half || names->unified)
        return unit_error(unit, scan_span(s, from), "the %s format is given twice", as_data ? "data" : "number");
    *half = term;
    return true;
}

bool build_format(Unit *unit, Span span, const FormatNames *names, int64_t *value) {
    const Target *target = &unit->target;
    uint32_t dfmt = names->data ? names->data->value : DEFAULT_DATA;
    uint32_t nfmt = names->number ? names->number->value : DEFAULT_NUMBER;
    *value = dfmt | nfmt << DATA_BITS;
    // 0 is the invalid format in both numberings.
    if (!target_has(target, FEATURE_UNIFIED_FORMATS) || !*value)
        return true;
    const Term *unified = names->unified ? names->unified : unify(target, dfmt, nfmt);
    if (!unified)
        return unit_error(unit, span, "%s has no format that is %s and %s", target->processor->name,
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
    from = scan_skip(s);
    FormatNames names = {0};
    do {
        if (!build_format_name(unit, s, &names))
            return PARSED_ERROR;
    } while (!names.unified && scan_accept(s, ','));
    return parsed_if(build_format(unit, scan_span(s, from), &names, &spelling->value) && parse_expect(unit, s, ']'));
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

bool build_format_half(Unit *unit, Span span, const Keyword *half, int64_t number, int64_t *value) {
    const char *name = isa_keyword_name(half);
    bool is_data = strcmp(name, "dfmt") == 0;
    int64_t most = is_data ? MAX_DATA : MAX_NUMBER, shift = is_data ? 0 : DATA_BITS;
    if (!build_within(unit, span, name, 0, most, number))
        return false;
    *value = *value ? *value : PAIRED | DEFAULT_DATA | DEFAULT_NUMBER << DATA_BITS;
    *value = (*value & ~(most << shift)) | number << shift;
    return true;
}

static bool parse_format_half(Unit *unit, Scanner *s, const Keyword *half, int64_t *value) {
    const char *from = scan_skip(s);
    int64_t number;
    return expr_parse_known(unit, s, &number) && build_format_half(unit, scan_span(s, from), half, number, value);
}

// What follows `dfmt:` or `nfmt:`, with the other of the two if it comes next. The comma between them is optional.
Parsed parse_split_format(Unit *unit, Scanner *s, Spelling *spelling) {
    const char *from = s->at;
    if (!parse_format_half(unit, s, spelling->keyword, &spelling->value))
        return PARSED_ERROR;
    Scanner after = *s;
    scan_accept(&after, ',');
    const char *word = scan_skip(&after);
    const Keyword *other = isa_keyword(word, scan_name(&after));
    if (other && other->syntax == SYNTAX_SPLIT_FORMAT && other != spelling->keyword && scan_accept(&after, ':')) {
        *s = after;
        if (!parse_format_half(unit, s, other, &spelling->value))
            return PARSED_ERROR;
    }
    return parsed_if(precedes_soffset(spelling->inst) ||
                     unit_error(unit, scan_span(s, from), "%s must precede soffset; after it, write format:[...]",
                                isa_keyword_name(spelling->keyword)));
}
