// Scratch addresses, and the words for an access that goes wrong.
#include "sim/memory.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct Phrase {
    char text[48];
} Phrase;

static Phrase access_of(Verb verb, unsigned size) {
    static const char *const verbs[] = {[VERB_LOAD] = "a load", [VERB_STORE] = "a store", [VERB_ATOMIC] = "an atomic"};
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s of %u byte%s", verbs[verb], size, size == 1 ? "" : "s");
    return phrase;
}

// The region that an address is in, or has run out of at either end. NULL if it is far from all.
static const Region *nearest_region(const Machine *machine, uint64_t address) {
    uint64_t index = (address >> REGION_BITS) - 1;
    if (index < machine->region_count && address - machine->regions[index].address < machine->regions[index].size)
        return &machine->regions[index];
    index += address >> (REGION_BITS - 1) & 1;
    return index < machine->region_count ? &machine->regions[index] : NULL;
}

void memory_fail(const Wave *wave, int lane, uint64_t address, unsigned size, Verb verb) {
    const Machine *machine = wave->machine;
    const Region *region = nearest_region(machine, address);
    Phrase access = access_of(verb, size);
    if (!region) {
        bool is_poison = (uint32_t)address == POISON || address >> 32 == POISON;
        wave_fail(wave, lane, "%s at 0x%" PRIx64 " is outside every buffer%s", access.text, address,
                  is_poison ? "; the address comes from a register that was never written" : "");
    }
    if (is_misaligned_atomic(address, size, verb))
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

void lds_fail(const Wave *wave, int lane, uint32_t address, unsigned size, Verb verb) {
    Phrase access = access_of(verb, size);
    if ((uint64_t)address + size <= wave->machine->lds_size)
        wave_fail(wave, lane, "%s at 0x%" PRIx32 " in the LDS is not aligned to its size", access.text, address);
    wave_fail(wave, lane, "%s at 0x%" PRIx32 " is outside the LDS, which has %" PRIu32 " bytes", access.text, address,
              wave->machine->lds_size);
}

// Before gfx9 the high half of FLAT_SCRATCH counts 256 bytes from the start of all scratch.
static uint64_t scratch_base(const Wave *wave) {
    const Target *target = &wave->machine->target;
    unsigned code = target->isa->special_codes[SPECIAL_FLAT_SCRATCH];
    if (target->processor->major >= 10 || target_has(target, FEATURE_ARCHITECTED_FLAT_SCRATCH))
        return wave->flat_scratch;
    if (target_has(target, FEATURE_FLAT_SCRATCH_ADDRESS))
        return wave_pair(wave, code);
    return wave->machine->scratch->address + ((uint64_t)wave->sgprs[code + 1] << 8);
}

void scratch_at(const Wave *wave, unsigned lane, uint32_t offset, unsigned size, Verb verb, Pieces *pieces) {
    const Machine *machine = wave->machine;
    if ((uint64_t)offset + size > machine->scratch_size)
        wave_fail(wave, (int)lane,
                  "%s at offset %" PRId32 " is outside the lane's scratch, which has %" PRIu32 " bytes",
                  access_of(verb, size).text, (int32_t)offset, machine->scratch_size);
    if (is_misaligned_atomic(offset, size, verb))
        wave_fail(wave, (int)lane, "%s at offset %" PRIu32 " in scratch is not aligned to its size",
                  access_of(verb, size).text, offset);
    uint64_t base = scratch_base(wave);
    if (base - machine->scratch->address - wave->index * wave_scratch_size(wave) >= wave_scratch_size(wave))
        wave_fail(wave, (int)lane, "FLAT_SCRATCH leads to 0x%" PRIx64 ", and not to the wave's scratch", base);
    pieces->count = 0;
    pieces->space = SPACE_SCRATCH;
    for (uint32_t end = offset + size, step; offset < end; offset += step) {
        step = end - offset < 4 - offset % 4 ? end - offset : 4 - offset % 4;
        uint64_t address = base + 4 * ((uint64_t)(offset / 4) * wave->lanes + lane) + offset % 4;
        pieces->at[pieces->count++] = (struct Piece){memory_at(wave, (int)lane, address, step, verb), step};
    }
}

int64_t draft_offset(const Draft *draft) {
    const Option *option = shape_option(draft->shape, OPT_OFFSET);
    uint32_t bits = draft_option(draft, OPT_OFFSET);
    return option && option->flags & OPTION_SIGNED ? sign_extend(bits, isa_fields[option->field].width) : bits;
}
