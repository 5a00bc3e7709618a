// The table of syntaxes, and the plain ones.
#include "syntax/operand.h"

#include "isa/field.h"
#include "unit/unit.h"

// Without a syntax, an immediate is in decimal where an inline constant would be, and else in hexadecimal.
static void print_plain(Buffer *out, const Target *target, const Spelling *spelling) {
    (void)target;
    if (spelling->value <= 64)
        buffer_add_int(out, spelling->value);
    else
        buffer_add_hex(out, (uint64_t)spelling->value);
}

#define LIST_SYNTAX(id, name) [id] = {parse_##name, print_##name},
static const struct {
    Parsed (*parse)(Unit *, Scanner *, Spelling *);
    void (*print)(Buffer *, const Target *, const Spelling *);
} syntaxes[] = {{parse_decimal, print_plain}, EACH_SYNTAX(LIST_SYNTAX)};

Parsed parse_in_syntax(Unit *unit, Scanner *s, Syntax syntax, Spelling *spelling) {
    return syntaxes[syntax].parse(unit, s, spelling);
}

void print_in_syntax(Buffer *out, const Target *target, Syntax syntax, const Spelling *spelling) {
    syntaxes[syntax].print(out, target, spelling);
}

Parsed parse_decimal(Unit *unit, Scanner *s, Spelling *spelling) {
    (void)unit, (void)s, (void)spelling;
    return PARSED_NOTHING;
}

void print_decimal(Buffer *out, const Target *target, const Spelling *spelling) {
    (void)target;
    buffer_add_int(out, spelling->value);
}

Parsed parse_hex(Unit *unit, Scanner *s, Spelling *spelling) {
    return parse_decimal(unit, s, spelling);
}

void print_hex(Buffer *out, const Target *target, const Spelling *spelling) {
    (void)target;
    if (spelling->value < 0)
        buffer_add_char(out, '-');
    buffer_add_hex(out, spelling->value < 0 ? 0 - (uint64_t)spelling->value : (uint64_t)spelling->value);
}

// The truth table of bitop3, which llvm-mc prints in decimal up to 10.
Parsed parse_truth_table(Unit *unit, Scanner *s, Spelling *spelling) {
    return parse_decimal(unit, s, spelling);
}

void print_truth_table(Buffer *out, const Target *target, const Spelling *spelling) {
    (spelling->value <= 10 ? print_decimal : print_hex)(out, target, spelling);
}

// One of the names in the keyword's group. A name that is neither that nor a symbol is most likely a misspelt one.
Parsed parse_term(Unit *unit, Scanner *s, Spelling *spelling) {
    scan_peek(s);
    const char *from = s->at;
    size_t length = scan_name_length(from);
    Group group = spelling->keyword->group;
    const Term *term = isa_find_term(&unit->target, group, from, length);
    const Name *name = length && !term ? name_find(unit, from, length) : NULL;
    if (!length || (name && name->symbol && name->symbol->kind != SYMBOL_UNDEFINED))
        return PARSED_NOTHING;
    s->at += length;
    if (term) {
        spelling->value = term->value;
        return PARSED_OK;
    }
    unit->scratch.size = 0;
    while ((term = isa_next_term(&unit->target, group, term)))
        buffer_add_format(&unit->scratch, "%s%s", unit->scratch.size ? ", " : "", isa_string(term->text));
    return parsed_if(unit_error(unit, scan_span(s, from), "%s is one of %s", isa_keyword_name(spelling->keyword),
                                buffer_text(&unit->scratch)));
}

void print_term(Buffer *out, const Target *target, const Spelling *spelling) {
    const Term *term = isa_term_for(target, spelling->keyword->group, (uint32_t)spelling->value);
    if (term)
        buffer_add_string(out, isa_string(term->text));
    else
        buffer_add_int(out, spelling->value);
}

static Parsed parse_elements(Unit *unit, Scanner *s, Spelling *spelling, Syntax syntax) {
    unsigned width = list_shape(syntax).width, least = list_shape(syntax).least, most = list_shape(syntax).most;
    const char *from = s->at, *name = isa_keyword_name(spelling->keyword);
    unsigned count = 0;
    if (!parse_expect(unit, s, '['))
        return PARSED_ERROR;
    do {
        int64_t element;
        if (!parse_within(unit, s, "element", 0, (int64_t)low_bits(width), &element))
            return PARSED_ERROR;
        spelling->value |= element << width * count++;
    } while (count < most && scan_accept(s, ','));
    if (count < least || scan_peek(s) == ',')
        return parsed_if(
            unit_error(unit, scan_span(s, from), "%s has %s%u elements", name, least < most ? "at most " : "", most));
    return parsed_if(parse_expect(unit, s, ']'));
}

static void print_elements(Buffer *out, const Spelling *spelling, unsigned width, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        buffer_add_char(out, i ? ',' : '[');
        buffer_add_char(out, (char)('0' + ((uint64_t)spelling->value >> width * i & low_bits(width))));
    }
    buffer_add_char(out, ']');
}

Parsed parse_bit_list(Unit *unit, Scanner *s, Spelling *spelling) {
    return parse_elements(unit, s, spelling, SYNTAX_BIT_LIST);
}

void print_bit_list(Buffer *out, const Target *target, const Spelling *spelling) {
    (void)target;
    print_elements(out, spelling, 1, isa_fields[spelling->option->field].width);
}

Parsed parse_quad_lanes(Unit *unit, Scanner *s, Spelling *spelling) {
    return parse_elements(unit, s, spelling, SYNTAX_QUAD_LANES);
}

void print_quad_lanes(Buffer *out, const Target *target, const Spelling *spelling) {
    (void)target;
    print_elements(out, spelling, 2, 4);
}

Parsed parse_eight_lanes(Unit *unit, Scanner *s, Spelling *spelling) {
    return parse_elements(unit, s, spelling, SYNTAX_EIGHT_LANES);
}

void print_eight_lanes(Buffer *out, const Target *target, const Spelling *spelling) {
    (void)target;
    print_elements(out, spelling, 3, 8);
}
