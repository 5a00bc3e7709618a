// The tensor data mover: it copies a tile of up to five dimensions between memory and the LDS, whatever EXEC is.
#include "sim/memory.h"

enum { GROUPS = 4, MOST_GROUP_WORDS = 8, AXES = 5, MOST_ROWS = 16, MOST_MOVED = 1 << 20 };

typedef struct TensorAccess {
    Arg groups[GROUPS]; // of its descriptor
    Direction direction;
} TensorAccess;

typedef struct Descriptor {
    uint32_t groups[GROUPS][MOST_GROUP_WORDS];
} Descriptor;

// Lengths and strides count elements.
typedef struct Tile {
    Direction direction;
    uint64_t address, lds_address;
    unsigned element_size, rank;
    uint64_t lengths[AXES], limits[AXES], strides[AXES]; // a limit is what the tensor has from the tile's start on
    uint64_t pad_interval, pad_size;                     // in bytes
    uint64_t repeats, step, lds_step;
    bool gathers;
    uint32_t rows[MOST_ROWS]; // that it gathers
} Tile;

// ---- The descriptor

static uint64_t field(const Descriptor *descriptor, unsigned group, unsigned start, unsigned width) {
    const uint32_t *words = &descriptor->groups[group][start / 32];
    uint64_t both = words[0] | (start % 32 + width > 32 ? (uint64_t)words[1] << 32 : 0);
    return both >> start % 32 & low_bits(width);
}

// The last two groups list the rows.
static void read_rows(const Wave *wave, const Descriptor *descriptor, Tile *tile) {
    unsigned width = field(descriptor, 0, 30, 1) ? 32 : 16, in_group = 128 / width;
    if (tile->lengths[1] > UINT64_C(2) * in_group)
        wave_fail(wave, NO_LANE, "the descriptor gathers %u rows, and has room for %u", (unsigned)tile->lengths[1],
                  2 * in_group);
    tile->rank = 2;
    for (unsigned i = 0; i < tile->lengths[1]; i++)
        tile->rows[i] = (uint32_t)field(descriptor, 2 + i / in_group, i % in_group * width, width);
}

// A tile that repeats has its steps in place of the fourth axis. Axes at the end whose length is 0 are not there.
static void read_upper_axes(const Wave *wave, const Descriptor *descriptor, Tile *tile) {
    tile->lengths[2] = field(descriptor, 1, 144, 16);
    tile->limits[2] = field(descriptor, 2, 0, 32);
    tile->strides[2] = field(descriptor, 1, 208, 48);
    if (field(descriptor, 1, 19, 1)) {
        tile->lds_step = field(descriptor, 2, 32, 32);
        tile->step = field(descriptor, 2, 64, 48);
        tile->repeats = field(descriptor, 2, 112, 16) + 1;
    } else {
        tile->limits[3] = field(descriptor, 2, 32, 32);
        tile->strides[3] = field(descriptor, 2, 64, 48);
        tile->lengths[3] = field(descriptor, 2, 112, 16);
        tile->strides[4] = field(descriptor, 3, 0, 48);
        tile->limits[4] = field(descriptor, 3, 48, 32);
        tile->lengths[4] = field(descriptor, 3, 80, 16);
    }
    tile->rank = AXES;
    while (tile->rank > 1 && !tile->lengths[tile->rank - 1])
        tile->rank--;
    for (unsigned axis = 1; axis < tile->rank && tile->lengths[0]; axis++) {
        if (!tile->lengths[axis])
            wave_fail(wave, NO_LANE, "the descriptor has a tile_dim%u, but its tile_dim%u is 0", tile->rank - 1, axis);
    }
}

static Tile tile_of(const Wave *wave, const Descriptor *descriptor, Direction direction) {
    if (field(descriptor, 0, 0, 11) != 1 || field(descriptor, 0, 126, 2) != 2)
        wave_fail(wave, NO_LANE, "the descriptor is not valid: its %s",
                  field(descriptor, 0, 0, 11) != 1 ? "low 11 bits, the count among them, are not 1" : "type is not 2");
    if (direction == DIRECTION_LOAD && field(descriptor, 1, 0, 16) > wave->machine->is_cluster)
        wave_fail(wave, NO_LANE, "the descriptor's workgroup_mask names a workgroup that is not in the cluster");
    Tile tile = {
        .direction = direction,
        .address = field(descriptor, 0, 64, 57),
        .lds_address = field(descriptor, 0, 32, 32),
        .element_size = 1U << field(descriptor, 1, 16, 2),
        .lengths = {field(descriptor, 1, 112, 16), field(descriptor, 1, 128, 16)},
        .limits = {field(descriptor, 1, 48, 32), field(descriptor, 1, 80, 32)},
        .strides = {1, field(descriptor, 1, 160, 48)},
        .pad_interval = UINT64_MAX,
        .repeats = 1,
        .gathers = field(descriptor, 0, 31, 1),
    };
    if (direction == DIRECTION_LOAD && field(descriptor, 1, 20, 1)) {
        tile.pad_interval = UINT64_C(8) << field(descriptor, 1, 22, 3);
        tile.pad_size = 4 * (field(descriptor, 1, 25, 7) + 1);
        if (tile.lengths[0] * tile.element_size % 4)
            wave_fail(wave, NO_LANE, "with padding, the rows of a tile must be a multiple of 4 bytes long");
    }
    (tile.gathers ? read_rows : read_upper_axes)(wave, descriptor, &tile);
    return tile;
}

// ---- Copying

// `at` counts the bytes in the LDS without the padding. `bytes` is NULL for zeros.
static void copy_run(Wave *wave, const Tile *tile, uint64_t at, uint8_t *bytes, uint64_t size) {
    Direction in_lds = tile->direction == DIRECTION_LOAD ? DIRECTION_STORE : DIRECTION_LOAD;
    for (uint64_t done = 0, part; done < size; done += part, at += part) {
        uint64_t room = tile->pad_interval - at % tile->pad_interval;
        uint64_t address = tile->lds_address + at + at / tile->pad_interval * tile->pad_size;
        part = room < size - done ? room : size - done;
        uint8_t *lds = memory_at(wave, NO_LANE, SPACE_LDS, address < UINT32_MAX ? address : UINT32_MAX, part, in_lds);
        if (!bytes)
            memset(lds, 0, part);
        else if (in_lds == DIRECTION_STORE)
            memcpy(lds, bytes + done, part);
        else
            memcpy(bytes + done, lds, part);
        memory_count(wave, SPACE_LDS, in_lds, part);
    }
}

// What lies outside the tensor loads as zeros, and is not stored.
static void copy_row(Wave *wave, const Tile *tile, uint64_t repeat, uint64_t row) {
    uint64_t start = repeat * tile->step,
             inside = tile->lengths[0] < tile->limits[0] ? tile->lengths[0] : tile->limits[0];
    uint64_t at = (repeat * tile->lds_step + row * tile->lengths[0]) * tile->element_size;
    for (unsigned axis = 1; axis < tile->rank; row /= tile->lengths[axis++]) {
        uint64_t index = tile->gathers ? tile->rows[row] : row % tile->lengths[axis];
        start += index * tile->strides[axis];
        inside = index < tile->limits[axis] ? inside : 0;
    }
    uint64_t size = inside * tile->element_size, address = tile->address + start * tile->element_size;
    if (size)
        copy_run(wave, tile, at, memory_at(wave, NO_LANE, SPACE_GLOBAL, address, size, tile->direction), size);
    memory_count(wave, SPACE_GLOBAL, tile->direction, size);
    if (tile->direction == DIRECTION_LOAD)
        copy_run(wave, tile, at + size, NULL, tile->lengths[0] * tile->element_size - size);
}

// The manual does not say whether the tensor's limits move with a tile that repeats.
static void check_repeat(const Wave *wave, const Tile *tile, uint64_t repeat) {
    uint64_t left = repeat * tile->step;
    for (unsigned axis = tile->rank; axis-- > 0;) {
        uint64_t shift = tile->strides[axis] ? left / tile->strides[axis] : 0;
        left -= shift * tile->strides[axis];
        if (shift && tile->limits[axis] && shift + tile->lengths[axis] > tile->limits[axis])
            wave_fail(wave, NO_LANE, "an iteration that moves a tile past tensor_dim%u is not simulated", axis);
    }
}

// The manual promises the right range check only for rows that never go back.
static void check_rows(const Wave *wave, const Tile *tile) {
    for (unsigned i = 1; i < tile->lengths[1]; i++) {
        if (tile->rows[i - 1] >= tile->limits[1] && tile->rows[i] < tile->limits[1])
            wave_fail(wave, NO_LANE, "the descriptor gathers row %u after row %u, which is outside the tensor",
                      tile->rows[i], tile->rows[i - 1]);
    }
}

static void copy_tile(Wave *wave, const Tile *tile) {
    uint64_t rows = tile->lengths[0] ? 1 : 0;
    for (unsigned axis = 1; axis < tile->rank; axis++)
        rows *= tile->lengths[axis];
    if (!rows)
        return;
    if (rows > MOST_MOVED / (tile->repeats * tile->lengths[0] * tile->element_size))
        wave_fail(wave, NO_LANE, "the descriptor moves more than %d bytes, which is far more than the LDS has",
                  MOST_MOVED);
    if (tile->gathers)
        check_rows(wave, tile);
    for (uint64_t repeat = 0; repeat < tile->repeats; repeat++) {
        check_repeat(wave, tile, repeat);
        for (uint64_t row = 0; row < rows; row++)
            copy_row(wave, tile, repeat, row);
    }
}

// A descriptor whose count is 0 does nothing at all.
static void move_tile(Wave *wave, const void *detail) {
    const TensorAccess *tensor = detail;
    Descriptor descriptor = {0};
    if (!(wave->sgprs[tensor->groups[0].index] & 3))
        return;
    for (unsigned group = 0; group < GROUPS; group++) {
        for (unsigned i = 0; i < tensor->groups[group].count; i++) {
            descriptor.groups[group][i] = wave->sgprs[tensor->groups[group].index + i];
            if (group < 2 && i < 6 && descriptor.groups[group][i] == POISON)
                wave_fail(wave, NO_LANE, "dword %u of group %u of the descriptor was never written", i, group);
        }
    }
    Tile tile = tile_of(wave, &descriptor, tensor->direction);
    copy_tile(wave, &tile);
    if (field(&descriptor, 1, 18, 1))
        lds_barrier_arrive(wave, NO_LANE, (uint32_t)field(&descriptor, 1, 32, 16) << 3, 1, EVENT_TENSOR);
}

// ---- Decoding

static Run *run_of(const Form *form) {
    return form_row(form)->events >> EVENT_TENSOR & 1 && form_access(form)->direction ? move_tile : NULL;
}

static void prepare(const Draft *draft) {
    TensorAccess *tensor = draft_detail(draft, sizeof *tensor);
    tensor->direction = draft->row->access.direction;
    for (unsigned i = 0; i < draft->inst->operand_count && i < GROUPS; i++)
        tensor->groups[i] = draft_arg(draft, i);
}

const Family tensor_family = {run_of, prepare, TALLY_vmem};
