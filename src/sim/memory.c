// Finds the bytes at an address in memory, the LDS or scratch, and reports an access that goes wrong.
#include "sim/memory.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct Phrase {
    char text[48];
} Phrase;

static Phrase access_of(Direction direction, unsigned size) {
    static const char *const nouns[] = {
        [DIRECTION_LOAD] = "a load", [DIRECTION_STORE] = "a store", [DIRECTION_ATOMIC] = "an atomic"};
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s of %u byte%s", nouns[direction], size, size == 1 ? "" : "s");
    return phrase;
}

// The region that an address is in, or has run out of at either end. NULL if it is far from all.
static const Region *nearest_region(const Machine *machine, uint64_t address) {
    const Region *region = memory_region(machine, address);
    if (region && address - region->address < region->size)
        return region;
    return memory_region(machine, address + (UINT64_C(1) << (REGION_BITS - 1)));
}

static bool is_misaligned_atomic(uint64_t address, unsigned size, Direction direction) {
    return direction == DIRECTION_ATOMIC && address & (size - 1);
}

static _Noreturn void memory_fail(const Wave *wave, int lane, uint64_t address, unsigned size, Direction direction) {
    const Machine *machine = wave->machine;
    const Region *region = nearest_region(machine, address);
    Phrase access = access_of(direction, size);
    if (!region) {
        bool is_poison = (uint32_t)address == POISON || address >> 32 == POISON;
        wave_fail(wave, lane, "%s at 0x%" PRIx64 " is outside every buffer%s", access.text, address,
                  is_poison ? "; the address comes from a register that was never written" : "");
    }
    if (is_misaligned_atomic(address, size, direction))
        wave_fail(wave, lane, "%s at 0x%" PRIx64 ", in %s, is not aligned to its size", access.text, address,
                  region->name);
    if (region == machine->scratch)
        wave_fail(wave, lane, "%s at 0x%" PRIx64 " is outside the lane's scratch, which has %" PRIu32 " bytes",
                  access.text, address, machine->scratch_size);
    uint64_t offset = address - region->address;
    bool is_inside = offset <= region->size && size <= region->size - offset;
    wave_fail(wave, lane, "%s at 0x%" PRIx64 " is %s: at offset %" PRId64 " of %s, which has %" PRIu64 " bytes",
              access.text, address, is_inside ? "to read-only memory" : "outside every buffer", (int64_t)offset,
              region->name, region->size);
}

static AddressWindow lds_window(const Wave *wave, int lane, uint32_t address, unsigned size, Direction direction) {
    const Machine *machine = wave->machine;
    if ((uint64_t)address + size > machine->lds_size)
        wave_fail(wave, lane, "%s at 0x%" PRIx32 " is outside the LDS, which has %" PRIu32 " bytes",
                  access_of(direction, size).text, address, machine->lds_size);
    if (is_misaligned_atomic(address, size, direction))
        wave_fail(wave, lane, "%s at 0x%" PRIx32 " in the LDS is not aligned to its size",
                  access_of(direction, size).text, address);
    if (direction == DIRECTION_ATOMIC)
        return (AddressWindow){address, 1, machine->lds + address};
    return (AddressWindow){0, machine->lds_size - size + 1, machine->lds};
}

AddressWindow memory_window(const Wave *wave, int lane, Space space, uint64_t address, unsigned size,
                            Direction direction) {
    if (space == SPACE_LDS)
        return lds_window(wave, lane, (uint32_t)address, size, direction);
    const Machine *machine = wave->machine;
    const Region *region = memory_region(machine, address);
    if (!region)
        memory_fail(wave, lane, address, size, direction);
    uint64_t offset = address - region->address, first = direction == DIRECTION_LOAD ? 0 : region->read_only,
             end = region->size;
    if (region == machine->scratch) {
        first = wave_scratch_offset(wave);
        end = first + (uint64_t)machine->scratch_size * wave->lanes;
    }
    if (offset < first || offset > end || size > end - offset || is_misaligned_atomic(address, size, direction))
        memory_fail(wave, lane, address, size, direction);
    if (direction == DIRECTION_ATOMIC)
        return (AddressWindow){address, 1, region->bytes + offset};
    return (AddressWindow){region->address + first, end - first - size + 1, region->bytes + first};
}

// Before gfx9 the high half of FLAT_SCRATCH counts 256 bytes from the start of all scratch.
static uint64_t scratch_base(const Wave *wave) {
    unsigned code = wave->machine->target.isa->special_codes[SPECIAL_FLAT_SCRATCH];
    if (wave_has(wave, FEATURE_FLAT_SCRATCH_HWREG) || wave_has(wave, FEATURE_ARCHITECTED_FLAT_SCRATCH))
        return wave->flat_scratch;
    if (wave_has(wave, FEATURE_FLAT_SCRATCH_ADDRESS))
        return wave_pair(wave, code);
    return wave->machine->scratch->address + ((uint64_t)wave->sgprs[code + 1] << 8);
}

static void check_scratch(const Wave *wave, int lane, uint32_t offset, unsigned size, Direction direction) {
    if ((uint64_t)offset + size > wave->machine->scratch_size)
        wave_fail(wave, lane, "%s at offset %" PRId32 " is outside the lane's scratch, which has %" PRIu32 " bytes",
                  access_of(direction, size).text, (int32_t)offset, wave->machine->scratch_size);
    if (is_misaligned_atomic(offset, size, direction))
        wave_fail(wave, lane, "%s at offset %" PRIu32 " in scratch is not aligned to its size",
                  access_of(direction, size).text, offset);
}

// A row has a dword of each lane.
static uint8_t *scratch_byte(uint8_t *rows, size_t row_size, uint64_t lane, uint32_t offset) {
    return rows + offset / 4 * row_size + 4 * lane + offset % 4;
}

void scratch_run(Wave *wave, const Transfer *transfer, uint64_t mask, const Lanes *offsets, const Lanes *owners) {
    if (!mask)
        return;
    const Region *scratch = wave->machine->scratch;
    uint64_t first = wave_scratch_offset(wave), whole = mask;
    if (scratch->size && scratch_base(wave) != scratch->address + first)
        wave_fail(wave, NO_LANE, "FLAT_SCRATCH leads to 0x%" PRIx64 ", and not to the wave's scratch at 0x%" PRIx64,
                  scratch_base(wave), scratch->address + first);
    Transfer by_rows = *transfer;
    by_rows.step = (uint16_t)(4 * wave->lanes);
    unsigned size = by_rows.size;
    uint8_t *pointers[LANES];
    EACH_LANE (lane, mask) {
        uint32_t offset = offsets->at[lane];
        check_scratch(wave, (int)lane, offset, size, by_rows.direction);
        uint64_t column = owners ? owners->at[lane] % wave->lanes : lane;
        uint8_t *rows = scratch->bytes + (owners ? (owners->at[lane] - column) * wave->machine->scratch_size : first);
        pointers[lane] = scratch_byte(rows, by_rows.step, column, offset);
        if (offset % 4 + size <= 4 || (offset % 4 == 0 && by_rows.direction != DIRECTION_ATOMIC))
            continue;
        Pieces pieces = {size, SPACE_SCRATCH, {{0}}};
        for (unsigned i = 0; i < size; i++)
            pieces.at[i] = (struct Fragment){scratch_byte(rows, by_rows.step, column, offset + i), 1};
        transfer_run_pieces(wave, transfer, (unsigned)lane, &pieces);
        whole &= ~(UINT64_C(1) << lane);
    }
    transfer_run(wave, &by_rows, SPACE_SCRATCH, whole, pointers);
}

int64_t draft_offset(const Draft *draft) {
    const Option *option = shape_option(draft->shape, OPT_OFFSET);
    uint32_t bits = draft_option(draft, OPT_OFFSET);
    return option && option->flags & OPTION_SIGNED ? sign_extend(bits, isa_fields[option->field].width) : bits;
}
