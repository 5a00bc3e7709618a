// Relocations: what is left for a linker to fill in.
#ifndef TIDEASM_UNIT_RELOCATE_H
#define TIDEASM_UNIT_RELOCATE_H

#include "unit/unit.h"

// A value that is no number, and the bytes that it is for.
typedef struct Reference {
    Value value;
    Sum sum;
    Span span;
    uint64_t offset;
    unsigned size;
    bool relative; // to those bytes' own address
} Reference;

// Resolves the value into `sum`, as far as an assembler may: a symbol that other objects see stays itself.
bool reference_resolve(Unit *unit, Reference *to);

// Whether it is an address in the section that no linker can move; if so, `distance` is how far it lies past `offset`.
bool reference_is_local(const Reference *to, const Section *section, uint64_t offset, int64_t *distance);

// Whether it is one of the two names under which a GPU's driver fills in the address of the scratch buffer.
bool relocate_is_for_driver(const Symbol *symbol);

// Warns that the loader cannot fill in the address of a label without a type, in a section with those flags.
void relocate_warn_untyped(Unit *unit, Span span, const char *name, uint64_t flags);

// Leaves the bytes to the linker, or says why a linker could not fill them. A branch has the size 2.
bool relocate(Unit *unit, Section *section, Reference to, bool is_branch);

// A relocation that the source spells out.
typedef struct Spelled {
    Value offset; // a label's address, or a number of bytes into the section
    Value target;
    uint32_t type;
    unsigned size; // of what the linker writes
} Spelled;

void relocate_as_spelled(Unit *unit, Section *section, const Spelled *spelled);

#endif
