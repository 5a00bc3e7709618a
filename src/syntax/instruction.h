// The operand parser: the text after a mnemonic, into an Inst. Each function reports its own errors to the unit.
#ifndef TIDEASM_SYNTAX_INSTRUCTION_H
#define TIDEASM_SYNTAX_INSTRUCTION_H

#include "base/scan.h"
#include "isa/isa.h"

struct Unit;

// Parses operands and modifiers up to the end of the statement, and adds them to `inst`.
bool parse_operands(struct Unit *unit, Scanner *s, Inst *inst);

// Parses the value of a modifier, the text after its colon, and adds the modifier to `inst`.
bool parse_modifier_value(struct Unit *unit, Scanner *s, const Keyword *keyword, Inst *inst);

typedef enum Parsed { PARSED_NOTHING, PARSED_OK, PARSED_ERROR } Parsed;

// Parses a register, a range, a list or a name given to one. With PARSED_NOTHING the cursor has not moved.
Parsed parse_register(struct Unit *unit, Scanner *s, Register *reg);

// Whether an operand of that name would be read as a register, as `s1` and `vcc` are.
bool parse_is_register_name(const char *name, size_t length);

#endif
