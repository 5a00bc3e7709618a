// The loads that transpose. semantics.transposing in lua/isa says which element goes where.
#include "sim/memory.h"

enum { GLOBAL_SOURCES = 32 };

uint64_t transpose_sources(const Wave *wave, Space space) {
    uint64_t exec = wave_exec(wave), all = low_bits(wave->lanes);
    if (exec && exec != all && !(space == SPACE_LDS && wave_has(wave, FEATURE_TRANSPOSES_ALL_LANES)))
        wave_fail(wave, NO_LANE, "a transposing load needs all lanes to be active");
    return !exec ? 0 : space == SPACE_LDS ? all : low_bits(GLOBAL_SOURCES);
}

// Adds 1 to the number that lies in these bits.
static unsigned next_within(unsigned value, unsigned bits) {
    return (value - bits) & bits;
}

// An element lies in at most two bytes.
static uint64_t element_at(const uint8_t *bytes, unsigned bit, unsigned width) {
    unsigned both = bytes[bit / 8] | (unsigned)bytes[(bit + width - 1) / 8] << 8;
    return both >> bit % 8 & low_bits(width);
}

// Where half the lanes give addresses, the upper half gets the second half of each lower lane's dwords.
void transpose_run(Wave *wave, const Transfer *transfer, Space space, uint64_t sources, uint8_t *const *pointers) {
    unsigned lanes = (unsigned)__builtin_popcountll(sources), width = transfer->transposed;
    unsigned count = 8U * transfer->size / width, gathers = transfer->gathers, first = 0;
    Lanes *result = &wave->vgprs[transfer->result.index];
    memory_count(wave, space, DIRECTION_LOAD, (uint64_t)lanes * transfer->size);
    for (unsigned lane = 0; lane < lanes; lane++) {
        uint64_t bits = 0;
        unsigned column = lane % count, filled = 0, row = 0, to = lane, dword = 0;
        do {
            bits |= element_at(pointers[first | row], column * width, width) << filled;
            filled += width;
            if (filled >= 32) {
                if (dword == transfer->result.count)
                    dword = 0, to += lanes;
                result[dword++].at[to] = (uint32_t)bits;
                bits >>= 32, filled -= 32;
            }
            row = next_within(row, gathers);
        } while (row);
        if (column == count - 1)
            first = next_within(first, (LANES - 1) & ~gathers);
    }
}
