// The scalar ALU.
#include "sim/op.h"
#include "sim/operation.h"

#define WRITES_EXEC_ONLY "s_andn1_wrexec_b32 s_andn1_wrexec_b64 s_andn2_wrexec_b32 s_andn2_wrexec_b64"

// What SCC becomes.
typedef enum Outcome { SCC_KEPT, SCC_NONZERO, SCC_CARRY, SCC_OVERFLOW, SCC_FLAG } Outcome;

typedef struct Scalar {
    const Operation *operation, *flag;
    Arg result, sources[3];
    Arg exec;       // where the result goes too, or goes instead if `saves_exec`
    uint64_t width; // the bits of the result that count for SCC_NONZERO
    uint8_t outcome;
    bool saves_exec;
    uint8_t relative; // a bit each for the source and the result, if M0 is added to their numbers
    bool splits_m0;   // by one half for each
} Scalar;

static void run_integer(Wave *wave, const void *detail) {
    const Scalar *scalar = detail;
    uint64_t a = arg_read(wave, &scalar->sources[0]), b = arg_read(wave, &scalar->sources[1]);
    uint64_t result = scalar->operation->one(a, b, arg_read(wave, &scalar->sources[2]), 0);
    arg_write(wave, &scalar->result, scalar->saves_exec ? arg_read(wave, &scalar->exec) : result);
    arg_write(wave, &scalar->exec, result);
    switch ((Outcome)scalar->outcome) {
    case SCC_KEPT: break;
    case SCC_NONZERO: wave->scc = result & scalar->width; break;
    case SCC_CARRY: wave->scc = result >> 32; break;
    case SCC_OVERFLOW: wave->scc = (int64_t)result != (int32_t)result; break;
    case SCC_FLAG: wave->scc = scalar->flag->one(a, b, 0, 0); break;
    }
}

static void run_float(Wave *wave, const void *detail) {
    Scalar scalar = *(const Scalar *)detail;
    const Operation *operation = scalar.operation;
    operation_check_mode(operation, wave);
    for (int i = 0; i < 3; i++) {
        if (operation_flushes(operation, operation->sources[i], false, wave->mode))
            scalar.sources[i] =
                (Arg){ARG_CONSTANT, 1, 0, element_flushed(operation->sources[i], arg_read(wave, &scalar.sources[i]))};
    }
    run_integer(wave, &scalar);
    if (operation_flushes(operation, operation->result, true, wave->mode))
        arg_write(wave, &scalar.result, element_flushed(operation->result, arg_read(wave, &scalar.result)));
}

static void move_by(const Wave *wave, Arg *arg, uint32_t offset) {
    if (arg->kind != ARG_SCALAR || (uint64_t)arg->index + offset + arg->count > wave->machine->target.isa->sgprs)
        wave_fail(wave, NO_LANE, "the index %u leads outside the SGPRs", offset);
    arg->index += offset;
}

static void run_relative(Wave *wave, const void *detail) {
    Scalar scalar = *(const Scalar *)detail;
    uint32_t m0 = wave_m0(wave);
    if (scalar.relative & 1)
        move_by(wave, &scalar.sources[0], scalar.splits_m0 ? m0 & 0x3ff : m0);
    if (scalar.relative & 2)
        move_by(wave, &scalar.result, scalar.splits_m0 ? m0 >> 16 & 0x3ff : m0);
    run_integer(wave, &scalar);
}

static bool is_scalar(const Form *form) {
    unsigned format = form_shape(form)->format;
    return format == FORMAT_SOP1 || format == FORMAT_SOP2 || format == FORMAT_SOPC || format == FORMAT_SOPK;
}

static bool has(const Target *target, const Form *form) {
    (void)target;
    uint32_t condition;
    bool is_reversed;
    return is_scalar(form) &&
           (operation_of_compare(form_row(form), &condition) || operation_of_row(form_row(form), &is_reversed));
}

static Outcome outcome_of(Scalar *scalar, const char *row) {
    scalar->flag = operation_variant(row + strlen("s_"), "flag");
    Element result = scalar->operation->result;
    return scalar->flag             ? SCC_FLAG
           : result == ELEMENT_xu32 ? SCC_CARRY
           : result == ELEMENT_xi32 ? SCC_OVERFLOW
                                    : SCC_NONZERO;
}

// The sources are those that are named, then a result that is read too, then SCC or EXEC.
static void place_operands(Scalar *scalar, const Draft *draft) {
    const Slot *slots = shape_slots(draft->shape);
    unsigned count = 0, named = draft->shape->operand_count;
    for (unsigned i = 0; i < named; i++)
        *(slots[i].role & ROLE_WRITE ? &scalar->result : &scalar->sources[count++]) = draft_arg(draft, i);
    if (slots[0].role == ROLE_UPDATE)
        scalar->sources[count++] = scalar->result;
    for (const Slot *slot = slots + named; slot < slots + named + draft->shape->implicit_count; slot++) {
        if (slot->special == SPECIAL_SRC_SCC && slot->role & ROLE_READ)
            scalar->sources[count++] = (Arg){ARG_SCC, 1, 0, 0};
        if (slot->special == SPECIAL_SRC_SCC && slot->role & ROLE_WRITE)
            scalar->outcome = outcome_of(scalar, draft->row);
        if (slot->special == SPECIAL_EXEC || slot->special == SPECIAL_EXEC_LO)
            scalar->sources[count++] = scalar->exec = (Arg){ARG_SCALAR, slots[0].count, CODE_EXEC, 0};
    }
}

static void prepare(const Draft *draft) {
    Scalar *scalar = draft_detail(draft, sizeof *scalar);
    const char *row = draft->row;
    uint32_t condition;
    bool is_reversed = false;
    const Operation *compare = operation_of_compare(row, &condition);
    scalar->operation = compare ? compare : operation_of_row(row, &is_reversed);
    place_operands(scalar, draft);
    if (is_reversed) {
        Arg first = scalar->sources[0];
        scalar->sources[0] = scalar->sources[1];
        scalar->sources[1] = first;
    }
    scalar->width = compare ? condition : scalar->result.count > 1 ? UINT64_MAX : UINT32_MAX;
    scalar->saves_exec = scalar->exec.kind != ARG_NONE && !words_have(WRITES_EXEC_ONLY, row);
    scalar->splits_m0 = !strcmp(row, "s_movrelsd_2_b32");
    scalar->relative = (scalar->splits_m0 || words_have("s_movrels_b32 s_movrels_b64", row)) |
                       (scalar->splits_m0 || words_have("s_movreld_b32 s_movreld_b64", row)) << 1;
    bool has_floats = element_is_float(scalar->operation->result) || element_is_float(scalar->operation->sources[0]);
    draft->op->run = scalar->relative ? run_relative : has_floats ? run_float : run_integer;
    draft->op->tally = TALLY_salu;
}

const Family scalar_family = {has, prepare};
