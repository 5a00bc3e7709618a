// FLAT, GLOBAL and SCRATCH: each lane has an address.
#include "sim/memory.h"

typedef struct FlatAccess {
    Transfer transfer;
    Arg vaddr, saddr;
    uint64_t offset;
    Run *access;
} FlatAccess;

static void access_global(Wave *wave, const void *detail) {
    const FlatAccess *flat = detail;
    const Transfer *transfer = &flat->transfer;
    uint8_t *pointers[LANES];
    uint64_t exec = wave_exec(wave), base = arg_read(wave, &flat->saddr) + flat->offset;
    uint64_t stride = transfer->flags & ACCESS_BY_LANE ? 4 : 0;
    const uint32_t *low = lanes_of(wave, &flat->vaddr, 0), *high = lanes_of(wave, &flat->vaddr, 1);
    AddressWindow window = {0};
    EACH_LANE (lane, exec) {
        uint64_t address = base + (low[lane] | (uint64_t)high[lane] << 32) + stride * lane;
        pointers[lane] = memory_through(&window, wave, lane, address, transfer);
    }
    if (transfer->transposes)
        transfer_transpose(wave, transfer, SPACE_GLOBAL, 8, pointers);
    else
        transfer_run(wave, transfer, SPACE_GLOBAL, exec, pointers);
}

static void access_scratch(Wave *wave, const void *detail) {
    const FlatAccess *flat = detail;
    Lanes offsets;
    const uint32_t *own = lanes_of(wave, &flat->vaddr, 0);
    uint32_t base = (uint32_t)(arg_read(wave, &flat->saddr) + flat->offset);
    for (unsigned lane = 0; lane < LANES; lane++)
        offsets.at[lane] = base + own[lane];
    scratch_run(wave, &flat->transfer, wave_exec(wave), &offsets);
}

// The address chooses the memory before the offset is added.
static void access_flat(Wave *wave, const void *detail) {
    const FlatAccess *flat = detail;
    const Transfer *transfer = &flat->transfer;
    const uint32_t *low = lanes_of(wave, &flat->vaddr, 0), *high = lanes_of(wave, &flat->vaddr, 1);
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
            pointers[lane] = lds_through(&shared, wave, lane, (uint32_t)address, transfer);
            in_lds |= UINT64_C(1) << lane;
        } else {
            pointers[lane] = memory_through(&window, wave, lane, address, transfer);
        }
    }
    scratch_run(wave, transfer, in_scratch, &offsets);
    transfer_run(wave, transfer, SPACE_LDS, in_lds, pointers);
    transfer_run(wave, transfer, SPACE_GLOBAL, exec & ~in_scratch & ~in_lds, pointers);
}

// A load may overwrite its own address, so each dword starts from the address as it was.
static void run_block(Wave *wave, const void *detail) {
    const FlatAccess *flat = detail;
    Lanes *address = &wave->vgprs[flat->vaddr.index], before[2], after[2];
    size_t size = flat->vaddr.kind == ARG_VECTOR ? flat->vaddr.count * sizeof(Lanes) : 0;
    memcpy(before, address, size);
    memcpy(after, address, size);
    EACH_LANE (i, wave_m0(wave)) {
        FlatAccess one = *flat;
        one.offset += 4 * i;
        one.transfer.data.index += i;
        one.transfer.result.index += i;
        memcpy(address, before, size);
        one.access(wave, &one);
        size_t overlap = (size_t)one.transfer.result.index - flat->vaddr.index;
        if (flat->transfer.direction == DIRECTION_LOAD && overlap < size / sizeof(Lanes))
            after[overlap] = address[overlap];
    }
    memcpy(address, after, size);
}

static bool has(const Form *form) {
    const MemoryAccess *access = form_access(form);
    return form_class(form) == INST_VMEM && access->space != MEMORY_BUFFER && access->space != MEMORY_IMAGE &&
           transfer_is_simulated(access);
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
    draft->op->run = transfer->flags & ACCESS_BLOCK ? run_block : flat->access;
}

const Family flat_family = {has, prepare, TALLY_vmem};
