// The formats of buffers: how the components of an element become the values of registers, and back.
#include <stdio.h>
#include <stdlib.h>

#include "sim/memory.h"
#include "sim/number.h"

enum { SELECT_ZERO, SELECT_ONE, SELECT_X = 4 }; // the values of a dst_sel

static const char *name_in(const Target *target, Group group, unsigned code, const char *prefix) {
    const Term *term = isa_term_for(target, group, code);
    return term ? isa_string(term->text) + strlen(prefix) : "RESERVED";
}

// A name such as 2_10_10_10_UNORM gives the widths from the last component to the first.
BufferFormat format_of(const Wave *wave, unsigned code, bool is_store) {
    static const char *const numbers[] = {"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "FLOAT"};
    const Target *target = &wave->machine->target;
    char name[48], *at = name;
    if (target_has(target, FEATURE_UNIFIED_FORMATS))
        snprintf(name, sizeof name, "%s", name_in(target, GROUP_UNIFIED_FORMAT, code, "BUF_FMT_"));
    else
        snprintf(name, sizeof name, "%s_%s", name_in(target, GROUP_DATA_FORMAT, code & 15, "BUF_DATA_FORMAT_"),
                 name_in(target, GROUP_NUMBER_FORMAT, code >> 4, "BUF_NUM_FORMAT_"));
    BufferFormat format = {0};
    for (; *at >= '0' && *at <= '9'; at++, format.count++) {
        memmove(format.widths + 1, format.widths, 3);
        format.widths[0] = (uint8_t)strtoul(at, &at, 10);
    }
    unsigned bits = 0;
    for (unsigned i = 0; i < format.count; bits += format.widths[i++])
        format.starts[i] = (uint8_t)bits;
    format.size = bits / 8;
    while (format.number < NUMBER_COUNT && strcmp(at, numbers[format.number]) != 0)
        format.number++;
    unsigned width = format.widths[0];
    bool is_scaled = format.number == NUMBER_USCALED || format.number == NUMBER_SSCALED;
    if (!format.count || format.number == NUMBER_COUNT || (format.number == NUMBER_FLOAT && width % 16) ||
        (format.number < NUMBER_UINT && width == 32) || (is_scaled && is_store))
        wave_fail(wave, NO_LANE, "%s format %u, %s, is not simulated", is_store ? "a store in" : "a load in", code,
                  name);
    return format;
}

static bool is_integer(const BufferFormat *format) {
    return format->number == NUMBER_UINT || format->number == NUMBER_SINT;
}

static bool is_signed(const BufferFormat *format) {
    return format->number == NUMBER_SNORM || format->number == NUMBER_SSCALED || format->number == NUMBER_SINT;
}

static uint32_t register_bits(const BufferFormat *format, double value) {
    return format->is_d16 ? f16_bits(value) : f32_bits((float)value);
}

static uint32_t read_component(const BufferFormat *format, const uint8_t *bytes, unsigned component) {
    unsigned first = format->starts[component], width = format->widths[component];
    uint32_t bits =
        (uint32_t)(little_read(bytes + first / 8, (first % 8 + width + 7) / 8) >> first % 8 & low_bits(width));
    int64_t integer = is_signed(format) ? sign_extend(bits, width) : bits;
    if (is_integer(format))
        return (uint32_t)((uint64_t)integer & low_bits(format->is_d16 ? 16 : 32));
    if (format->number == NUMBER_FLOAT && width == (format->is_d16 ? 16 : 32))
        return bits;
    if (format->number == NUMBER_FLOAT)
        return format->is_d16 ? f16_bits_toward_zero(f32_value(bits)) : f32_bits(f16_value(bits));
    if (format->number >= NUMBER_USCALED)
        return register_bits(format, (double)integer);
    return register_bits(format, number_max((double)integer / (double)low_bits(width - is_signed(format)), -1));
}

// A value that the component cannot hold becomes the nearest that it can.
static uint64_t component_bits(const BufferFormat *format, unsigned width, uint32_t value) {
    unsigned given = format->is_d16 ? 16 : 32;
    double real = format->is_d16 ? f16_value(value) : f32_value(value);
    if (format->number == NUMBER_FLOAT)
        return width == given ? value : width == 16 ? f16_bits(real) : f32_bits((float)real);
    double most = (double)low_bits(width - is_signed(format)), least = is_signed(format) ? -most : 0;
    if (is_integer(format)) {
        real = is_signed(format) ? (double)sign_extend(value, given) : (double)(value & low_bits(given));
        least -= is_signed(format);
    } else {
        real = isnan(real) ? 0 : nearbyint(real * most);
    }
    return (uint64_t)(int64_t)number_min(number_max(real, least), most);
}

// The component's bits must be 0 so far.
static void write_component(const BufferFormat *format, uint8_t *bytes, unsigned component, uint32_t value) {
    unsigned first = format->starts[component], width = format->widths[component];
    uint64_t bits = (component_bits(format, width, value) & low_bits(width)) << first % 8;
    for (uint8_t *at = bytes + first / 8; bits; bits >>= 8)
        *at++ |= (uint8_t)bits;
}

void format_load(Wave *wave, const Transfer *transfer, const BufferFormat *format, unsigned selects, unsigned lane,
                 const Pieces *pieces) {
    uint8_t bytes[MOST_BYTES] = {0};
    pieces_copy(wave, pieces, DIRECTION_LOAD, bytes);
    for (unsigned i = 0; i < transfer->size / 4U; i++, selects >>= 3) {
        unsigned select = selects & 7;
        uint32_t value = 0;
        if (select > SELECT_ONE && select < SELECT_X)
            wave_fail(wave, NO_LANE, "the resource is not valid: a dst_sel is %u", select);
        if (select >= SELECT_X + format->count && pieces->at[0].bytes)
            wave_fail(wave, NO_LANE, "a dst_sel of a component that the format lacks is not simulated");
        if (select >= SELECT_X && pieces->at[0].bytes)
            value = read_component(format, bytes, select - SELECT_X);
        else if (select == SELECT_ONE)
            value = is_integer(format) ? 1 : register_bits(format, 1);
        transfer_deliver(wave, transfer, lane, i, value);
    }
}

void format_store(Wave *wave, const Transfer *transfer, const BufferFormat *format, unsigned lane,
                  const Pieces *pieces) {
    uint8_t bytes[MOST_BYTES] = {0};
    unsigned halves = transfer->flags & ACCESS_D16 ? 2 : 1;
    for (unsigned i = 0; i < format->count; i++) {
        uint32_t value = wave->vgprs[transfer->data.index + i / halves].at[lane];
        write_component(format, bytes, i, transfer->flags & ACCESS_HIGH || i % halves ? value >> 16 : value);
    }
    pieces_copy(wave, pieces, DIRECTION_STORE, bytes);
}
