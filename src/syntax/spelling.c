// The table of syntaxes, and the plain ones.
#include "syntax/operand.h"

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
    Parsed (*parse)(struct Unit *, Scanner *, Spelling *);
    void (*print)(Buffer *, const Target *, const Spelling *);
} syntaxes[] = {{parse_decimal, print_plain}, EACH_SYNTAX(LIST_SYNTAX)};

Parsed parse_in_syntax(struct Unit *unit, Scanner *s, Syntax syntax, Spelling *spelling) {
    return syntaxes[syntax].parse(unit, s, spelling);
}

void print_in_syntax(Buffer *out, const Target *target, Syntax syntax, const Spelling *spelling) {
    syntaxes[syntax].print(out, target, spelling);
}

Parsed parse_decimal(struct Unit *unit, Scanner *s, Spelling *spelling) {
    (void)unit, (void)s, (void)spelling;
    return PARSED_NOTHING;
}

void print_decimal(Buffer *out, const Target *target, const Spelling *spelling) {
    (void)target;
    buffer_add_int(out, spelling->value);
}
