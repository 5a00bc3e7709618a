// The formats of buffers: how the components of an element become the values of registers, and back.
#ifndef TIDEASM_SIM_MEMORY_FORMAT_H
#define TIDEASM_SIM_MEMORY_FORMAT_H

#include "sim/machine.h"

typedef enum NumberFormat {
    NUMBER_UNORM,
    NUMBER_SNORM,
    NUMBER_USCALED,
    NUMBER_SSCALED,
    NUMBER_UINT,
    NUMBER_SINT,
    NUMBER_FLOAT,
    NUMBER_COUNT
} NumberFormat;

typedef struct BufferFormat {
    unsigned count, size; // of components, and of bytes in all
    uint8_t widths[4];    // in bits, from x on
    NumberFormat number;
    bool is_d16; // a value has 16 bits, and not 32
} BufferFormat;

// By its number in a typed instruction. Fails, with its name, for one that is not simulated.
BufferFormat format_of(const Wave *wave, unsigned code, bool is_store);

uint32_t format_read(const BufferFormat *format, const uint8_t *bytes, unsigned component);
// The component's bits must be 0 so far.
void format_write(const BufferFormat *format, uint8_t *bytes, unsigned component, uint32_t value);
// 1, as an integer or as a float.
uint32_t format_one(const BufferFormat *format);

#endif
