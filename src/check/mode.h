// Follows the modes of a wave that change what its instructions mean: the banks of VGPRs, and the scheduling mode.
// Code that nothing leads to starts with both at 0, as a kernel and a function do.
#ifndef TIDEASM_CHECK_MODE_H
#define TIDEASM_CHECK_MODE_H

#include "check/code.h"

// Gives each access to VGPRs its bank, and each node its `mode`. The blocks must have been made.
void modes_follow(Code *code);

#endif
