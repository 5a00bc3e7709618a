// The counters of s_waitcnt, to and from text. A counter that is not named is not waited for: all its bits are set.
#include <inttypes.h>

#include "isa/field.h"
#include "syntax/expr.h"
#include "syntax/operand.h"
#include "unit/unit.h"

static bool is_call(const Scanner *s) {
    Scanner after = {s->at + scan_name_length(s->at), s->start};
    return after.at != s->at && scan_peek(&after) == '(';
}

// With _sat after its name, a counter takes a count that is too large as the largest.
static bool parse_counter(Unit *unit, Scanner *s, uint32_t *bits, uint32_t *named) {
    const char *from = s->at;
    size_t length = scan_name_length(from);
    bool saturates = length > 4 && memcmp(from + length - 4, "_sat", 4) == 0;
    const Term *counter = isa_find_term(&unit->target, GROUP_WAITCNT, from, length - (saturates ? 4 : 0));
    s->at += length;
    if (!counter)
        return unit_error(unit, scan_span(s, from), "expected vmcnt, expcnt or lgkmcnt");
    int64_t count, most = field_max(counter->value);
    if (!parse_expect(unit, s, '(') ||
        !(saturates ? expr_parse_known(unit, s, &count)
                    : parse_within(unit, s, isa_string(counter->text), 0, most, &count)) ||
        !parse_expect(unit, s, ')'))
        return false;
    if (field_get(named, counter->value))
        unit_warning(unit, "repeated-counter", scan_span(s, from), "%s is named twice, and only the last counts",
                     isa_string(counter->text));
    field_put(named, counter->value, 1);
    field_put(bits, counter->value, (uint64_t)(count < 0 || count > most ? most : count));
    return true;
}

Parsed parse_waitcnt(Unit *unit, Scanner *s, Spelling *spelling) {
    if (!is_call(s))
        return PARSED_NOTHING;
    uint32_t bits[INST_MAX_WORDS] = {0}, named[INST_MAX_WORDS] = {0};
    for (const Term *counter = NULL; (counter = isa_next_term(&unit->target, GROUP_WAITCNT, counter));)
        field_put(bits, counter->value, UINT32_MAX);
    for (bool more = true; more; more = scan_accept(s, '&') || scan_accept(s, ',') || !scan_done(s)) {
        scan_peek(s);
        if (!parse_counter(unit, s, bits, named))
            return PARSED_ERROR;
    }
    spelling->value = bits[0];
    return PARSED_OK;
}

void print_waitcnt(Buffer *out, const Target *target, const Spelling *spelling) {
    uint32_t value = (uint32_t)spelling->value;
    uint32_t bits[INST_MAX_WORDS] = {value}, all[INST_MAX_WORDS] = {0};
    for (const Term *counter = NULL; (counter = isa_next_term(target, GROUP_WAITCNT, counter));)
        field_put(all, counter->value, UINT32_MAX);
    if (value & ~all[0]) {
        buffer_add_hex(out, value);
        return;
    }
    const char *gap = "";
    for (const Term *counter = NULL; (counter = isa_next_term(target, GROUP_WAITCNT, counter));) {
        uint32_t count = field_get(bits, counter->value);
        if (count != field_max(counter->value) || value == all[0]) {
            buffer_add_format(out, "%s%s(%" PRIu32 ")", gap, isa_string(counter->text), count);
            gap = " ";
        }
    }
}
