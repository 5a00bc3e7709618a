// FLAT, GLOBAL and SCRATCH: each lane has an address.
#include "sim/memory.h"

typedef struct FlatAccess {
    Transfer transfer;
    Arg vaddr, saddr;
    uint64_t offset;
    // `low` and `high` are the lanes of vaddr.
    void (*access)(Wave *wave, const struct FlatAccess *flat, const uint32_t *low, const uint32_t *high);
} FlatAccess;

static void access_global(Wave *wave, const FlatAccess *flat, const uint32_t *low, const uint32_t *high) {
    const Transfer *transfer = &flat->transfer;
    uint8_t *pointers[LANES];
    uint64_t exec = wave_exec(wave), base = arg_read(wave, &flat->saddr) + flat->offset;
    uint64_t stride = transfer->flags & ACCESS_BY_LANE ? 4 : 0;
    AddressWindow window = {0};
    EACH_LANE (lane, exec) {
        uint64_t address = base + (low[lane] | (uint64_t)high[lane] << 32) + stride * lane;
        pointers[lane] = memory_through(&window, wave, lane, SPACE_GLOBAL, address, transfer);
    }
    if (transfer->transposes)
        transfer_transpose(wave, transfer, SPACE_GLOBAL, 8, pointers);
    else
        transfer_run(wave, transfer, SPACE_GLOBAL, exec, pointers);
}

static void access_scratch(Wave *wave, const FlatAccess *flat, const uint32_t *low, const uint32_t *high) {
    (void)high;
    Lanes offsets;
    uint32_t base = (uint32_t)(arg_read(wave, &flat->saddr) + flat->offset);
    for (unsigned lane = 0; lane < LANES; lane++)
        offsets.at[lane] = base + low[lane];
    scratch_run(wave, &flat->transfer, wave_exec(wave), &offsets);
}

// The address chooses the memory before the offset is added.
static void access_flat(Wave *wave, const FlatAccess *flat, const uint32_t *low, const uint32_t *high) {
    const Transfer *transfer = &flat->transfer;
    uint8_t *pointers[LANES];
    uint64_t exec = wave_exec(wave), in_scratch = 0, in_lds = 0;
    AddressWindow window = {0}, shared = {0};
    Lanes offsets;
    EACH_LANE (lane, exec) {
        uint64_t address = (low[lane] | (uint64_t)high[lane] << 32) + flat->offset;
        if (high[lane] == PRIVATE_APERTURE >> 32) {
            offsets.at[lane] = (uint32_t)address;
            in_scratch |= UINT64_C(1) << lane;
        } else if (high[lane] == SHARED_APERTURE >> 32) {
            pointers[lane] = memory_through(&shared, wave, lane, SPACE_LDS, (uint32_t)address, transfer);
            in_lds |= UINT64_C(1) << lane;
        } else {
            pointers[lane] = memory_through(&window, wave, lane, SPACE_GLOBAL, address, transfer);
        }
    }
    scratch_run(wave, transfer, in_scratch, &offsets);
    transfer_run(wave, transfer, SPACE_LDS, in_lds, pointers);
    transfer_run(wave, transfer, SPACE_GLOBAL, exec & ~in_scratch & ~in_lds, pointers);
}

static void run_one(Wave *wave, const void *detail) {
    const FlatAccess *flat = detail;
    flat->access(wave, flat, lanes_of(wave, &flat->vaddr, 0), lanes_of(wave, &flat->vaddr, 1));
}

// A load may overwrite its own address, so each dword starts from a copy of that.
static void run_block(Wave *wave, const void *detail) {
    const FlatAccess *flat = detail;
    Lanes low, high;
    memcpy(low.at, lanes_of(wave, &flat->vaddr, 0), sizeof low.at);
    memcpy(high.at, lanes_of(wave, &flat->vaddr, 1), sizeof high.at);
    EACH_LANE (i, wave_m0(wave)) {
        FlatAccess one = *flat;
        one.offset += 4 * i;
        one.transfer.data.index += i;
        one.transfer.result.index += i;
        one.access(wave, &one, low.at, high.at);
    }
}

static Run *run_of(const Form *form) {
    const MemoryAccess *access = form_access(form);
    bool is_flat = form_class(form) == INST_VMEM && access->space != MEMORY_BUFFER && access->space != MEMORY_IMAGE;
    return !is_flat || !transfer_is_simulated(access) ? NULL : access->flags & ACCESS_BLOCK ? run_block : run_one;
}

static void prepare(const Draft *draft) {
    FlatAccess *flat = draft_detail(draft, sizeof *flat);
    Transfer *transfer = &flat->transfer;
    *transfer = transfer_of(draft);
    if (transfer->transposes && draft->wave->lanes == 64)
        wave_fail(draft->wave, NO_LANE, "%s is not simulated", isa_string(draft->inst->form->name));
    transfer_take_data(transfer, draft_field(draft, "vdata"));
    transfer->result = draft_field(draft, "vdst");
    flat->vaddr = draft_field(draft, "vaddr");
    flat->saddr = draft_field(draft, "saddr");
    flat->offset = (uint64_t)draft_offset(draft);
    transfer->lds_offset = (uint32_t)flat->offset;
    AddressSpace space = draft->row->access.space;
    flat->access = space == MEMORY_GLOBAL ? access_global : space == MEMORY_FLAT ? access_flat : access_scratch;
}

const Family flat_family = {run_of, prepare, TALLY_vmem};
