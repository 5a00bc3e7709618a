// From instructions to steps, and from steps to blocks.
#include "check/code.h"

#include "isa/field.h"
#include "isa/register.h"

#define EACH_BUFFER(code)                                                                                              \
    {                                                                                                                  \
        &(code)->steps, &(code)->accesses, &(code)->blocks, &(code)->predecessors, &(code)->kinds, &(code)->keys,      \
            &(code)->lookup, &(code)->step_at, &(code)->pending                                                        \
    }

void code_init(Code *code, const Target *target, Heap *heap) {
    *code = (Code){.target = target, .heap = heap};
    Buffer *buffers[] = EACH_BUFFER(code);
    for (size_t i = 0; i < sizeof buffers / sizeof(Buffer *); i++)
        buffers[i]->heap = heap;
}

void code_free(Code *code) {
    Buffer *buffers[] = EACH_BUFFER(code);
    for (size_t i = 0; i < sizeof buffers / sizeof(Buffer *); i++)
        buffer_free(buffers[i]);
}

static Access access_of(const Target *target, const Use *use) {
    Register reg = use->reg;
    unsigned first = reg.file == FILE_SPECIAL ? target->isa->special_codes[reg.index]
                     : reg.file == FILE_TTMP  ? target->isa->first_ttmp + reg.index
                     : reg.file == FILE_VGPR  ? CODE_VGPR + reg.index
                     : reg.file == FILE_AGPR  ? CODE_ACC + reg.index
                                              : reg.index;
    // A range may run on into a bank that has no numbers here.
    unsigned room = CODE_VGPR - first % CODE_VGPR, count = reg.count ? reg.count : 1;
    return (Access){(uint16_t)first, (uint8_t)(count < room ? count : room), (uint8_t)use_role(use)};
}

static bool has_label(const Shape *shape) {
    for (unsigned i = 0; i < shape->operand_count; i++) {
        if (shape_slots(shape)[i].accepts & CLASS_BRANCH)
            return true;
    }
    return false;
}

Flow code_flow(const Form *form) {
    Flow flow = isa_rows[form->row].flow;
    return flow == FLOW_NEXT && has_label(form_shape(form)) ? FLOW_BRANCH : flow;
}

uint32_t code_add(Code *code, const Inst *inst, uint32_t offset) {
    Uses uses;
    uses_find(&uses, code->target, inst);
    uint32_t words[INST_MAX_WORDS];
    inst_words(inst, words);
    Step step = {
        .offset = offset,
        .kind = code_kind_of(code, inst, uses.items, uses.count),
        .first_access = code_accesses_count(code),
        .next = NO_STEP,
        .target = NO_STEP,
        .word = words[0],
        .size = inst->size,
        .flow = code_flow(inst->form),
        .access_count = (uint8_t)uses.count,
    };
    for (unsigned i = 0; i < uses.count; i++) {
        Access access = access_of(code->target, &uses.items[i]);
        buffer_add(&code->accesses, &access, sizeof access);
    }
    buffer_add(&code->steps, &step, sizeof step);
    return code_steps_count(code) - 1;
}

// ---- Reading bytes

static uint32_t *step_slot(const Code *code, uint64_t offset) {
    return offset % 4 == 0 && offset < code->step_at.size ? (uint32_t *)(void *)(code->step_at.data + offset) : NULL;
}

uint32_t code_step_at(const Code *code, uint64_t offset) {
    return step_slot(code, offset) ? *step_slot(code, offset) - 1 : NO_STEP;
}

// Adds the instructions from an offset up to one that does not go on, or that is there already. Until all are read, a
// step's `target` is an offset.
static void read_run(Code *code, const uint8_t *bytes, size_t size, uint32_t offset) {
    Inst inst;
    while (step_slot(code, offset) && !*step_slot(code, offset) &&
           isa_decode(code->target, bytes + offset, size - offset, &inst)) {
        uint32_t index = code_add(code, &inst, offset);
        Step *step = &code_steps(code)[index];
        *step_slot(code, offset) = index + 1;
        offset += inst.size;
        if (has_label(form_shape(inst.form))) {
            step->target = offset + 4 * (uint32_t)(int16_t)(inst.code[0] | inst.code[1] << 8);
            buffer_add(&code->pending, &step->target, sizeof step->target);
        }
        if (!flow_goes_on(step->flow))
            break;
    }
}

void code_begin(Code *code, size_t size) {
    code->step_at.size = 0;
    buffer_add_repeated(&code->step_at, 0, size / 4 * 4);
}

void code_read(Code *code, const uint8_t *bytes, size_t size, uint32_t offset) {
    uint32_t first = code_steps_count(code);
    read_run(code, bytes, size, offset);
    while (code->pending.size) {
        code->pending.size -= sizeof offset;
        memcpy(&offset, code->pending.data + code->pending.size, sizeof offset);
        read_run(code, bytes, size, offset);
    }
    for (uint32_t i = first; i < code_steps_count(code); i++) {
        Step *step = &code_steps(code)[i];
        step->next = flow_goes_on(step->flow) ? code_step_at(code, step->offset + step->size) : NO_STEP;
        step->target = step->flow == FLOW_CALL ? NO_STEP : code_step_at(code, step->target);
    }
}

// ---- Blocks

// Sets each step's `block` to whether it starts one.
static void mark_leaders(Step *steps, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        steps[i].block = i == 0 || steps[i - 1].flow != FLOW_NEXT || steps[i - 1].next != i;
    for (uint32_t i = 0; i < count; i++) {
        if (steps[i].target != NO_STEP)
            steps[steps[i].target].block = true;
        if (steps[i].next != NO_STEP && steps[i].next != i + 1)
            steps[steps[i].next].block = true;
    }
}

static void link_predecessors(Code *code) {
    Block *blocks = code_blocks(code);
    uint32_t total = 0;
    for (uint32_t i = 0; i < code_blocks_count(code); i++) {
        blocks[i].first_predecessor = total;
        total += blocks[i].predecessor_count;
        blocks[i].predecessor_count = 0;
    }
    buffer_add_repeated(&code->predecessors, 0, total * sizeof total);
    for (uint32_t i = 0; i < code_blocks_count(code); i++) {
        for (int k = 0; k < 2; k++) {
            if (blocks[i].successors[k] == NO_STEP)
                continue;
            Block *successor = &blocks[blocks[i].successors[k]];
            code_predecessors(code)[successor->first_predecessor + successor->predecessor_count++] = i;
        }
    }
}

void code_link(Code *code) {
    Step *steps = code_steps(code);
    mark_leaders(steps, code_steps_count(code));
    for (uint32_t i = 0; i < code_steps_count(code); i++) {
        if (steps[i].block)
            buffer_add(&code->blocks, &(Block){.first = i}, sizeof(Block));
        steps[i].block = code_blocks_count(code) - 1;
        code_blocks(code)[steps[i].block].count++;
    }
    for (uint32_t i = 0; i < code_blocks_count(code); i++) {
        Block *block = &code_blocks(code)[i];
        const Step *last = &steps[block->first + block->count - 1];
        uint32_t ways[] = {last->next, last->target == last->next ? NO_STEP : last->target};
        for (int k = 0; k < 2; k++) {
            block->successors[k] = ways[k] == NO_STEP ? NO_STEP : steps[ways[k]].block;
            if (ways[k] != NO_STEP)
                code_blocks(code)[block->successors[k]].predecessor_count++;
        }
    }
    link_predecessors(code);
}

static bool step_has(const Code *code, const Step *step, unsigned reg, Role role) {
    const Access *accesses = code_accesses(code) + step->first_access;
    for (unsigned i = 0; i < step->access_count; i++) {
        if (accesses[i].role & role && reg - accesses[i].first < accesses[i].count)
            return true;
    }
    return false;
}

uint32_t code_last_reader(const Code *code, uint32_t index) {
    const Step *steps = code_steps(code);
    const Block *block = &code_blocks(code)[steps[index].block];
    uint32_t last = index;
    for (unsigned reg = 0; reg < CODE_VGPR; reg++) {
        bool is_held = step_has(code, &steps[index], reg, ROLE_WRITE);
        for (uint32_t i = index + 1; is_held && i < block->first + block->count; i++) {
            if (i > last && step_has(code, &steps[i], reg, ROLE_READ))
                last = i;
            is_held = !step_has(code, &steps[i], reg, ROLE_WRITE);
        }
    }
    return last;
}
