// The operands of the waits, to and from text: the counters of s_waitcnt and s_waitcnt_depctr, and s_delay_alu's parts.
#include <inttypes.h>

#include "isa/field.h"
#include "syntax/expr.h"
#include "syntax/term.h"
#include "unit/unit.h"

// A counter that is not named is not waited for: all its bits are set.
static uint32_t all_bits(const Target *target, Group group) {
    uint32_t bits[INST_MAX_WORDS] = {0};
    for (const Term *counter = NULL; (counter = isa_next_term(target, group, counter));)
        field_put(bits, counter->value, UINT32_MAX);
    return bits[0];
}

static bool refuse_repeat(Unit *unit, Span span, const Term *term) {
    return unit_error(unit, span, "%s is named twice", isa_string(term->text));
}

// With _sat after its name, a counter of s_waitcnt takes a count that is too large as the largest.
static const Term *parse_saturating(const Target *target, Scanner *s) {
    size_t length = scan_name_length(s->at);
    if (length <= 4 || memcmp(s->at + length - 4, "_sat", 4) != 0)
        return NULL;
    const Term *counter = isa_find_term(target, GROUP_WAITCNT, s->at, length - 4);
    s->at += counter ? length : 0;
    return counter;
}

static bool parse_counter(Unit *unit, Scanner *s, Group group, uint32_t *bits, uint32_t *named) {
    const char *from = s->at;
    const Term *saturating = group == GROUP_WAITCNT ? parse_saturating(&unit->target, s) : NULL;
    const Term *counter = saturating ? saturating : term_require(unit, s, group);
    if (!counter)
        return false;
    int64_t count, most = field_max(counter->value);
    if (!parse_expect(unit, s, '(') ||
        !(saturating ? expr_parse_known(unit, s, &count)
                     : parse_within(unit, s, isa_string(counter->text), 0, most, &count)) ||
        !parse_expect(unit, s, ')'))
        return false;
    if (field_get(named, counter->value)) {
        if (group != GROUP_WAITCNT)
            return refuse_repeat(unit, scan_span(s, from), counter);
        unit_warning(unit, "repeated-counter", scan_span(s, from), "%s is named twice, and only the last counts",
                     isa_string(counter->text));
    }
    field_put(named, counter->value, 1);
    field_put(bits, counter->value, (uint64_t)(count < 0 || count > most ? most : count));
    return true;
}

static Parsed parse_counters(Unit *unit, Scanner *s, Group group, Spelling *spelling) {
    if (!term_is_call(s))
        return PARSED_NOTHING;
    uint32_t bits[INST_MAX_WORDS] = {all_bits(&unit->target, group)}, named[INST_MAX_WORDS] = {0};
    for (bool more = true; more; more = scan_accept(s, '&') || scan_accept(s, ',') || !scan_done(s)) {
        scan_peek(s);
        if (!parse_counter(unit, s, group, bits, named))
            return PARSED_ERROR;
    }
    spelling->value = bits[0];
    return PARSED_OK;
}

static void print_counters(Buffer *out, const Target *target, Group group, uint32_t value) {
    uint32_t bits[INST_MAX_WORDS] = {value}, all = all_bits(target, group);
    if (value & ~all) {
        buffer_add_hex(out, value);
        return;
    }
    const char *gap = "";
    for (const Term *counter = NULL; (counter = isa_next_term(target, group, counter));) {
        uint32_t count = field_get(bits, counter->value);
        if (count != field_max(counter->value) || value == all) {
            buffer_add_format(out, "%s%s(%" PRIu32 ")", gap, isa_string(counter->text), count);
            gap = " ";
        }
    }
}

Parsed parse_waitcnt(Unit *unit, Scanner *s, Spelling *spelling) {
    return parse_counters(unit, s, GROUP_WAITCNT, spelling);
}

void print_waitcnt(Buffer *out, const Target *target, const Spelling *spelling) {
    print_counters(out, target, GROUP_WAITCNT, (uint32_t)spelling->value);
}

Parsed parse_depctr(Unit *unit, Scanner *s, Spelling *spelling) {
    return parse_counters(unit, s, GROUP_DEPCTR, spelling);
}

void print_depctr(Buffer *out, const Target *target, const Spelling *spelling) {
    print_counters(out, target, GROUP_DEPCTR, (uint32_t)spelling->value);
}

static Group delay_values(const Term *part) {
    return strcmp(isa_string(part->text), "instskip") == 0 ? GROUP_INSTSKIP : GROUP_INSTID;
}

Parsed parse_delay(Unit *unit, Scanner *s, Spelling *spelling) {
    if (!term_is_call(s))
        return PARSED_NOTHING;
    uint32_t bits[INST_MAX_WORDS] = {0}, named[INST_MAX_WORDS] = {0};
    do {
        scan_peek(s);
        const char *from = s->at;
        const Term *part = term_require(unit, s, GROUP_DELAY);
        const Term *value = part && parse_expect(unit, s, '(') ? term_require(unit, s, delay_values(part)) : NULL;
        if (!value || !parse_expect(unit, s, ')'))
            return PARSED_ERROR;
        if (field_get(named, part->value))
            return parsed_if(refuse_repeat(unit, scan_span(s, from), part));
        field_put(named, part->value, 1);
        field_put(bits, part->value, value->value);
    } while (scan_accept(s, '|'));
    spelling->value = bits[0];
    return parsed_if(scan_done(s) || parse_expect(unit, s, '|'));
}

void print_delay(Buffer *out, const Target *target, const Spelling *spelling) {
    uint32_t bits[INST_MAX_WORDS] = {(uint32_t)spelling->value};
    bool has_names = bits[0] && !(bits[0] & ~all_bits(target, GROUP_DELAY));
    for (const Term *part = NULL; has_names && (part = isa_next_term(target, GROUP_DELAY, part));)
        has_names = isa_term_for(target, delay_values(part), field_get(bits, part->value));
    if (!has_names) {
        print_in_syntax(out, target, SYNTAX_NONE, spelling);
        return;
    }
    const char *gap = "";
    for (const Term *part = NULL; (part = isa_next_term(target, GROUP_DELAY, part));) {
        const Term *value = isa_term_for(target, delay_values(part), field_get(bits, part->value));
        if (value->value) {
            buffer_add_format(out, "%s%s(%s)", gap, isa_string(part->text), isa_string(value->text));
            gap = " | ";
        }
    }
}
