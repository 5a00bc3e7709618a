// Branches, waits and the hardware registers.
#include "isa/mode.h"
#include "sim/op.h"

typedef struct Control {
    Arg args[2];
    int64_t immediate;
    Mode setting; // what it is known to do to the banks of VGPRs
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

static void add_pc(Wave *wave, const void *detail) {
    wave->pc += arg_read(wave, ((const Control *)detail)->args);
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

// ---- Forks. MODE points to the top of a stack in the first SGPRs, where each entry has an EXEC and a PC.

enum { STACK_SHIFT = 29, STACK_DEPTH = 7 };

static void set_pair(Wave *wave, unsigned code, uint64_t value) {
    arg_write(wave, &(Arg){ARG_SCALAR, 2, (uint16_t)code, 0}, value);
}

// The side with fewer lanes runs first.
static void fork_to(Wave *wave, uint64_t condition, uint64_t target) {
    uint64_t taken = wave_exec(wave) & condition, others = wave_exec(wave) & ~condition;
    bool takes = !others || (taken && __builtin_popcountll(taken) <= __builtin_popcountll(others));
    if (taken && others) {
        unsigned depth = wave->mode >> STACK_SHIFT;
        if (depth == STACK_DEPTH)
            wave_fail(wave, NO_LANE, "the stack of forks is full");
        set_pair(wave, 4 * depth, takes ? others : taken);
        set_pair(wave, 4 * depth + 2, takes ? wave->pc : target);
        set_pair(wave, CODE_EXEC, takes ? taken : others);
        wave->mode += 1U << STACK_SHIFT;
    }
    wave->pc = takes ? target : wave->pc;
}

static void fork_by_distance(Wave *wave, const void *detail) {
    const Control *control = detail;
    fork_to(wave, arg_read(wave, control->args), wave->pc + (uint64_t)(4 * control->immediate));
}

static void fork_by_address(Wave *wave, const void *detail) {
    const Control *control = detail;
    fork_to(wave, arg_read(wave, control->args), arg_read(wave, &control->args[1]));
}

static void join(Wave *wave, const void *detail) {
    unsigned depth = wave->mode >> STACK_SHIFT;
    if (depth == arg_read(wave, ((const Control *)detail)->args))
        return;
    if (!depth--)
        wave_fail(wave, NO_LANE, "the stack of forks is empty, and the operand says that it is not");
    wave->mode -= 1U << STACK_SHIFT;
    set_pair(wave, CODE_EXEC, wave_pair(wave, 4 * depth));
    wave->pc = wave_pair(wave, 4 * depth + 2);
}

// ---- Hardware registers

enum { HW_MODE = 1, HW_FLAT_SCRATCH_LO = 20, HW_FLAT_SCRATCH_HI = 21 };
enum { CLUSTER_ID_SHIFT = 6 };

// Whether the target has this name in the group, for this value.
static bool is_term(const Wave *wave, Group group, const char *name, int64_t value) {
    const Term *term = isa_find_term(&wave->machine->target, group, name, strlen(name));
    return term && term->value == value;
}

typedef struct HwregBits {
    unsigned id, shift;
    uint32_t mask;
} HwregBits;

static HwregBits hardware_bits(const Control *control) {
    unsigned code = (uint16_t)control->immediate, shift = code >> 6 & 31;
    return (HwregBits){code & 63, shift, (uint32_t)(low_bits((code >> 11) + 1) << shift)};
}

static uint32_t hardware_value(const Wave *wave, unsigned id) {
    if (id == HW_MODE)
        return wave->mode | banks_as_hwreg(wave->banks);
    if ((id == HW_FLAT_SCRATCH_LO || id == HW_FLAT_SCRATCH_HI) && wave_has(wave, FEATURE_FLAT_SCRATCH_HWREG))
        return (uint32_t)(wave->flat_scratch >> 32 * (id - HW_FLAT_SCRATCH_LO));
    if (is_term(wave, GROUP_HWREG, "HW_REG_SH_MEM_BASES", id))
        return (uint32_t)(SHARED_APERTURE >> 48 << 16 | PRIVATE_APERTURE >> 48);
    if (is_term(wave, GROUP_HWREG, "HW_REG_IB_STS2", id))
        return (uint32_t)wave->machine->is_cluster << CLUSTER_ID_SHIFT;
    if (is_term(wave, GROUP_HWREG, "HW_REG_SHADER_CYCLES", id))
        return (uint32_t)(machine_clock(wave->machine) & low_bits(20));
    if (is_term(wave, GROUP_HWREG, "HW_REG_SHADER_CYCLES_LO", id))
        return (uint32_t)machine_clock(wave->machine);
    if (is_term(wave, GROUP_HWREG, "HW_REG_SHADER_CYCLES_HI", id))
        return (uint32_t)(machine_clock(wave->machine) >> 32);
    wave_fail(wave, NO_LANE, "hardware register %u is not simulated", id);
}

static void get_register(Wave *wave, const void *detail) {
    HwregBits bits = hardware_bits(detail);
    arg_write(wave, ((const Control *)detail)->args, (hardware_value(wave, bits.id) & bits.mask) >> bits.shift);
}

// Where MODE has the banks of VGPRs, a literal may set them though the field does not cover them.
static void set_mode(Wave *wave, uint32_t value, Mode setting) {
    if (wave_has(wave, FEATURE_VGPR_BANKS)) {
        unsigned known = setting.zeros ^ setting.ones;
        wave->banks = (uint8_t)((banks_in(value) & ~known) | (setting.ones & known));
        value &= ~banks_as_hwreg(BANK_BITS);
    }
    wave->mode = value;
}

static void set_banks(Wave *wave, const void *detail) {
    wave->banks = (uint8_t)((const Control *)detail)->immediate;
}

static void set_register(Wave *wave, const void *detail) {
    HwregBits bits = hardware_bits(detail);
    // It only moves the duty to wait for some dependences to the program, and no result depends on time.
    if (is_term(wave, GROUP_HWREG, "HW_REG_WAVE_SCHED_MODE", bits.id))
        return;
    uint32_t given = (uint32_t)arg_read(wave, &((const Control *)detail)->args[1]) << bits.shift;
    uint32_t value = (hardware_value(wave, bits.id) & ~bits.mask) | (given & bits.mask);
    if (bits.id == HW_FLAT_SCRATCH_LO)
        wave->flat_scratch = wave->flat_scratch >> 32 << 32 | value;
    else if (bits.id == HW_FLAT_SCRATCH_HI)
        wave->flat_scratch = (uint32_t)wave->flat_scratch | (uint64_t)value << 32;
    else if (bits.id != HW_MODE)
        wave_fail(wave, NO_LANE, "setting hardware register %u is not simulated", bits.id);
    else if (value & MODE_VSKIP && !wave_has(wave, FEATURE_VSKIP))
        wave_fail(wave, NO_LANE, "this sets VSKIP, which %s lacks", wave->machine->target.processor->name);
    else
        set_mode(wave, value, ((const Control *)detail)->setting);
}

static void set_vskip(Wave *wave, const void *detail) {
    const Arg *args = ((const Control *)detail)->args;
    bool skips = arg_read(wave, args) >> (arg_read(wave, &args[1]) & 31) & 1;
    wave->mode = (wave->mode & ~(uint32_t)MODE_VSKIP) | (skips ? MODE_VSKIP : 0);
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

static void read_clock(Wave *wave, const void *detail) {
    arg_write(wave, ((const Control *)detail)->args, machine_clock(wave->machine));
}

static void ask_message(Wave *wave, const void *detail) {
    if (!is_term(wave, GROUP_MESSAGE, "MSG_RTN_GET_REALTIME", (int64_t)((const Control *)detail)->args[1].bits))
        wave_fail(wave, NO_LANE, "of the messages that return a value, only MSG_RTN_GET_REALTIME is simulated");
    read_clock(wave, detail);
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

// Every access is complete before the next instruction starts, and there are no caches and no debugger.
static const struct Handler {
    OperationId operation;
    Tally tally;
    Run *run;
} handlers[] = {
    {OPERATION_WAIT, TALLY_wait, nothing},
    {OPERATION_HINT, TALLY_other, nothing},
    {OPERATION_CACHE_CONTROL, TALLY_other, nothing},
    {OPERATION_BUFFER_WBL2, TALLY_other, nothing},
    {OPERATION_ENDPGM, TALLY_other, end},
    {OPERATION_TRAP, TALLY_other, trap},
    {OPERATION_SENDMSG, TALLY_other, send_message},
    {OPERATION_SENDMSG_RTN_B32, TALLY_other, ask_message},
    {OPERATION_SENDMSG_RTN_B64, TALLY_other, ask_message},
    {OPERATION_GET_SHADER_CYCLES_U64, TALLY_salu, read_clock},
    {OPERATION_BRANCH, TALLY_branch, branch},
    {OPERATION_CBRANCH_SCC0, TALLY_branch, if_scc0},
    {OPERATION_CBRANCH_SCC1, TALLY_branch, if_scc1},
    {OPERATION_CBRANCH_VCCZ, TALLY_branch, if_vccz},
    {OPERATION_CBRANCH_VCCNZ, TALLY_branch, if_vccnz},
    {OPERATION_CBRANCH_EXECZ, TALLY_branch, if_execz},
    {OPERATION_CBRANCH_EXECNZ, TALLY_branch, if_execnz},
    {OPERATION_CBRANCH_DEBUG, TALLY_branch, nothing},
    {OPERATION_GETPC_B64, TALLY_salu, get_pc},
    {OPERATION_SETPC_B64, TALLY_branch, set_pc},
    {OPERATION_ADD_PC_I64, TALLY_branch, add_pc},
    {OPERATION_SWAPPC_B64, TALLY_branch, swap_pc},
    {OPERATION_CALL_B64, TALLY_branch, call},
    {OPERATION_CBRANCH_I_FORK, TALLY_branch, fork_by_distance},
    {OPERATION_CBRANCH_G_FORK, TALLY_branch, fork_by_address},
    {OPERATION_CBRANCH_JOIN, TALLY_branch, join},
    {OPERATION_SETVSKIP, TALLY_salu, set_vskip},
    {OPERATION_GETREG_B32, TALLY_salu, get_register},
    {OPERATION_SETREG_B32, TALLY_salu, set_register},
    {OPERATION_SET_VGPR_MSB, TALLY_other, set_banks},
    {OPERATION_ROUND_MODE, TALLY_salu, set_rounding},
    {OPERATION_DENORM_MODE, TALLY_salu, set_denormals},
    {OPERATION_SET_GPR_IDX_IDX, TALLY_salu, set_index},
    {OPERATION_SET_GPR_IDX_MODE, TALLY_salu, set_indexed},
    {OPERATION_SET_GPR_IDX_ON, TALLY_salu, start_indexing},
    {OPERATION_SET_GPR_IDX_OFF, TALLY_salu, stop_indexing},
    {0},
};

// The empty one, if the row has none.
static const struct Handler *handler_of(const Row *row) {
    const struct Handler *handler = handlers;
    while (handler->run && handler->operation != row->operation)
        handler++;
    return handler;
}

static Run *run_of(const Form *form) {
    return handler_of(form_row(form))->run;
}

static void prepare(const Draft *draft) {
    Control *control = draft_detail(draft, sizeof *control);
    for (unsigned i = 0; i < draft->inst->operand_count && i < 2; i++)
        control->args[i] = draft_arg(draft, i);
    control->immediate = sign_extend(draft->words[0], 16);
    control->setting = mode_setting(draft->target, draft->inst->form, draft->words);
    draft->op->tally = handler_of(draft->row)->tally;
}

const Family control_family = {run_of, prepare, TALLY_other};
