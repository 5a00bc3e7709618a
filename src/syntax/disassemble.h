// Disassembly: bytes into the unit's listing, as source that assembles back to them.
#ifndef TIDEASM_SYNTAX_DISASSEMBLE_H
#define TIDEASM_SYNTAX_DISASSEMBLE_H

#include "unit/unit.h"

// A word that starts no instruction is listed as .long, and what is left after the last word as .byte.
void disassemble_bytes(Unit *unit, const uint8_t *bytes, size_t size);

// The same for llvm-mc's -disassemble, whose input has the bytes as numbers, and which warns of such words. No
// instruction reaches across a bracket, and between brackets such a word fails the unit.
void disassemble_source(Unit *unit, Source *source);

#endif
