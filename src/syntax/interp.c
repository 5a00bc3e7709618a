// The operands of interpolation: an attribute's channel, as in attr3.x, and the parameter p10, p20 or p0.
#include "syntax/term.h"
#include "unit/unit.h"

static const char channels[] = "xyzw";

Parsed parse_attribute(Unit *unit, Scanner *s, Spelling *spelling) {
    const char *from = s->at, *at = from;
    size_t length = scan_name_length(from);
    Span span = scan_span(&(Scanner){from + (length ? length : 1), s->start}, from);
    unsigned number = 0, digits = 0;
    if (strncmp(from, "attr", strlen("attr")) == 0) {
        for (at += strlen("attr"); scan_is(*at, CHAR_DIGIT); at++, digits++)
            number = number > LAST_ATTRIBUTE ? number : 10 * number + (unsigned)(*at - '0');
    }
    const char *channel = digits && at + 2 == from + length && *at == '.' ? strchr(channels, at[1]) : NULL;
    if (!channel)
        return parsed_if(unit_error(unit, span, "expected an attribute and its channel x, y, z or w, such as attr0.x"));
    if (number > LAST_ATTRIBUTE)
        return parsed_if(
            unit_error(unit, span, "%.*s is out of range: the last is attr%d", (int)(at - from), from, LAST_ATTRIBUTE));
    s->at += length;
    spelling->value = number << CHANNEL_BITS | (unsigned)(channel - channels);
    return PARSED_OK;
}

void print_attribute(Buffer *out, const Target *target, const Spelling *spelling) {
    (void)target;
    buffer_add_format(out, "attr%d.%c", (int)(spelling->value >> CHANNEL_BITS), channels[spelling->value & 3]);
}

Parsed parse_parameter(Unit *unit, Scanner *s, Spelling *spelling) {
    const char *from = s->at;
    return parsed_if(term_accept(&unit->target, s, GROUP_PARAMETER, &spelling->value) ||
                     unit_error(unit, scan_span(s, from), "expected the parameter p10, p20 or p0"));
}

void print_parameter(Buffer *out, const Target *target, const Spelling *spelling) {
    buffer_add_string(out, isa_string(isa_term_for(target, GROUP_PARAMETER, (uint32_t)spelling->value)->text));
}
