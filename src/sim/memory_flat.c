// FLAT, GLOBAL and SCRATCH: each lane has an address.
#include "sim/memory.h"

typedef struct Flat {
    Transfer transfer;
    Arg vaddr, saddr;
    uint64_t offset;
    void (*access)(Wave *wave, const struct Flat *flat);
} Flat;

static void access_global(Wave *wave, const Flat *flat) {
    const Transfer *transfer = &flat->transfer;
    uint8_t *places[LANES];
    uint64_t exec = wave_exec(wave), base = arg_read(wave, &flat->saddr) + flat->offset;
    uint64_t stride = transfer->traits & TRAIT_BY_LANE ? 4 : 0;
    EACH_LANE (lane, exec) {
        uint64_t address = base + lane_read(wave, &flat->vaddr, lane) + stride * lane;
        places[lane] = memory_at(wave, (int)lane, address, transfer->size, transfer->verb);
    }
    if (transfer->traits & TRAIT_TRANSPOSE)
        transfer_transpose(wave, transfer, SPACE_GLOBAL, 8, places);
    else
        transfer_run(wave, transfer, SPACE_GLOBAL, exec, places);
}

// Returns the lane's bit if its bytes are in one run, at `places[lane]`. Otherwise it has done the transfer.
static uint64_t place_in_scratch(Wave *wave, const Transfer *transfer, uint64_t lane, uint64_t offset,
                                 uint8_t **places) {
    Pieces pieces;
    scratch_at(wave, (unsigned)lane, (uint32_t)offset, transfer->size, transfer->verb, &pieces);
    if (pieces.count == 1) {
        places[lane] = pieces.at[0].bytes;
        return UINT64_C(1) << lane;
    }
    transfer_run_pieces(wave, transfer, (unsigned)lane, &pieces);
    return 0;
}

static void access_scratch(Wave *wave, const Flat *flat) {
    uint8_t *places[LANES];
    uint64_t placed = 0, base = arg_read(wave, &flat->saddr) + flat->offset;
    EACH_LANE (lane, wave_exec(wave))
        placed |= place_in_scratch(wave, &flat->transfer, lane, base + lane_read(wave, &flat->vaddr, lane), places);
    transfer_run(wave, &flat->transfer, SPACE_SCRATCH, placed, places);
}

// The address chooses the memory before the offset is added.
static void access_flat(Wave *wave, const Flat *flat) {
    const Transfer *transfer = &flat->transfer;
    uint8_t *places[LANES];
    uint64_t masks[SPACE_COUNT] = {0};
    EACH_LANE (lane, wave_exec(wave)) {
        uint64_t pointer = lane_read(wave, &flat->vaddr, lane), address = pointer + flat->offset;
        if (pointer >> 32 == PRIVATE_APERTURE >> 32) {
            masks[SPACE_SCRATCH] |= place_in_scratch(wave, transfer, lane, address, places);
        } else if (pointer >> 32 == SHARED_APERTURE >> 32) {
            places[lane] = lds_at(wave, (int)lane, (uint32_t)address, transfer->size, transfer->verb);
            masks[SPACE_LDS] |= UINT64_C(1) << lane;
        } else {
            places[lane] = memory_at(wave, (int)lane, address, transfer->size, transfer->verb);
            masks[SPACE_GLOBAL] |= UINT64_C(1) << lane;
        }
    }
    for (Space space = 0; space < SPACE_COUNT; space++)
        transfer_run(wave, transfer, space, masks[space], places);
}

static void run(Wave *wave, const void *detail) {
    const Flat *flat = detail;
    flat->access(wave, flat);
}

// A load may overwrite its own address, so each dword starts from the address as it was.
static void run_block(Wave *wave, const void *detail) {
    const Flat *flat = detail;
    Lanes *address = &wave->vgprs[flat->vaddr.index], before[2], after[2];
    size_t size = flat->vaddr.kind == ARG_VECTOR ? flat->vaddr.count * sizeof(Lanes) : 0;
    memcpy(before, address, size);
    memcpy(after, address, size);
    EACH_LANE (i, wave_m0(wave)) {
        Flat one = *flat;
        one.offset += 4 * i;
        one.transfer.data.index += i;
        one.transfer.result.index += i;
        memcpy(address, before, size);
        one.access(wave, &one);
        size_t overlap = (size_t)one.transfer.result.index - flat->vaddr.index;
        if (flat->transfer.verb == VERB_LOAD && overlap < size / sizeof(Lanes))
            after[overlap] = address[overlap];
    }
    memcpy(address, after, size);
}

static bool has(const Target *target, const Form *form) {
    Transfer transfer;
    return form_is_of(form, "FLAT GLOBAL SCRATCH") && transfer_named(form_row(form), &transfer) &&
           !(transfer.traits & TRAIT_TRANSPOSE && target->wave_size == 64);
}

static void prepare(const Draft *draft) {
    Flat *flat = draft_detail(draft, sizeof *flat);
    Transfer *transfer = &flat->transfer;
    transfer_named(draft->row, transfer);
    transfer_take_data(transfer, draft_field(draft, "vdata"));
    transfer->result = draft_field(draft, "vdst");
    transfer->traits |= draft_option(draft, OPT_LDS) ? TRAIT_LDS : 0;
    flat->vaddr = draft_field(draft, "vaddr");
    flat->saddr = draft_field(draft, "saddr");
    flat->offset = (uint64_t)draft_offset(draft);
    transfer->lds_offset = (uint32_t)flat->offset;
    const Form *form = draft->inst->form;
    flat->access = form_is_of(form, "GLOBAL") ? access_global : form_is_of(form, "FLAT") ? access_flat : access_scratch;
    draft->op->run = transfer->traits & TRAIT_BLOCK ? run_block : run;
    draft->op->tally = TALLY_vmem;
}

const Family flat_family = {has, prepare};
