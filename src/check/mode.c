#include "check/mode.h"

#include "isa/mode.h"

static Mode node_after(const Code *code, const CodeNode *node, Mode mode) {
    const CodeClass *code_class = &code_classes(code)[node->class_id];
    return mode_after(code->target, code_class->form, code_class->words, mode);
}

// Where no path leads, a mode has no bits.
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
    hand_on(code, first, mode_known(BANK_BITS | SCHEDULING_BITS, 0));
    while (code->worklist.size) {
        uint32_t index = worklist_pop(&code->worklist);
        const BasicBlock *block = &code_blocks(code)[index];
        Mode mode = *entry_of(code, index);
        for (uint32_t i = 0; i < block->count; i++)
            mode = node_after(code, &code_nodes(code)[block->first + i], mode);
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
    if (!(mode.ones & BANK_BITS))
        return;
    // Other nodes may share its accesses.
    size_t size = node->access_count * sizeof(RegisterAccess);
    buffer_reserve(&code->accesses, size);
    uint32_t own = code_accesses_count(code);
    buffer_add(&code->accesses, &code_accesses(code)[node->first_access], size);
    node->first_access = own;
    for (unsigned i = 0; i < node->access_count; i++) {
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
        is_ever_set |= mode_setting(code->target, code_classes(code)[i].form, code_classes(code)[i].words).ones != 0;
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
        if (!mode_bits(*entry_of(code, i)) && !is_padding(code, &blocks[i]))
            start_at(code, i);
    }
    for (uint32_t i = 0; i < count; i++) {
        Mode mode = *entry_of(code, i);
        for (uint32_t at = blocks[i].first; at < blocks[i].first + blocks[i].count; at++) {
            apply(code, &code_nodes(code)[at], mode);
            mode = node_after(code, &code_nodes(code)[at], mode);
        }
    }
}
