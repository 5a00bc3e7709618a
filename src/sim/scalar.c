// The scalar ALU.
#include "sim/counters.h"
#include "sim/mode.h"

// What SCC becomes.
typedef enum SccUpdate { SCC_KEPT, SCC_NONZERO, SCC_CARRY, SCC_OVERFLOW, SCC_FLAG } SccUpdate;

typedef struct ScalarAlu {
    const Operation *operation, *flag;
    Arg result, sources[3];
    Arg exec;       // where the result goes too, or goes instead with VARIATION_SAVES_EXEC
    uint64_t width; // the bits of the result that count for SCC_NONZERO
    uint32_t k;
    uint8_t scc_update;
    uint16_t variations;
} ScalarAlu;

static void run_integer(Wave *wave, const void *detail) {
    const ScalarAlu *scalar = detail;
    uint64_t a = arg_read(wave, &scalar->sources[0]), b = arg_read(wave, &scalar->sources[1]);
    uint64_t result = scalar->operation->one(a, b, arg_read(wave, &scalar->sources[2]), 0);
    arg_write(wave, &scalar->result,
              scalar->variations & VARIATION_SAVES_EXEC ? arg_read(wave, &scalar->exec) : result);
    arg_write(wave, &scalar->exec, result);
    switch ((SccUpdate)scalar->scc_update) {
    case SCC_KEPT: break;
    case SCC_NONZERO: wave->scc = result & scalar->width; break;
    case SCC_CARRY: wave->scc = result >> 32; break;
    case SCC_OVERFLOW: wave->scc = (int64_t)result != (int32_t)result; break;
    case SCC_FLAG: wave->scc = scalar->flag->one(a, b, 0, 0); break;
    }
}

static void run_float(Wave *wave, const void *detail) {
    const ScalarAlu *scalar = detail;
    uint64_t sources[3];
    for (int i = 0; i < 3; i++)
        sources[i] = arg_read(wave, &scalar->sources[i]);
    uint64_t result = mode_apply(scalar->operation, sources, scalar->k | mode_bits(wave->mode), wave->mode);
    arg_write(wave, &scalar->result, result);
    if (scalar->scc_update == SCC_NONZERO)
        wave->scc = result & scalar->width;
}

static void move_by(const Wave *wave, Arg *arg, uint32_t offset) {
    if (arg->kind != ARG_SCALAR || (uint64_t)arg->index + offset + arg->count > wave->machine->target.isa->sgprs)
        wave_fail(wave, NO_LANE, "the index %u leads outside the SGPRs", offset);
    counters_note_index(wave, arg, offset);
    arg->index += offset;
}

static void run_relative(Wave *wave, const void *detail) {
    ScalarAlu scalar = *(const ScalarAlu *)detail;
    uint32_t m0 = wave_m0(wave);
    if (scalar.variations & VARIATION_RELATIVE_SOURCE)
        move_by(wave, &scalar.sources[0], scalar.variations & VARIATION_SPLIT_M0 ? m0 & 0x3ff : m0);
    if (scalar.variations & VARIATION_RELATIVE_RESULT)
        move_by(wave, &scalar.result, scalar.variations & VARIATION_SPLIT_M0 ? m0 >> 16 & 0x3ff : m0);
    run_integer(wave, &scalar);
}

static Run *run_of(const Form *form) {
    const Operation *operation = operation_find(form_row(form)->operation);
    if (form_class(form) != INST_SALU || !operation)
        return NULL;
    if (form_row(form)->variations & (VARIATION_RELATIVE_SOURCE | VARIATION_RELATIVE_RESULT))
        return run_relative;
    return operation->has_floats ? run_float : run_integer;
}

static SccUpdate scc_update_of(ScalarAlu *scalar) {
    scalar->flag = operation_find(scalar->operation->id | FLAG);
    ValueType result = scalar->operation->result;
    return scalar->flag           ? SCC_FLAG
           : result == VALUE_xu32 ? SCC_CARRY
           : result == VALUE_xi32 ? SCC_OVERFLOW
                                  : SCC_NONZERO;
}

// The sources are those that are named, then a result that is read too, then SCC or EXEC.
static void set_operands(ScalarAlu *scalar, const Draft *draft) {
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
            scalar->scc_update = scc_update_of(scalar);
        if (slot->special == SPECIAL_EXEC || slot->special == SPECIAL_EXEC_LO)
            scalar->sources[count++] = scalar->exec = (Arg){ARG_SCALAR, slots[0].count, CODE_EXEC, 0};
    }
}

static void prepare(const Draft *draft) {
    ScalarAlu *scalar = draft_detail(draft, sizeof *scalar);
    unsigned variations = scalar->variations = draft->row->variations;
    scalar->operation = operation_find(draft->row->operation);
    scalar->k = mode_target_bits(draft->target);
    set_operands(scalar, draft);
    if (variations & VARIATION_REVERSED) {
        Arg first = scalar->sources[0];
        scalar->sources[0] = scalar->sources[1];
        scalar->sources[1] = first;
    }
    scalar->width = scalar->result.count > 1 ? UINT64_MAX : UINT32_MAX;
    if (variations & VARIATION_COMPARE)
        scalar->width = draft->row->condition;
}

const Family scalar_family = {run_of, prepare, TALLY_salu};
