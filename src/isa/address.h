// The address of an image instruction: a range of VGPRs, or a list that scatters them (NSA).
#ifndef TIDEASM_ISA_ADDRESS_H
#define TIDEASM_ISA_ADDRESS_H

#include "isa/attempt.h"

// Fits a range or a list to a slot that has `parts`, once the modifiers are in the words.
bool fit_address(Attempt *a, const Slot *slot, const Operand *operand);

// The address that the words hold; a list goes into `inst`. Before gfx10 they do not tell its size, so it is the
// least. False if the form has no room for the address that its options ask for.
bool address_read(const Target *target, const Shape *shape, const Slot *slot, const uint32_t *words, Inst *inst,
                  Operand *operand);

#endif
