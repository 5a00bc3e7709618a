// What the parts of the operand parser and of the printer share.
#ifndef TIDEASM_SYNTAX_OPERAND_H
#define TIDEASM_SYNTAX_OPERAND_H

#include <string.h>

#include "base/buffer.h"
#include "isa/tables.h"
#include "syntax/instruction.h"

static inline Parsed parsed_if(bool ok) {
    return ok ? PARSED_OK : PARSED_ERROR;
}

// Steps over `name(`, if that is what follows.
static inline bool scan_call(Scanner *s, const char *name) {
    size_t length = strlen(name);
    if (scan_peek(s) != *name || strncmp(s->at, name, length) != 0)
        return false;
    Scanner after = {s->at + length, s->start};
    if (!scan_accept(&after, '('))
        return false;
    *s = after;
    return true;
}

// OPERAND_LOW or OPERAND_HIGH if the text is ".l" or ".h", and else 0.
static inline unsigned parse_half(const char *at) {
    if (at[0] != '.' || (at[1] != 'l' && at[1] != 'h') || scan_is(at[2], CHAR_NAME))
        return 0;
    return at[1] == 'l' ? OPERAND_LOW : OPERAND_HIGH;
}

// A register or a number, with any source modifiers: -|v1|, sext(v2), lit(1.0), v3.h.
bool parse_operand(struct Unit *unit, Scanner *s, Operand *operand);

// Steps over the character, or reports that it is missing.
bool parse_expect(struct Unit *unit, Scanner *s, char c);
// A value that is known now and lies in the range. `what` names it in the error.
bool parse_within(struct Unit *unit, Scanner *s, const char *what, int64_t least, int64_t most, int64_t *value);
// [v4, v9, v[2:3]], from the bracket at the cursor. A list of one item is that item; more go into the Inst's `list`.
Parsed parse_address_list(struct Unit *unit, Scanner *s, Inst *inst, Operand *operand);
void print_address_list(Buffer *out, const Inst *inst);

// The `::` at the cursor, and the mnemonic after it.
bool parse_dual_joint(struct Unit *unit, Scanner *s, Inst *inst);

// A value that is being read or printed: an immediate operand's, or a modifier's.
typedef struct Spelling {
    int64_t value;
    const Inst *inst;       // while it is parsed, only its mnemonic and the parts before this one
    const Keyword *keyword; // NULL for an operand
    const Option *option;   // only while a modifier is printed
} Spelling;

// Each syntax that the ISA description names has a pair of functions. Where the parser finds nothing of its own, the
// value is read as an expression. What the printer writes must read back as the same value.
#define DECLARE_SYNTAX(id, name)                                                                                       \
    Parsed parse_##name(struct Unit *unit, Scanner *s, Spelling *spelling);                                            \
    void print_##name(Buffer *out, const Target *target, const Spelling *spelling);
EACH_SYNTAX(DECLARE_SYNTAX)

// A list, "[a,b,c]", has each element in `width` bits of its value, the first lowest.
typedef struct ListShape {
    uint8_t width, least, most;
} ListShape;

// All zeros for a syntax that is no list.
static inline ListShape list_shape(Syntax syntax) {
    switch (syntax) {
    case SYNTAX_BIT_LIST: return (ListShape){1, 1, 4};
    case SYNTAX_QUAD_LANES: return (ListShape){2, 4, 4};
    case SYNTAX_EIGHT_LANES: return (ListShape){3, 8, 8};
    default: return (ListShape){0, 0, 0};
    }
}

Parsed parse_in_syntax(struct Unit *unit, Scanner *s, Syntax syntax, Spelling *spelling);
void print_in_syntax(Buffer *out, const Target *target, Syntax syntax, const Spelling *spelling);

#endif
