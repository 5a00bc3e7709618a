// The value of an operand such as attr3.x has the channel in its low bits, and the attribute above them.
#ifndef TIDEASM_ISA_INTERP_H
#define TIDEASM_ISA_INTERP_H

enum { CHANNEL_BITS = 2, LAST_ATTRIBUTE = 32 };

#endif
