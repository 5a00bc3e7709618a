// The table of syntaxes, and the plain ones.
#include "syntax/operand.h"

#include "syntax/expr.h"
#include "unit/unit.h"

// Without a syntax, an immediate is in decimal where an inline constant would be, and else in hexadecimal.
static void print_plain(Buffer *out, const Target *target, const Spelling *spelling) {
    (void)target;
    if (spelling->value <= 64)
        buffer_add_int(out, spelling->value);
    else
        buffer_add_hex(out, (uint64_t)spelling->value);
}

// These syntaxes share a function.
#define parse_hex parse_decimal
#define parse_hex16 parse_decimal
#define parse_truth_table parse_decimal
#define parse_words parse_decimal // parse_unused reads them, as they do not fit in a Spelling
#define print_dmask print_hex
#define print_flat_offset print_decimal
#define print_split_format print_decimal
#define parse_depctr parse_waitcnt
#define print_depctr print_waitcnt
#define parse_delay parse_waitcnt
#define parse_quad_lanes parse_bit_list
#define print_quad_lanes print_bit_list
#define parse_eight_lanes parse_bit_list
#define print_eight_lanes print_bit_list

#define LIST_SYNTAX(id, name) [id] = {parse_##name, print_##name},
static const struct {
    Parsed (*parse)(Unit *, Scanner *, Spelling *);
    void (*print)(Buffer *, const Target *, const Spelling *);
} syntaxes[] = {{parse_decimal, print_plain}, EACH_SYNTAX(LIST_SYNTAX)};

Parsed parse_in_syntax(Unit *unit, Scanner *s, Spelling *spelling) {
    return syntaxes[spelling->syntax].parse(unit, s, spelling);
}

void print_in_syntax(Buffer *out, const Target *target, const Spelling *spelling) {
    syntaxes[spelling->syntax].print(out, target, spelling);
}

bool prints_as_name(const Target *target, const Modifier *modifier) {
    switch (modifier->keyword->syntax) {
    case SYNTAX_TERM: return isa_term_for(target, modifier->keyword->group, (uint32_t)modifier->value);
    case SYNTAX_BUFFER_FORMAT:
        return !target_has(target, FEATURE_UNIFIED_FORMATS) ||
               isa_term_for(target, GROUP_UNIFIED_FORMAT, (uint32_t)modifier->value);
    default: return modifier->keyword->syntax == SYNTAX_DIM || modifier->keyword->syntax == SYNTAX_HINT;
    }
}

Parsed parse_decimal(Unit *unit, Scanner *s, Spelling *spelling) {
    (void)unit, (void)s, (void)spelling;
    return PARSED_NOTHING;
}

void print_decimal(Buffer *out, const Target *target, const Spelling *spelling) {
    (void)target;
    buffer_add_int(out, spelling->value);
}

// inst_offset, an old name for the offset of flat, global and scratch instructions.
Parsed parse_flat_offset(Unit *unit, Scanner *s, Spelling *spelling) {
    bool is_taken = build_takes_number(unit, scan_span(s, s->at), spelling->inst, spelling->keyword);
    return is_taken ? PARSED_NOTHING : PARSED_ERROR;
}

void print_hex(Buffer *out, const Target *target, const Spelling *spelling) {
    (void)target;
    if (spelling->value < 0)
        buffer_add_char(out, '-');
    buffer_add_hex(out, spelling->value < 0 ? 0 - (uint64_t)spelling->value : (uint64_t)spelling->value);
}

// The truth table of bitop3, which llvm-mc prints in decimal up to 10.
void print_truth_table(Buffer *out, const Target *target, const Spelling *spelling) {
    (spelling->value <= 10 ? print_decimal : print_hex)(out, target, spelling);
}

// One of the names in the keyword's group. A name that is neither that nor a symbol is most likely a misspelt one.
Parsed parse_term(Unit *unit, Scanner *s, Spelling *spelling) {
    const char *from = scan_skip(s);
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

Parsed parse_bit_list(Unit *unit, Scanner *s, Spelling *spelling) {
    const Keyword *keyword = spelling->keyword;
    const char *from = s->at;
    unsigned count = 0;
    if (!parse_expect(unit, s, '['))
        return PARSED_ERROR;
    do {
        const char *item = scan_skip(s);
        int64_t element;
        if (!expr_parse_known(unit, s, &element) ||
            !build_list_element(unit, scan_span(s, item), keyword, count++, element, &spelling->value))
            return PARSED_ERROR;
    } while (count < list_shape(keyword->syntax).most && scan_accept(s, ','));
    count += scan_peek(s) == ',';
    return parsed_if(build_list_length(unit, scan_span(s, from), keyword, count) && parse_expect(unit, s, ']'));
}

void print_bit_list(Buffer *out, const Target *target, const Spelling *spelling) {
    (void)target;
    uint8_t elements[8];
    unsigned count = list_elements(spelling->keyword, spelling->option, spelling->value, elements);
    for (unsigned i = 0; i < count; i++) {
        buffer_add_char(out, i ? ',' : '[');
        buffer_add_char(out, (char)('0' + elements[i]));
    }
    buffer_add_char(out, ']');
}
