// Branches, barriers, waits and the hardware registers.
#include "sim/op.h"

typedef struct Control {
    Arg args[2];
    int64_t immediate;
} Control;

static void nothing(Wave *wave, const void *detail) {
    (void)wave, (void)detail;
}

static void end(Wave *wave, const void *detail) {
    (void)detail;
    wave->state = WAVE_ENDED;
}

static void trap(Wave *wave, const void *detail) {
    (void)detail;
    wave_fail(wave, NO_LANE, "the kernel traps");
}

#define BRANCH(name, condition)                                                                                        \
    static void name(Wave *wave, const void *detail) {                                                                 \
        if (condition)                                                                                                 \
            wave->pc += (uint64_t)(4 * ((const Control *)detail)->immediate);                                          \
    }
BRANCH(branch, true)
BRANCH(if_scc0, !wave->scc)
BRANCH(if_scc1, wave->scc)
BRANCH(if_vccz, !wave_mask(wave, CODE_VCC))
BRANCH(if_vccnz, wave_mask(wave, CODE_VCC))
BRANCH(if_execz, !wave_exec(wave))
BRANCH(if_execnz, wave_exec(wave))

static void get_pc(Wave *wave, const void *detail) {
    arg_write(wave, ((const Control *)detail)->args, wave->pc);
}

static void set_pc(Wave *wave, const void *detail) {
    wave->pc = arg_read(wave, ((const Control *)detail)->args);
}

static void swap_pc(Wave *wave, const void *detail) {
    uint64_t target = arg_read(wave, &((const Control *)detail)->args[1]);
    get_pc(wave, detail);
    wave->pc = target;
}

static void call(Wave *wave, const void *detail) {
    get_pc(wave, detail);
    branch(wave, detail);
}

// ---- Barriers

static void barrier(Wave *wave, const void *detail) {
    (void)detail;
    wave->barriers++;
    wave->state = WAVE_WAITING;
}

static void expect_own_barrier(const Wave *wave, const void *detail) {
    if ((uint16_t)arg_read(wave, ((const Control *)detail)->args) != UINT16_MAX)
        wave_fail(wave, NO_LANE, "only the workgroup's own barrier, -1, is simulated");
}

static void signal_barrier(Wave *wave, const void *detail) {
    expect_own_barrier(wave, detail);
    wave->barriers++;
}

static void signal_barrier_is_first(Wave *wave, const void *detail) {
    signal_barrier(wave, detail);
    wave->scc = true;
    for (unsigned i = 0; i < wave->machine->wave_count; i++)
        wave->scc &= i == wave->index || wave->machine->waves[i].barriers < wave->barriers;
}

static void await_barrier(Wave *wave, const void *detail) {
    expect_own_barrier(wave, detail);
    wave->state = WAVE_WAITING;
}

// ---- Hardware registers

enum { HW_MODE = 1, HW_FLAT_SCRATCH_LO = 20, HW_FLAT_SCRATCH_HI = 21 };
enum { MODE_VSKIP = 1 << 28 };

// Whether the target has this name in the group, for this value.
static bool is_term(const Wave *wave, Group group, const char *name, int64_t value) {
    const Term *term = isa_find_term(&wave->machine->target, group, name, strlen(name));
    return term && term->value == value;
}

typedef struct Bits {
    unsigned id, shift;
    uint32_t mask;
} Bits;

static Bits hardware_bits(const Control *control) {
    unsigned code = (uint16_t)control->immediate, shift = code >> 6 & 31;
    return (Bits){code & 63, shift, (uint32_t)(low_bits((code >> 11) + 1) << shift)};
}

static uint32_t hardware_value(const Wave *wave, unsigned id) {
    if (id == HW_MODE)
        return wave->mode;
    if ((id == HW_FLAT_SCRATCH_LO || id == HW_FLAT_SCRATCH_HI) && wave_has(wave, FEATURE_FLAT_SCRATCH_HWREG))
        return (uint32_t)(wave->flat_scratch >> 32 * (id - HW_FLAT_SCRATCH_LO));
    if (is_term(wave, GROUP_HWREG, "HW_REG_SH_MEM_BASES", id))
        return (uint32_t)(SHARED_APERTURE >> 48 << 16 | PRIVATE_APERTURE >> 48);
    wave_fail(wave, NO_LANE, "hardware register %u is not simulated", id);
}

static void get_register(Wave *wave, const void *detail) {
    Bits bits = hardware_bits(detail);
    arg_write(wave, ((const Control *)detail)->args, (hardware_value(wave, bits.id) & bits.mask) >> bits.shift);
}

static void set_register(Wave *wave, const void *detail) {
    Bits bits = hardware_bits(detail);
    uint32_t given = (uint32_t)arg_read(wave, &((const Control *)detail)->args[1]) << bits.shift;
    uint32_t value = (hardware_value(wave, bits.id) & ~bits.mask) | (given & bits.mask);
    if (bits.id == HW_FLAT_SCRATCH_LO)
        wave->flat_scratch = wave->flat_scratch >> 32 << 32 | value;
    else if (bits.id == HW_FLAT_SCRATCH_HI)
        wave->flat_scratch = (uint32_t)wave->flat_scratch | (uint64_t)value << 32;
    else if (bits.id == HW_MODE && !(value & MODE_VSKIP))
        wave->mode = value;
    else
        wave_fail(wave, NO_LANE, "setting %s is not simulated", bits.id == HW_MODE ? "VSKIP" : "the apertures");
}

static void set_rounding(Wave *wave, const void *detail) {
    wave->mode = (wave->mode & ~0x0fU) | (((const Control *)detail)->immediate & 15);
}

static void set_denormals(Wave *wave, const void *detail) {
    wave->mode = (wave->mode & ~0xf0U) | (((const Control *)detail)->immediate & 15) << 4;
}

static void send_message(Wave *wave, const void *detail) {
    if (!is_term(wave, GROUP_MESSAGE, "MSG_DEALLOC_VGPRS", ((const Control *)detail)->immediate))
        wave_fail(wave, NO_LANE, "of the messages, only MSG_DEALLOC_VGPRS is simulated");
}

// ---- Indexing of VGPRs: M0 has the index in its bits 0 to 7, and in 12 to 15 the operands that it applies to.

static void set_m0(Wave *wave, uint32_t mask, uint64_t value) {
    uint32_t *m0 = &wave->sgprs[wave->machine->target.isa->special_codes[SPECIAL_M0]];
    *m0 = (*m0 & ~mask) | ((uint32_t)value & mask);
}

static void set_index(Wave *wave, const void *detail) {
    set_m0(wave, 0xff, arg_read(wave, ((const Control *)detail)->args));
}

static void set_indexed(Wave *wave, const void *detail) {
    set_m0(wave, 0xf000, ((const Control *)detail)->args[0].bits << 12);
}

static void start_indexing(Wave *wave, const void *detail) {
    set_index(wave, detail);
    set_m0(wave, 0xf000, ((const Control *)detail)->args[1].bits << 12);
    wave->mode |= MODE_GPR_INDEX;
}

static void stop_indexing(Wave *wave, const void *detail) {
    (void)detail;
    wave->mode &= ~(uint32_t)MODE_GPR_INDEX;
}

// Every access is complete before the next instruction starts, so waits and hints have nothing to do.
static const Entry entries[] = {
    {"s_nop s_waitcnt s_waitcnt_vscnt s_waitcnt_vmcnt s_waitcnt_expcnt s_waitcnt_lgkmcnt s_waitcnt_depctr s_delay_alu "
     "s_wait_idle s_wait_loadcnt s_wait_storecnt s_wait_samplecnt s_wait_bvhcnt s_wait_expcnt s_wait_dscnt "
     "s_wait_kmcnt s_wait_loadcnt_dscnt s_wait_storecnt_dscnt s_sleep s_sleep_var v_nop",
     nothing, TALLY_wait},
    {"s_setprio s_wakeup s_clause s_icache_inv s_inst_prefetch s_version s_incperflevel s_decperflevel s_ttracedata "
     "s_ttracedata_imm v_clrexcp v_pipeflush",
     nothing, TALLY_other},
    // There are no caches.
    {"s_dcache_inv s_dcache_inv_vol s_dcache_wb s_dcache_wb_vol s_dcache_discard s_dcache_discard_x2 s_gl1_inv "
     "s_atc_probe s_atc_probe_buffer s_prefetch_inst s_prefetch_inst_pc_rel s_prefetch_data s_prefetch_data_pc_rel "
     "s_buffer_prefetch_data buffer_wbinvl1 buffer_wbinvl1_vol buffer_wbl2 buffer_invl2 buffer_inv buffer_gl0_inv "
     "buffer_gl1_inv global_inv global_wb global_wbinv ds_nop",
     nothing, TALLY_other},
    {"s_endpgm s_endpgm_saved", end, TALLY_other},
    {"s_trap s_code_end v_illegal", trap, TALLY_other},
    {"s_sendmsg", send_message, TALLY_other},
    {"s_branch", branch, TALLY_branch},
    {"s_cbranch_scc0", if_scc0, TALLY_branch},
    {"s_cbranch_scc1", if_scc1, TALLY_branch},
    {"s_cbranch_vccz", if_vccz, TALLY_branch},
    {"s_cbranch_vccnz", if_vccnz, TALLY_branch},
    {"s_cbranch_execz", if_execz, TALLY_branch},
    {"s_cbranch_execnz", if_execnz, TALLY_branch},
    // No debugger is attached.
    {"s_cbranch_cdbgsys s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user", nothing,
     TALLY_branch},
    {"s_getpc_b64", get_pc, TALLY_salu},
    {"s_setpc_b64", set_pc, TALLY_branch},
    {"s_swappc_b64", swap_pc, TALLY_branch},
    {"s_call_b64", call, TALLY_branch},
    {"s_barrier", barrier, TALLY_other},
    {"s_barrier_signal", signal_barrier, TALLY_other},
    {"s_barrier_signal_isfirst", signal_barrier_is_first, TALLY_other},
    {"s_barrier_wait", await_barrier, TALLY_other},
    {"s_getreg_b32", get_register, TALLY_salu},
    {"s_setreg_b32 s_setreg_imm32_b32", set_register, TALLY_salu},
    {"s_round_mode", set_rounding, TALLY_salu},
    {"s_denorm_mode", set_denormals, TALLY_salu},
    {"s_set_gpr_idx_idx", set_index, TALLY_salu},
    {"s_set_gpr_idx_mode", set_indexed, TALLY_salu},
    {"s_set_gpr_idx_on", start_indexing, TALLY_salu},
    {"s_set_gpr_idx_off", stop_indexing, TALLY_salu},
    {0},
};

static bool has(const Target *target, const Form *form) {
    (void)target;
    return entry_of(entries, form_row(form));
}

static void prepare(const Draft *draft) {
    const Entry *entry = entry_of(entries, draft->row);
    Control *control = draft_detail(draft, sizeof *control);
    for (unsigned i = 0; i < draft->inst->operand_count && i < 2; i++)
        control->args[i] = draft_arg(draft, i);
    control->immediate = sign_extend(draft->words[0], 16);
    draft->op->run = entry->run;
    draft->op->tally = entry->tally;
}

const Family control_family = {has, prepare};
