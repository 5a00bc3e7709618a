// What the rest of tideasm asks of the instruction set.
#ifndef TIDEASM_ISA_ISA_H
#define TIDEASM_ISA_ISA_H

#include "base/arena.h"
#include "isa/inst.h"
#include "isa/target.h"

typedef struct Mnemonic Mnemonic;
typedef struct Keyword Keyword;

// Why an instruction was refused; or, when `warning` names one, what is suspect about an accepted one.
typedef struct Fault {
    Span span;
    const char *warning;
    // The encoder only writes these two, so a caller that does not read them need not clear them.
    bool may_mislead; // set when an operand is a number or the name is an alias, and never cleared
    bool is_harmless; // set when the form has no pitfall; left alone for a dual instruction
    char text[400];
} Fault;

// Fills in a fault. Returns whether the instruction stands, as it does after a warning.
bool fault_set(Fault *fault, const char *warning, Span span, const char *format, ...)
    __attribute__((format(printf, 4, 5), cold));

// Finds a mnemonic of any target, in either case. NULL if there is none.
const Mnemonic *isa_mnemonic(const char *name, size_t length);
const char *isa_mnemonic_name(const Mnemonic *mnemonic);
// A copy of the mnemonic that is quicker to encode. It holds only for this target, in its present modes.
const Mnemonic *isa_mnemonic_for(const Target *target, const Mnemonic *mnemonic, Arena *arena);
bool isa_target_has(const Target *target, const Mnemonic *mnemonic);
// The target's mnemonic that is nearest to a misspelt one, or NULL if none is near.
const char *isa_suggest_mnemonic(const Target *target, const char *name, size_t length);

// Finds the name of a modifier, such as "offset". NULL if there is none.
const Keyword *isa_keyword(const char *name, size_t length);
const char *isa_keyword_name(const Keyword *keyword);
// The modifier of the mnemonic that is nearest to a misspelt one, or NULL if none is near.
const char *isa_suggest_keyword(const Target *target, const Mnemonic *mnemonic, const char *name, size_t length);

// Finds a special register of any target by name, such as "vcc_lo".
bool isa_special_register(const char *name, size_t length, Register *reg);
// How many registers the target has in a numbered file.
unsigned isa_file_size(const Target *target, RegisterFile file);

// Chooses the form that fits the operands, checks every rule, and sets `form`, `code`, `size` and `symbolic`.
// If `form` is set already it is kept, which is how an instruction is encoded again once its values are known: make
// each such operand an OPERAND_INTEGER with OPERAND_LATE (a branch target counts words from the next instruction),
// and clear each modifier's `expr`. An operand left symbolic has zero bits, for a relocation to fill.
bool isa_encode(const Target *target, Inst *inst, Fault *fault);
// The same, without the cost of saying why not.
bool isa_encode_quietly(const Target *target, Inst *inst);

// Makes the instruction that the bytes start with, as isa_encode leaves it. Its text assembles to the same bytes.
// False if no text does: the opcode is unknown, a rule is broken, a bit of unknown effect is set, or the bytes end too
// soon.
bool isa_decode(const Target *target, const uint8_t *bytes, size_t size, Inst *inst);
// How many bytes to skip where isa_decode fails: the length of the format that they start with, and of its literal. One
// word if they are of no format, and never more than `size`.
size_t isa_length(const Target *target, const uint8_t *bytes, size_t size);

typedef enum HoleKind { HOLE_FIELD, HOLE_LITERAL, HOLE_BRANCH } HoleKind;

// Where a symbolic operand's value goes. Only a literal or a branch can be left to a relocation.
typedef struct Hole {
    HoleKind kind;
    uint8_t offset, size; // in bytes; unset for HOLE_FIELD
    bool is_signed;       // the operand is a signed integer
} Hole;

Hole isa_hole(const Inst *inst, unsigned operand);

#endif
