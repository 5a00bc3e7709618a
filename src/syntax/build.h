// Builds an Inst from typed values. The parser and a script's calls share these, and so their checks and messages.
// Each function reports its own errors to the unit, at `span`.
#ifndef TIDEASM_SYNTAX_BUILD_H
#define TIDEASM_SYNTAX_BUILD_H

#include "base/scan.h"
#include "isa/tables.h"

struct Unit;

// Whether the value lies in the range. `what` names it in the error.
bool build_within(struct Unit *unit, Span span, const char *what, int64_t least, int64_t most, int64_t value);

// The slot of the next operand, if the mnemonic has operands with a syntax of their own; otherwise NULL.
const Slot *build_next_slot(const Target *target, const Inst *inst);
// Whether the next operand is an image address whose registers may be scattered.
bool build_takes_address_list(const Target *target, const Inst *inst);
bool build_operand(struct Unit *unit, Inst *inst, const Operand *operand);

// Each adds the item at `index` of a list of registers: to a range, which it must continue, or to an image address.
bool build_range_item(struct Unit *unit, Span span, unsigned index, Register item, Register *range);
bool build_address_item(struct Unit *unit, Span span, unsigned index, Register item, Inst *inst, Operand *operand);

// Adds a modifier whose value is checked or packed already. NULL after an error.
Modifier *build_modifier(struct Unit *unit, Span span, Inst *inst, const Keyword *keyword, int64_t value);
// Whether the instruction can have a plain number as the value of this modifier.
bool build_takes_number(struct Unit *unit, Span span, const Inst *inst, const Keyword *keyword);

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

bool build_list_length(struct Unit *unit, Span span, const Keyword *keyword, size_t length);
bool build_list_element(struct Unit *unit, Span span, const Keyword *keyword, unsigned index, int64_t element,
                        int64_t *value);
// Sets a word of the modifier `unused`. They must come in order.
bool build_unused_word(struct Unit *unit, Span span, Inst *inst, unsigned index, int64_t word);
// The way back: puts the elements of an option's value in `elements`, and returns their number, which is 0 for no list.
unsigned list_elements(const Keyword *keyword, const Option *option, int64_t value, uint8_t elements[static 8]);

// The names in a typed buffer access's format:[...], which are one unified format, or one or both halves.
typedef struct FormatNames {
    const Term *unified, *data, *number;
} FormatNames;

// Steps over one more name.
bool build_format_name(struct Unit *unit, Scanner *s, FormatNames *names);
bool build_format(struct Unit *unit, Span span, const FormatNames *names, int64_t *value);
// Puts dfmt or nfmt into the one value that they share, which starts as 0.
bool build_format_half(struct Unit *unit, Span span, const Keyword *half, int64_t number, int64_t *value);

// The operand of s_waitcnt, s_waitcnt_depctr or s_delay_alu, which is made of named parts.
typedef struct WaitOperand {
    Group group;
    const Term *part; // the one that was named last
    bool saturates;   // it has _sat after its name, and so takes a count that is too large as the largest
    uint32_t bits[INST_MAX_WORDS], named[INST_MAX_WORDS];
} WaitOperand;

// False for the syntax of any other operand.
bool build_wait_begin(const Target *target, Syntax syntax, WaitOperand *wait);
// Steps over the name of a part.
bool build_wait_name(struct Unit *unit, Scanner *s, WaitOperand *wait);
// Each gives that part its value, from text or as a number.
bool build_wait_text(struct Unit *unit, Scanner *s, WaitOperand *wait);
bool build_wait_count(struct Unit *unit, int64_t count, WaitOperand *wait);

#endif
