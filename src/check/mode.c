#include "check/mode.h"

#include "isa/field.h"

// The low 8 bits of a mode are as s_set_vgpr_msb has them, and the two of the scheduling mode follow.
enum {
    BANK_BITS = 0xff,
    SCHEDULING_SHIFT = 8,
    SCHEDULING_BITS = 3 << SCHEDULING_SHIFT,
    EXPERT = 2 << SCHEDULING_SHIFT
};

enum { HWREG_MODE = 1, HWREG_SCHED_MODE = 26, MODE_BANKS_SHIFT = 12 };

// The bits that are 0 on some path, and those that are 1 on some path. Where no path leads there are neither.
typedef struct Mode {
    uint16_t zeros, ones;
} Mode;

static Mode known(unsigned mask, unsigned value) {
    return (Mode){(uint16_t)(mask & ~value), (uint16_t)(mask & value)};
}

static unsigned bits_of(Mode mode) {
    return mode.zeros | mode.ones;
}

// MODE has the destination's bank first, and s_set_vgpr_msb has it last.
static unsigned banks_in(uint64_t hwreg) {
    unsigned banks = hwreg >> MODE_BANKS_SHIFT & BANK_BITS;
    return (banks >> 2 | banks << 6) & BANK_BITS;
}

// The bits that an instruction sets.
static Mode setting_of(const Target *target, const CodeClass *code_class) {
    if (form_is(code_class->form, TRAIT_VGPR_MSB))
        return known(BANK_BITS, code_class->immediate);
    if (!form_is(code_class->form, TRAIT_SETREG))
        return (Mode){0};
    unsigned id = code_class->immediate & 63, offset = code_class->immediate >> 6 & 31;
    uint64_t field = low_bits((code_class->immediate >> 11) + 1) << offset;
    uint64_t value = (uint64_t)code_class->words[1] << offset;
    bool has_value = form_shape(code_class->form)->format == FORMAT_SOPK_IMM32;
    Mode setting = {0};
    if (id == HWREG_SCHED_MODE)
        setting = known(field << SCHEDULING_SHIFT & SCHEDULING_BITS, (unsigned)value << SCHEDULING_SHIFT);
    else if (id == HWREG_MODE && has_value && target_has(target, FEATURE_SETREG_SETS_BANKS))
        setting = known(BANK_BITS, banks_in(code_class->words[1]));
    else if (id == HWREG_MODE && target_has(target, FEATURE_VGPR_BANKS))
        setting = known(banks_in(field), banks_in(value));
    return has_value ? setting : (Mode){(uint16_t)bits_of(setting), (uint16_t)bits_of(setting)};
}

static Mode mode_after(const Code *code, const CodeNode *node, Mode mode) {
    Mode setting = setting_of(code->target, &code_classes(code)[node->class_id]);
    // Functions are called and return with the banks at 0. Nothing says what one does that is called otherwise.
    if (node->flow == FLOW_CALL && mode.ones & BANK_BITS)
        setting = (Mode){BANK_BITS, BANK_BITS};
    unsigned kept = ~bits_of(setting);
    return (Mode){(uint16_t)((mode.zeros & kept) | setting.zeros), (uint16_t)((mode.ones & kept) | setting.ones)};
}

static Mode *entry_of(const Code *code, uint32_t block) {
    return (Mode *)(void *)code->modes.data + block;
}

static void hand_on(Code *code, uint32_t block, Mode mode) {
    Mode *entry = entry_of(code, block);
    if (mode.zeros & ~entry->zeros || mode.ones & ~entry->ones) {
        *entry = (Mode){entry->zeros | mode.zeros, entry->ones | mode.ones};
        buffer_add(&code->worklist, &block, sizeof block);
    }
}

// A block is visited again only when it gains a bit.
static void start_at(Code *code, uint32_t first) {
    hand_on(code, first, known(BANK_BITS | SCHEDULING_BITS, 0));
    while (code->worklist.size) {
        uint32_t index = worklist_pop(&code->worklist);
        const BasicBlock *block = &code_blocks(code)[index];
        Mode mode = *entry_of(code, index);
        for (uint32_t i = 0; i < block->count; i++)
            mode = mode_after(code, &code_nodes(code)[block->first + i], mode);
        for (const uint32_t *next = block->successors; next < block->successors + 2; next++) {
            if (*next != NO_NODE)
                hand_on(code, *next, mode);
        }
    }
}

// The nops that align a label are no way into it.
static bool is_padding(const Code *code, const BasicBlock *block) {
    for (uint32_t i = 0; i < block->count; i++) {
        const Form *form = code_classes(code)[code_nodes(code)[block->first + i].class_id].form;
        if (!form_is(form, TRAIT_NOP) && !form_is(form, TRAIT_CODE_END))
            return false;
    }
    return true;
}

static void apply(Code *code, CodeNode *node, Mode mode) {
    node->mode = mode.ones & EXPERT ? NODE_IS_EXPERT : 0;
    for (unsigned i = 0; mode.ones & BANK_BITS && i < node->access_count; i++) {
        const Use *use = &code_classes(code)[node->class_id].uses[i];
        RegisterAccess *access = &code_accesses(code)[node->first_access + i];
        if (use->reg.file != FILE_VGPR)
            continue;
        if (slot_bank(use->slot, mode.zeros & mode.ones)) {
            *access = (RegisterAccess){CODE_VGPR, 0, access->role};
            node->mode |= NODE_LACKS_BANK;
            continue;
        }
        access->first += VGPRS_IN_BANK * slot_bank(use->slot, mode.ones);
        if (access->first + access->count > CODE_AGPR)
            access->count = (uint8_t)(CODE_AGPR - access->first);
    }
}

void modes_follow(Code *code) {
    bool is_ever_set = false;
    for (uint32_t i = 0; target_has(code->target, FEATURE_EXPERT_SCHEDULING) && i < code_classes_count(code); i++)
        is_ever_set |= setting_of(code->target, &code_classes(code)[i]).ones != 0;
    if (!is_ever_set)
        return;
    const BasicBlock *blocks = code_blocks(code);
    uint32_t count = code_blocks_count(code);
    buffer_add_repeated(&code->modes, 0, count * sizeof(Mode));
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || (!blocks[i].predecessor_count && !is_padding(code, &blocks[i])))
            start_at(code, i);
    }
    // What is left starts with a loop, or after padding.
    for (uint32_t i = 0; i < count; i++) {
        if (!bits_of(*entry_of(code, i)) && !is_padding(code, &blocks[i]))
            start_at(code, i);
    }
    for (uint32_t i = 0; i < count; i++) {
        Mode mode = *entry_of(code, i);
        for (uint32_t at = blocks[i].first; at < blocks[i].first + blocks[i].count; at++) {
            apply(code, &code_nodes(code)[at], mode);
            mode = mode_after(code, &code_nodes(code)[at], mode);
        }
    }
}
