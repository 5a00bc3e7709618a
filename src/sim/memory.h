// What the memory instructions share: where an address leads, and what an instruction does to the bytes there.
#ifndef TIDEASM_SIM_MEMORY_H
#define TIDEASM_SIM_MEMORY_H

#include "base/little.h"
#include "sim/op.h"

// ---- What an instruction does

// An instruction's MemoryAccess, with its registers.
typedef struct Transfer {
    uint8_t direction, atomic, element, size;
    uint16_t flags;
    bool transposes;
    uint16_t step;            // from one of its dwords to the next, in bytes
    uint32_t lds_offset;      // that ACCESS_LDS adds to M0
    Arg result, data, second; // the last is an atomic's other source
} Transfer;

bool transfer_is_simulated(const MemoryAccess *access);

// The caller adds the registers.
Transfer transfer_of(const Draft *draft);

// Takes the sources and the result from one range of registers. The value to compare with follows the new one.
void transfer_take_data(Transfer *transfer, Arg data);

// Does it for each lane of the mask, whose bytes are at `pointers[lane]`.
void transfer_run(Wave *wave, const Transfer *transfer, Space space, uint64_t mask, uint8_t *const *pointers);

// A transposing load. Each `group` lanes load the rows of a matrix with that many columns, and each gets a column.
void transfer_transpose(Wave *wave, const Transfer *transfer, Space space, unsigned group, uint8_t *const *pointers);

// One lane's bytes, where they are not all in one run.
enum { MOST_BYTES = 16 };
typedef struct Pieces {
    unsigned count;
    Space space;
    struct Fragment {
        uint8_t *bytes; // NULL for those that read as 0 and are not written
        unsigned size;
    } at[MOST_BYTES];
} Pieces;

void transfer_run_pieces(Wave *wave, const Transfer *transfer, unsigned lane, const Pieces *pieces);

// Copy between the pieces and a run of bytes, and count them.
void pieces_read(Wave *wave, const Pieces *pieces, uint8_t *bytes);
void pieces_write(Wave *wave, const Pieces *pieces, const uint8_t *bytes);

// Puts a loaded dword, the `index`th of the lane, where the transfer has its result.
void transfer_deliver(Wave *wave, const Transfer *transfer, unsigned lane, unsigned index, uint32_t value);

// Changes the bytes, and returns what they were.
uint64_t atomic_apply(const Wave *wave, const Transfer *transfer, Space space, uint8_t *bytes, uint64_t data,
                      uint64_t second);

// ---- Where an address leads. Each of these fails unless all `size` bytes are there and allow the direction.

// The `count` addresses from `start` on at which an access of one size and direction may begin.
typedef struct AddressWindow {
    uint64_t start, count;
    uint8_t *bytes;
} AddressWindow;

// The window around an address. An atomic's has that address alone, as each must be checked for its alignment.
AddressWindow memory_window(const Wave *wave, int lane, uint64_t address, unsigned size, Direction direction);
AddressWindow lds_window(const Wave *wave, int lane, uint32_t address, unsigned size, Direction direction);

// These two keep in `window`, which starts empty, what one lane has found for the next.
static inline uint8_t *memory_through(AddressWindow *window, const Wave *wave, uint64_t lane, uint64_t address,
                                      const Transfer *transfer) {
    if (address - window->start >= window->count)
        *window = memory_window(wave, (int)lane, address, transfer->size, transfer->direction);
    return window->bytes + (address - window->start);
}

static inline uint8_t *lds_through(AddressWindow *window, const Wave *wave, uint64_t lane, uint32_t address,
                                   const Transfer *transfer) {
    if (address - window->start >= window->count)
        *window = lds_window(wave, (int)lane, address, transfer->size, transfer->direction);
    return window->bytes + (address - window->start);
}

static inline uint8_t *memory_at(const Wave *wave, int lane, uint64_t address, unsigned size, Direction direction) {
    AddressWindow window = memory_window(wave, lane, address, size, direction);
    return window.bytes + (address - window.start);
}

static inline uint8_t *lds_at(const Wave *wave, int lane, uint32_t address, unsigned size, Direction direction) {
    AddressWindow window = lds_window(wave, lane, address, size, direction);
    return window.bytes + (address - window.start);
}

// Does a transfer for each lane of the mask, at an offset in its own scratch.
void scratch_run(Wave *wave, const Transfer *transfer, uint64_t mask, const Lanes *offsets);

static inline Space memory_space(const Machine *machine, uint64_t address) {
    return address - machine->scratch->address < machine->scratch->size ? SPACE_SCRATCH : SPACE_GLOBAL;
}

static inline void memory_count(Wave *wave, Space space, Direction direction, uint64_t bytes) {
    wave->machine->counts.read[space] += direction == DIRECTION_STORE ? 0 : bytes;
    wave->machine->counts.written[space] += direction == DIRECTION_LOAD ? 0 : bytes;
}

// ---- Memory has the least significant byte first.

static inline uint32_t dword_read(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline void dword_write(uint8_t *bytes, uint32_t value) {
    bytes[0] = (uint8_t)value;
    bytes[1] = (uint8_t)(value >> 8);
    bytes[2] = (uint8_t)(value >> 16);
    bytes[3] = (uint8_t)(value >> 24);
}

// A load of less than a dword, extended to one.
static inline uint32_t transfer_extend(const Transfer *transfer, const uint8_t *bytes) {
    unsigned width = transfer->size == 1 ? 8 : 16;
    uint64_t value = little_read(bytes, width / 8);
    return (uint32_t)(transfer->element == ELEMENT_SIGNED ? (uint64_t)sign_extend(value, width) : value);
}

// A lane's value in one or two VGPRs; 0 if there are none.
static inline uint64_t lane_read(const Wave *wave, const Arg *arg, uint64_t lane) {
    if (arg->kind != ARG_VECTOR)
        return 0;
    const Lanes *registers = &wave->vgprs[arg->index];
    return registers[0].at[lane] | (arg->count > 1 ? (uint64_t)registers[1].at[lane] << 32 : 0);
}

// The same for a loop over the lanes: a register of the range, or zeros if it has none such.
static inline const uint32_t *lanes_of(const Wave *wave, const Arg *arg, unsigned index) {
    static const Lanes zeros;
    return arg->kind == ARG_VECTOR && index < arg->count ? wave->vgprs[arg->index + index].at : zeros.at;
}

// The modifier `offset`, with its sign if it has one.
int64_t draft_offset(const Draft *draft);

#endif
