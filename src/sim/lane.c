// The instructions that move values between lanes, and between a lane and an SGPR.
#include "sim/vector.h"

typedef struct Move {
    Arg args[4];
    bool reads_inactive, zeroes_invalid;
} Move;

static uint32_t lane_value(const Wave *wave, const Arg *arg, unsigned lane) {
    return arg->kind == ARG_VECTOR ? wave->vgprs[arg->index].at[lane] : (uint32_t)arg_read(wave, arg);
}

// The operand that GPR indexing makes of one, if M0 has this bit for it.
static Arg indexed(const Wave *wave, Arg arg, unsigned bit) {
    if (wave_has(wave, FEATURE_GPR_INDEXING) && wave->mode & MODE_GPR_INDEX && wave_m0(wave) >> 12 & bit)
        vector_move_by(wave, &arg, wave_m0(wave) & 0xff);
    return arg;
}

static void read_lane(Wave *wave, const void *detail) {
    const Arg *args = ((const Move *)detail)->args;
    Arg source = indexed(wave, args[1], INDEXED_SOURCE);
    arg_write(wave, &args[0], lane_value(wave, &source, arg_read(wave, &args[2]) % wave->lanes));
}

static void read_first_lane(Wave *wave, const void *detail) {
    const Arg *args = ((const Move *)detail)->args;
    uint64_t exec = wave_exec(wave);
    Arg source = indexed(wave, args[1], INDEXED_SOURCE);
    arg_write(wave, &args[0], lane_value(wave, &source, exec ? (unsigned)__builtin_ctzll(exec) : 0));
}

static void write_lane(Wave *wave, const void *detail) {
    const Arg *args = ((const Move *)detail)->args;
    Arg result = indexed(wave, args[0], INDEXED_RESULT);
    wave->vgprs[result.index].at[arg_read(wave, &args[2]) % wave->lanes] = (uint32_t)arg_read(wave, &args[1]);
}

// Each lane reads within its row of 16, or within the other row of its 32 if `across` is 16. The place in the row comes
// from a VGPR, or from the nibbles of two scalars.
static void permute_rows(Wave *wave, const Move *move, unsigned across) {
    const Arg *args = move->args;
    Lanes from = wave->vgprs[args[1].index];
    uint64_t exec = wave_exec(wave), nibbles = (uint32_t)arg_read(wave, &args[2]) | arg_read(wave, &args[3]) << 32;
    EACH_LANE (lane, exec) {
        uint64_t place = args[2].kind == ARG_VECTOR ? lane_value(wave, &args[2], lane) : nibbles >> 4 * (lane % 16);
        uint64_t source = ((lane & ~15U) ^ across) | (place & 15);
        bool is_valid = move->reads_inactive || exec >> source & 1;
        if (is_valid || move->zeroes_invalid)
            wave->vgprs[args[0].index].at[lane] = is_valid ? from.at[source] : 0;
    }
}

static void permute_within(Wave *wave, const void *detail) {
    permute_rows(wave, detail, 0);
}

static void permute_across(Wave *wave, const void *detail) {
    permute_rows(wave, detail, 16);
}

// It does nothing in wave32.
static void swap_halves(Wave *wave, const void *detail) {
    const Arg *args = ((const Move *)detail)->args;
    Lanes from = wave->vgprs[args[1].index];
    EACH_LANE (lane, wave->lanes == 64 ? wave_exec(wave) : 0)
        wave->vgprs[args[0].index].at[lane] = from.at[lane ^ 32];
}

// The odd groups of lanes of the first register change places with the even groups of the second.
static void swap_groups(Wave *wave, const Move *move, unsigned group) {
    if (wave_exec(wave) != UINT64_MAX)
        wave_fail(wave, NO_LANE, "this is simulated only with all lanes on");
    Lanes *first = &wave->vgprs[move->args[0].index], *second = &wave->vgprs[move->args[1].index];
    for (unsigned lane = 0; lane < LANES; lane++) {
        uint32_t value = second->at[lane];
        if (!(lane & group)) {
            second->at[lane] = first->at[lane + group];
            first->at[lane + group] = value;
        }
    }
}

static void swap_16(Wave *wave, const void *detail) {
    swap_groups(wave, detail, 16);
}

static void swap_32(Wave *wave, const void *detail) {
    swap_groups(wave, detail, 32);
}

static const Entry entries[] = {
    {"v_readlane_b32", read_lane, TALLY_valu},
    {"v_readfirstlane_b32", read_first_lane, TALLY_valu},
    {"v_writelane_b32", write_lane, TALLY_valu},
    {"v_permlane16_b32 v_permlane16_var_b32", permute_within, TALLY_valu},
    {"v_permlanex16_b32 v_permlanex16_var_b32", permute_across, TALLY_valu},
    {"v_permlane64_b32", swap_halves, TALLY_valu},
    {"v_permlane16_swap_b32", swap_16, TALLY_valu},
    {"v_permlane32_swap_b32", swap_32, TALLY_valu},
    {0},
};

static bool has(const Target *target, const Form *form) {
    (void)target;
    return entry_of(entries, form_row(form));
}

static void prepare(const Draft *draft) {
    Move *move = draft_detail(draft, sizeof *move);
    for (unsigned i = 0; i < draft->inst->operand_count; i++)
        move->args[i] = draft_arg(draft, i);
    // A permutation has its fi and bound_ctrl in op_sel.
    move->reads_inactive = draft_option(draft, OPT_OP_SEL) & 1;
    move->zeroes_invalid = draft_option(draft, OPT_OP_SEL) & 2;
    const Entry *entry = entry_of(entries, draft->row);
    draft->op->run = entry->run;
    draft->op->tally = entry->tally;
}

const Family lane_family = {has, prepare};
