#include "syntax/term.h"

#include "base/nearest.h"
#include "unit/unit.h"

enum { MOST_LISTED = 7 };

bool term_accept(const Target *target, Scanner *s, Group group, int64_t *value) {
    const char *from = s->at;
    while (scan_is(*s->at, CHAR_NAME))
        s->at++;
    const Term *term = isa_find_term(target, group, from, (size_t)(s->at - from));
    *value = term ? term->value : 0;
    return term;
}

// Steps over a term of the group. One that only other targets have is an error.
static Parsed read_term(Unit *unit, Scanner *s, Group group, const Term **term) {
    const char *from = scan_skip(s);
    size_t length = scan_name_length(from);
    *term = isa_find_term(&unit->target, group, from, length);
    if (!*term && !isa_find_term(ANY_TARGET, group, from, length))
        return PARSED_NOTHING;
    s->at += length;
    return parsed_if(*term || unit_error(unit, scan_span(s, from), "%s has no %.*s", unit->target.processor->name,
                                         (int)length, from));
}

static const char *nearest_term(const Target *target, Group group, const char *text, size_t length) {
    Nearest nearest = nearest_begin(text, length);
    for (const Term *term = NULL; (term = isa_next_term(target, group, term));)
        nearest_offer(&nearest, isa_string(term->text));
    return nearest.best;
}

static void refuse_word(Unit *unit, Scanner *s, Group group) {
    const char *from = s->at;
    size_t length = scan_name(s);
    Buffer *list = &unit->scratch;
    list->size = 0;
    const Term *term = isa_next_term(&unit->target, group, NULL);
    for (size_t i = 0; term && i < MOST_LISTED; i++) {
        const char *text = isa_string(term->text);
        term = isa_next_term(&unit->target, group, term);
        buffer_add_format(list, "%s%s", !i ? "" : term ? ", " : " or ", text);
    }
    const char *near = term ? nearest_term(&unit->target, group, from, length) : NULL;
    if (near)
        unit_error(unit, scan_span(s, from), "unknown name '%.*s'; did you mean '%s'?", (int)length, from, near);
    else
        unit_error(unit, scan_span(s, from), "expected %s%s", buffer_text(list), term ? " or the like" : "");
}

const Term *term_require(Unit *unit, Scanner *s, Group group) {
    const Term *term;
    if (read_term(unit, s, group, &term) == PARSED_NOTHING)
        refuse_word(unit, s, group);
    return term;
}

// A name that is no symbol is more likely a misspelt term.
static bool is_misspelt(Unit *unit, const Scanner *s, Group group) {
    size_t length = scan_name_length(s->at);
    const Name *name = name_find(unit, s->at, length);
    return length && !(name && name->symbol) && nearest_term(&unit->target, group, s->at, length);
}

bool term_or_number(Unit *unit, Scanner *s, Group group, const char *what, int64_t most, int64_t *value, bool *named) {
    const Term *term;
    Parsed parsed = read_term(unit, s, group, &term);
    *named = term;
    *value = term ? term->value : 0;
    if (parsed != PARSED_NOTHING)
        return parsed == PARSED_OK;
    if (!is_misspelt(unit, s, group))
        return parse_within(unit, s, what, 0, most, value);
    refuse_word(unit, s, group);
    return false;
}
