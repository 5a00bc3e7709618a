#include "timing/op.h"

#define NAME_ENGINE(name) #name,
#define NAME_STALL(name, text) text,
const char *const timing_engine_names[] = {EACH_ENGINE(NAME_ENGINE)};
const char *const timing_stall_names[] = {EACH_STALL(NAME_STALL)};

CellRange timing_cells(Register reg) {
    static const uint32_t firsts[] = {
        [FILE_VGPR] = 0, [FILE_AGPR] = 256, [FILE_SGPR] = 512, [FILE_TTMP] = 640, [FILE_SPECIAL] = 672};
    if (reg.file == FILE_SPECIAL) // the halves of a pair follow it in the table
        return (CellRange){firsts[FILE_SPECIAL] + reg.index + (reg.count == 2), reg.count == 2 ? 2 : 1, 0};
    return (CellRange){(reg.index < VGPRS_IN_BANK ? firsts[reg.file] : REAL_CELLS) + reg.index, reg.count, 0};
}

// A product takes its addend last, so a chain of them into one accumulator runs without a gap.
static uint16_t slack_of(const TimedOp *op, const Inst *inst, const Use *use) {
    enum { ADDEND = 3 };
    ptrdiff_t position = use->slot ? use->slot - shape_slots(form_shape(inst->form)) : -1;
    bool is_addend = form_matrix(inst->form) && position == (form_matrix(inst->form)->is_sparse ? 0 : ADDEND);
    return is_addend && op->timing.latency > op->timing.busy ? op->timing.latency - op->timing.busy : 0;
}

// Returns whether it writes a scalar register.
static bool find_ranges(TimedOp *op, Arena *arena, const Inst *inst, const Uses *uses) {
    CellRange reads[MOST_USES], writes[MOST_USES];
    bool writes_scalar = false;
    for (const Use *use = uses->items; use < uses->items + uses->count; use++) {
        CellRange cells = timing_cells(use->reg);
        if (use_role(use) & ROLE_WRITE) {
            writes[op->write_count++] = cells;
            writes_scalar |= use->reg.file != FILE_VGPR && use->reg.file != FILE_AGPR;
        }
        cells.slack = slack_of(op, inst, use);
        if (use_needs_value(inst, use))
            reads[op->read_count++] = cells;
    }
    op->ranges = arena_allocate(arena, (op->read_count + op->write_count) * sizeof(CellRange));
    memcpy(op->ranges, reads, op->read_count * sizeof(CellRange));
    memcpy(op->ranges + op->read_count, writes, op->write_count * sizeof(CellRange));
    return writes_scalar;
}

static void find_lags(TimedOp *op, const TimingModel *model, const Form *form, bool writes_scalar) {
    Engine engine = op->timing.engine;
    op->lag = form_flow(form) == FLOW_BRANCH ? LAG_branch
              : engine == ENGINE_salu        ? LAG_scalar
              : engine >= ENGINE_lds         ? LAG_access
                                             : LAG_none;
    if (form_class(form) == INST_SALU)
        op->lags[LAG_branch] = model->branch_lag;
    if (form_class(form) != INST_VALU)
        return;
    op->lags[LAG_access] = model->access_lag;
    if (writes_scalar) {
        op->lags[LAG_scalar] = model->scalar_lag;
        op->lags[LAG_branch] = model->scalar_lag + model->branch_lag;
    }
}

TimedOp *timed_op_new(Arena *arena, const Target *target, const Inst *inst) {
    TimedOp *op = arena_allocate(arena, sizeof *op);
    Semantics semantics = inst_semantics(target, inst);
    op->timing = inst_timing(target, inst);
    op->arrives = form_is(inst->form, TRAIT_BARRIER);
    op->departs = form_is(inst->form, TRAIT_BARRIER_WAIT);
    for (unsigned event = 0; event < EVENT_COUNT; event++) {
        const EventRule *rule = &target_counting(target)->events[event];
        if (semantics.events >> event & 1 && !rule->locks)
            op->counters |= 1U << rule->counter;
    }
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++) {
        op->waits[counter] = semantics.waits[counter];
        op->has_waits |= semantics.waits[counter] != NOT_AWAITED;
    }
    Uses uses;
    uses_find(&uses, target, inst);
    TimingModel model;
    target_timing(target, &model);
    find_lags(op, &model, inst->form, find_ranges(op, arena, inst, &uses));
    op->locks = interlocks_of(target, inst, &uses);
    return op;
}
