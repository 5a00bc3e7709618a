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

static Group delay_values(const Term *part) {
    return strcmp(isa_string(part->text), "instskip") == 0 ? GROUP_INSTSKIP : GROUP_INSTID;
}

bool build_wait_begin(const Target *target, Syntax syntax, WaitOperand *wait) {
    Group group = syntax == SYNTAX_WAITCNT ? GROUP_WAITCNT : syntax == SYNTAX_DEPCTR ? GROUP_DEPCTR : GROUP_DELAY;
    *wait = (WaitOperand){.group = group, .bits = {group == GROUP_DELAY ? 0 : all_bits(target, group)}};
    return group != GROUP_DELAY || syntax == SYNTAX_DELAY;
}

bool build_wait_name(Unit *unit, Scanner *s, WaitOperand *wait) {
    size_t length = wait->group == GROUP_WAITCNT ? scan_name_length(s->at) : 0;
    bool has_suffix = length > 4 && memcmp(s->at + length - 4, "_sat", 4) == 0;
    wait->part = has_suffix ? isa_find_term(&unit->target, GROUP_WAITCNT, s->at, length - 4) : NULL;
    wait->saturates = wait->part;
    if (wait->saturates)
        s->at += length;
    else
        wait->part = term_require(unit, s, wait->group);
    return wait->part;
}

static bool put_part(Unit *unit, Span span, uint64_t value, WaitOperand *wait) {
    const Term *part = wait->part;
    if (field_get(wait->named, part->value)) {
        if (wait->group != GROUP_WAITCNT)
            return unit_error(unit, span, "%s is named twice", isa_string(part->text));
        unit_warning(unit, "repeated-counter", span, "%s is named twice, and only the last counts",
                     isa_string(part->text));
    }
    field_put(wait->named, part->value, 1);
    field_put(wait->bits, part->value, value);
    return true;
}

static bool fit_count(Unit *unit, Span span, const WaitOperand *wait, int64_t *count) {
    int64_t most = field_max(wait->part->value);
    *count = wait->saturates && (*count < 0 || *count > most) ? most : *count;
    return build_within(unit, span, isa_string(wait->part->text), 0, most, *count);
}

bool build_wait_count(Unit *unit, int64_t count, WaitOperand *wait) {
    static const char nothing[] = "";
    if (wait->group == GROUP_DELAY) // whose values are names: the error lists them
        return term_require(unit, &(Scanner){nothing, nothing}, delay_values(wait->part));
    return fit_count(unit, (Span){0}, wait, &count) && put_part(unit, (Span){0}, (uint64_t)count, wait);
}

static bool parse_value(Unit *unit, Scanner *s, const WaitOperand *wait, int64_t *value) {
    const char *from = scan_skip(s);
    if (wait->group != GROUP_DELAY)
        return expr_parse_known(unit, s, value) && fit_count(unit, scan_span(s, from), wait, value);
    const Term *term = term_require(unit, s, delay_values(wait->part));
    *value = term ? term->value : 0;
    return term;
}

bool build_wait_text(Unit *unit, Scanner *s, WaitOperand *wait) {
    int64_t value;
    return parse_value(unit, s, wait, &value) && put_part(unit, (Span){0}, (uint64_t)value, wait);
}

// Steps over what may stand between two parts, and tells whether another must follow.
static bool scan_joint(Scanner *s, Syntax syntax) {
    return syntax == SYNTAX_DELAY ? scan_accept(s, '|') : scan_accept(s, '&') || scan_accept(s, ',') || !scan_done(s);
}

// It reads the operands of s_waitcnt_depctr and s_delay_alu too.
Parsed parse_waitcnt(Unit *unit, Scanner *s, Spelling *spelling) {
    WaitOperand wait;
    Scanner ahead = *s;
    if (!scan_name(&ahead) || scan_peek(&ahead) != '(' || !build_wait_begin(&unit->target, spelling->syntax, &wait))
        return PARSED_NOTHING;
    do {
        const char *from = scan_skip(s);
        int64_t value;
        if (!build_wait_name(unit, s, &wait) || !parse_expect(unit, s, '(') || !parse_value(unit, s, &wait, &value) ||
            !parse_expect(unit, s, ')') || !put_part(unit, scan_span(s, from), (uint64_t)value, &wait))
            return PARSED_ERROR;
    } while (scan_joint(s, spelling->syntax));
    spelling->value = wait.bits[0];
    return parsed_if(scan_done(s) || parse_expect(unit, s, '|'));
}

void print_waitcnt(Buffer *out, const Target *target, const Spelling *spelling) {
    Group group = spelling->syntax == SYNTAX_WAITCNT ? GROUP_WAITCNT : GROUP_DEPCTR;
    uint32_t value = (uint32_t)spelling->value, bits[INST_MAX_WORDS] = {value}, all = all_bits(target, group);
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

void print_delay(Buffer *out, const Target *target, const Spelling *spelling) {
    uint32_t bits[INST_MAX_WORDS] = {(uint32_t)spelling->value};
    bool has_names = bits[0] && !(bits[0] & ~all_bits(target, GROUP_DELAY));
    for (const Term *part = NULL; has_names && (part = isa_next_term(target, GROUP_DELAY, part));)
        has_names = isa_term_for(target, delay_values(part), field_get(bits, part->value));
    if (!has_names) {
        print_in_syntax(out, target, &(Spelling){.syntax = SYNTAX_NONE, .value = spelling->value});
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
