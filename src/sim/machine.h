// The simulated machine: one workgroup at a time, and the memory that it can reach.
#ifndef TIDEASM_SIM_MACHINE_H
#define TIDEASM_SIM_MACHINE_H

#include "base/arena.h"
#include "isa/semantics.h"

enum { LANES = 64, SCALAR_CODES = 128, NO_LANE = -1 };

// The most that a wave has. A target with AGPRs has one bank of VGPRs, which they follow.
enum { VECTOR_REGISTERS = MSB_BANKS * VGPRS_IN_BANK, FIRST_AGPR = VGPRS_IN_BANK };

static inline unsigned target_vgprs(const Target *target) {
    return target_has(target, FEATURE_VGPR_BANKS) ? VECTOR_REGISTERS : VGPRS_IN_BANK;
}

// What registers, the LDS and scratch start as: a NaN as an f32, an f64 or an f16, and an address that nothing has.
#define POISON UINT32_C(0x7ffbffad)

// Scalar registers go by their codes in a source field. Those of M0 and FLAT_SCRATCH depend on the target.
enum { CODE_VCC = 106, CODE_EXEC = 126 };
// The pair src_flat_scratch_base, which can only be read, is kept after them.
enum { CODE_SCRATCH_BASE = SCALAR_CODES };

// The bits of the hardware register MODE.
enum {
    MODE_ROUNDING = 0xf,
    MODE_DENORMALS_32 = 4, // where two bits start: the first keeps denormal sources, and the second results
    MODE_DENORMALS_16_64 = 6,
    MODE_DX10_CLAMP = 1 << 8,
    MODE_IEEE = 1 << 9,
    MODE_FP16_OVERFLOW = 1 << 23,
    MODE_GPR_INDEX = 1 << 27,
    MODE_VSKIP = 1 << 28,
};

// Region i lies at the addresses whose bits from REGION_BITS up are i + 1, so one that is overrun meets no other.
enum { REGION_BITS = 36 };
// Flat addresses with these high words reach the LDS and the lane's scratch.
#define SHARED_APERTURE UINT64_C(0x0001000000000000)
#define PRIVATE_APERTURE UINT64_C(0x0002000000000000)
// Where scratch is shared, its aperture is the top 6 bits, and an address names its lane. Below that, the waves lie far
// apart, so that a wave which overruns its scratch meets no other.
#define SCRATCH_APERTURE UINT64_C(0x2000000000000000)
enum { SCRATCH_APERTURE_SHIFT = 58, SCRATCH_LANE_SHIFT = 52, SCRATCH_WAVE_SHIFT = 24 };

typedef struct Region {
    uint64_t address, size;
    uint8_t *bytes;
    const char *name;   // as an error gives it: "argument 2 (y)", "the kernel's arguments"
    uint64_t read_only; // how many bytes at its start
} Region;

// One vector register. A value of 64 bits has two in a row.
typedef struct Lanes {
    _Alignas(64) uint32_t at[LANES]; // so that no vector of the host's lies in two cache lines
} Lanes;

// Each instruction counts as one of these.
#define EACH_TALLY(X) X(salu) X(valu) X(matrix) X(smem) X(vmem) X(lds) X(branch) X(wait) X(other)
#define DECLARE_TALLY(name) TALLY_##name,
typedef enum Tally { EACH_TALLY(DECLARE_TALLY) TALLY_COUNT } Tally;

typedef enum Space { SPACE_GLOBAL, SPACE_LDS, SPACE_SCRATCH, SPACE_COUNT } Space;

typedef struct Counts {
    uint64_t instructions[TALLY_COUNT];
    uint64_t read[SPACE_COUNT], written[SPACE_COUNT]; // bytes
} Counts;

// It waits at the workgroup's barrier, or listens at a named one.
typedef enum WaveState { WAVE_RUNNING, WAVE_WAITING, WAVE_LISTENING, WAVE_ENDED } WaveState;

enum { MOST_NAMED_BARRIERS = 16 };

typedef struct NamedBarrier {
    unsigned members, signals;
    struct Handoff *handoff;
} NamedBarrier;

typedef struct Wave {
    Lanes *vgprs; // and any AGPRs
    uint32_t sgprs[SCALAR_CODES + 2];
    bool scc;
    uint8_t banks; // of VGPRs, as s_set_vgpr_msb has them; `mode` does not hold them
    uint32_t mode;
    uint64_t flat_scratch; // unless the target keeps it in SGPRs
    uint64_t pc;           // while an instruction runs, that of the next
    const struct Op *op;   // the one that runs or ran last; NULL at the start, and while one is decoded
    struct Machine *machine;
    unsigned index, lanes;
    WaveState state;
    uint64_t barriers;           // that it has signalled
    bool has_signalled;          // the workgroup's barrier, and has not waited for it since
    unsigned joined;             // the number of its named barrier, or 0
    bool has_heard;              // that has completed since the wave last waited for it
    struct Handoff *heard;       // from those completions
    struct Counters *counters;   // NULL in a run that is unchecked
    struct Recording *recording; // NULL unless it is profiled
} Wave;

enum { MOST_USER_SGPRS = 32, MOST_GROUP_SIZE = 1024 };

// What a dispatch and the kernel's descriptor ask for.
typedef struct Launch {
    uint32_t groups[3], group_size[3];
    uint64_t start; // where waves begin, which is past the entry if arguments are preloaded
    uint32_t mode;
    uint32_t vgprs; // that a wave is given, AGPRs included
    uint32_t user_sgprs[MOST_USER_SGPRS];
    uint32_t user_sgpr_count;
    uint32_t group_ids; // a bit for each axis whose workgroup id it gets
    bool wants_group_info, wants_scratch;
    uint32_t item_ids; // how many of a work-item's three ids it gets
} Launch;

static inline unsigned launch_items(const Launch *launch) {
    return launch->group_size[0] * launch->group_size[1] * launch->group_size[2];
}

// The earlier instruction that has a part in a fault.
typedef struct Cause {
    const struct Op *op; // NULL if there is none
    uint8_t counter;     // for which the faulting instruction must wait, if a wait would fix it
    uint64_t count;
} Cause;

// Its owner fills in all before the counts, frees `arena`, and must survive the unwinding of a callback.
typedef struct Machine {
    Target target; // with the kernel's wave size, and true16 wherever the hardware has it
    Arena arena;
    Region *regions;
    unsigned region_count;
    const Region *code; // the loaded code object, among them
    uint64_t entry;     // the address of the kernel's first instruction
    uint8_t *lds;
    uint32_t lds_size;
    Region *scratch;       // among the regions: each wave's in turn, with the lanes' dwords interleaved
    uint32_t scratch_size; // of a lane, a multiple of 4
    Wave *waves;
    unsigned wave_count;
    unsigned named_barrier_count;                         // that the descriptor asks for
    NamedBarrier named_barriers[MOST_NAMED_BARRIERS + 1]; // by their numbers
    bool is_cluster;                                      // each workgroup is a cluster by itself
    uint32_t group[3];                                    // the workgroup's id
    uint64_t most_steps;                                  // for all the waves of a workgroup together
    bool is_checked;                                      // for races in the LDS and for missing waits

    // Does not return. `wave` is never NULL; the instruction is its `op`, or else the bytes at its `pc`.
    void (*fail)(const Wave *wave, int lane, const char *problem);
    void (*trace)(const Wave *wave); // NULL, or called before each instruction, which is the wave's `op`

    Counts counts;
    Cause cause;
    struct Races *races;         // NULL unless it is checked
    struct Knowledge *knowledge; // likewise
    struct Handoff *handoffs[2]; // of the workgroup's barrier, by the parity of its phase
    struct Profile *profile;     // NULL unless it is profiled
    struct Op **ops;             // for each word of the code, NULL or the instruction that has been decoded there
} Machine;

// Zeroed memory from the arena, aligned for Lanes.
static inline void *machine_allocate_lanes(Machine *machine, size_t size) {
    char *memory = arena_allocate(&machine->arena, size + _Alignof(Lanes));
    return memory + -(uintptr_t)memory % _Alignof(Lanes);
}

// The clocks count the instructions of the run, so that they only go up and every run is the same.
static inline uint64_t machine_clock(const Machine *machine) {
    uint64_t steps = 0;
    for (unsigned i = 0; i < TALLY_COUNT; i++)
        steps += machine->counts.instructions[i];
    return steps;
}

// Gives the machine its waves, its LDS and the bytes of its scratch region. The rest of it must be filled in.
void launch_start(const Launch *launch, Machine *machine);

// Runs the next workgroup of the grid. False if none is left.
bool launch_run_next(const Launch *launch, Machine *machine);

// Runs the waves, which must be set up, until all have ended.
void machine_run_group(Machine *machine);

// Whether this form of an instruction is simulated on the target. Some values of its modifiers may still not be.
bool machine_simulates(const Target *target, const Form *form);

// Gives up the run. `lane` may be NO_LANE.
_Noreturn void wave_fail(const Wave *wave, int lane, const char *format, ...) __attribute__((format(printf, 3, 4)));

static inline bool wave_has(const Wave *wave, Feature feature) {
    return target_has(&wave->machine->target, feature);
}

static inline uint64_t wave_pair(const Wave *wave, unsigned code) {
    return wave->sgprs[code] | (uint64_t)wave->sgprs[code + 1] << 32;
}

// A lane mask, as wide as the wave.
static inline uint64_t wave_mask(const Wave *wave, unsigned code) {
    return wave->lanes == 32 ? wave->sgprs[code] : wave_pair(wave, code);
}

static inline uint64_t wave_exec(const Wave *wave) {
    return wave_mask(wave, CODE_EXEC);
}

// Where the wave's part of the scratch region starts.
static inline uint64_t wave_scratch_offset(const Wave *wave) {
    return (uint64_t)wave->index * wave->lanes * wave->machine->scratch_size;
}

static inline uint32_t wave_m0(const Wave *wave) {
    return wave->sgprs[wave->machine->target.isa->special_codes[SPECIAL_M0]];
}

#endif
