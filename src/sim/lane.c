// The instructions that move values between lanes, and between a lane and an SGPR.
#include "sim/vector.h"

typedef struct Move {
    Arg args[4];
    OperationId operation;
    unsigned distance; // in lanes, between the rows or groups that trade values
    bool reads_inactive, zeroes_invalid;
} Move;

// The operand that GPR indexing makes of one, if M0 has this bit for it.
static Arg indexed(const Wave *wave, Arg arg, unsigned bit) {
    if (wave_has(wave, FEATURE_GPR_INDEXING) && wave->mode & MODE_GPR_INDEX && wave_m0(wave) >> 12 & bit)
        vector_move_by(wave, &arg, wave_m0(wave) & 0xff);
    return arg;
}

// v_readfirstlane_b32 names no lane, and reads the first active one, or lane 0 if none is.
static void read_lane(Wave *wave, const void *detail) {
    const Arg *args = ((const Move *)detail)->args;
    uint64_t exec = wave_exec(wave), first = exec ? (unsigned)__builtin_ctzll(exec) : 0;
    uint64_t lane = args[2].count ? arg_read(wave, &args[2]) % wave->lanes : first;
    Arg source = indexed(wave, args[1], INDEXED_SOURCE);
    arg_write(wave, &args[0], lane_read(wave, &source, lane));
}

static void write_lane(Wave *wave, const void *detail) {
    const Arg *args = ((const Move *)detail)->args;
    Arg result = indexed(wave, args[0], INDEXED_RESULT);
    wave->vgprs[result.index].at[arg_read(wave, &args[2]) % wave->lanes] = (uint32_t)arg_read(wave, &args[1]);
}

// Each lane reads within its row of 16, or within the other row of its 32 if the distance is 16. The position in the
// row comes from a VGPR, or from the nibbles of two scalars.
static void permute_rows(Wave *wave, const void *detail) {
    const Move *move = detail;
    const Arg *args = move->args;
    Lanes from = wave->vgprs[args[1].index];
    uint64_t exec = wave_exec(wave), nibbles = (uint32_t)arg_read(wave, &args[2]) | arg_read(wave, &args[3]) << 32;
    EACH_LANE (lane, exec) {
        uint64_t position = args[2].kind == ARG_VECTOR ? lane_read(wave, &args[2], lane) : nibbles >> 4 * (lane % 16);
        uint64_t source = ((lane & ~15U) ^ move->distance) | (position & 15);
        bool is_valid = move->reads_inactive || exec >> source & 1;
        if (is_valid || move->zeroes_invalid)
            wave->vgprs[args[0].index].at[lane] = is_valid ? from.at[source] : 0;
    }
}

// This does nothing in wave32.
static void swap_halves(Wave *wave, const void *detail) {
    const Arg *args = ((const Move *)detail)->args;
    Lanes from = wave->vgprs[args[1].index];
    EACH_LANE (lane, wave->lanes == 64 ? wave_exec(wave) : 0)
        wave->vgprs[args[0].index].at[lane] = from.at[lane ^ 32];
}

// The odd groups of lanes of the first register change places with the even groups of the second. Only for wave32 does
// a manual say what EXEC does.
static void swap_groups(Wave *wave, const void *detail) {
    const Move *move = detail;
    if (wave->lanes == 64 && wave_exec(wave) != UINT64_MAX)
        wave_fail(wave, NO_LANE, "this is simulated only with all lanes on");
    Lanes old[] = {wave->vgprs[move->args[0].index], wave->vgprs[move->args[1].index]};
    EACH_LANE (lane, wave_exec(wave)) {
        bool is_even = !(lane & move->distance);
        wave->vgprs[move->args[is_even].index].at[lane] = old[!is_even].at[lane ^ move->distance];
    }
}

static uint32_t group_width(const Wave *wave, const Arg *arg) {
    uint32_t width = (uint32_t)arg_read(wave, arg);
    if (!width || width & (width - 1) || width > wave->lanes)
        wave_fail(wave, NO_LANE, "a group of %u lanes is undefined; it must be a power of 2 up to %u", width,
                  wave->lanes);
    return width;
}

// A lane reads itself where it would leave its group. An exclusive or may still reach a lower group.
static uint64_t lane_in_group(OperationId operation, uint64_t lane, uint64_t amount, uint64_t width) {
    uint64_t position = lane % width, first = lane - position;
    switch (operation) {
    case OPERATION_PERMLANE_UP_B32: return amount <= position ? lane - amount : lane;
    case OPERATION_PERMLANE_DOWN_B32: return position + amount < width ? lane + amount : lane;
    case OPERATION_PERMLANE_XOR_B32: return (lane ^ amount) < first + width ? lane ^ amount : lane;
    default: return first + amount % width;
    }
}

// This reads lanes that are off too.
static void permute_groups(Wave *wave, const void *detail) {
    const Move *move = detail;
    Lanes from = wave->vgprs[move->args[1].index];
    uint32_t amount = (uint32_t)arg_read(wave, &move->args[2]), width = group_width(wave, &move->args[3]);
    EACH_LANE (lane, wave_exec(wave))
        wave->vgprs[move->args[0].index].at[lane] = from.at[lane_in_group(move->operation, lane, amount, width)];
}

// The address at which ds_bpermute_b32 finds a lane of this one's group.
static void address_in_group(Wave *wave, const void *detail) {
    const Move *move = detail;
    uint32_t width = group_width(wave, &move->args[2]);
    EACH_LANE (lane, wave_exec(wave)) {
        uint64_t source = lane_in_group(move->operation, lane, lane_read(wave, &move->args[1], lane), width);
        wave->vgprs[move->args[0].index].at[lane] = (uint32_t)(4 * source);
    }
}

static Run *run_of(const Form *form) {
    switch (form_row(form)->operation) {
    case OPERATION_READLANE_B32:
    case OPERATION_READFIRSTLANE_B32: return read_lane;
    case OPERATION_WRITELANE_B32: return write_lane;
    case OPERATION_PERMLANE16_B32:
    case OPERATION_PERMLANEX16_B32: return permute_rows;
    case OPERATION_PERMLANE64_B32: return swap_halves;
    case OPERATION_PERMLANE16_SWAP_B32:
    case OPERATION_PERMLANE32_SWAP_B32: return swap_groups;
    case OPERATION_PERMLANE_BCAST_B32:
    case OPERATION_PERMLANE_UP_B32:
    case OPERATION_PERMLANE_DOWN_B32:
    case OPERATION_PERMLANE_XOR_B32: return permute_groups;
    case OPERATION_PERMLANE_IDX_GEN_B32: return address_in_group;
    default: return NULL;
    }
}

static void prepare(const Draft *draft) {
    Move *move = draft_detail(draft, sizeof *move);
    for (unsigned i = 0; i < draft->inst->operand_count; i++)
        move->args[i] = draft_arg(draft, i);
    OperationId operation = move->operation = draft->row->operation;
    move->distance = operation == OPERATION_PERMLANE16_B32 ? 0 : operation == OPERATION_PERMLANE32_SWAP_B32 ? 32 : 16;
    // A permutation has its fi and bound_ctrl in op_sel.
    move->reads_inactive = draft_option(draft, OPT_OP_SEL) & 1;
    move->zeroes_invalid = draft_option(draft, OPT_OP_SEL) & 2;
}

const Family lane_family = {run_of, prepare, TALLY_valu};
