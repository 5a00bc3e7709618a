// Code of an object that no symbol leads to, such as a function whose symbol was stripped.
#ifndef TIDEASM_CHECK_UNREACHED_H
#define TIDEASM_CHECK_UNREACHED_H

#include "check/code.h"

// Reads what code_read has left of the bytes, as far as it is code: instructions in a row, up to one that ends the
// wave, returns or jumps. The rest is taken for padding or data.
void unreached_read(Code *code, const uint8_t *bytes, size_t size);

#endif
