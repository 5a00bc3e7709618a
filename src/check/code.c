// From instructions to nodes, and from nodes to blocks.
#include "check/code.h"

#include "check/mode.h"
#include "isa/field.h"
#include "isa/register.h"

#define EACH_BUFFER(code)                                                                                              \
    {                                                                                                                  \
        &(code)->nodes, &(code)->accesses, &(code)->blocks, &(code)->classes, &(code)->keys, &(code)->lookup,          \
            &(code)->node_at, &(code)->modes, &(code)->worklist, &(code)->memo                                         \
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

static RegisterAccess access_of(const Target *target, const Use *use) {
    Register reg = use->reg;
    unsigned first = reg.file == FILE_SPECIAL ? target->isa->special_codes[reg.index]
                     : reg.file == FILE_TTMP  ? target->isa->first_ttmp + reg.index
                     : reg.file == FILE_VGPR  ? CODE_VGPR + reg.index
                     : reg.file == FILE_AGPR  ? CODE_AGPR + reg.index
                                              : reg.index;
    return (RegisterAccess){(uint16_t)first, reg.count ? reg.count : 1, (uint8_t)use_role(use)};
}

bool form_has_label(const Form *form) {
    const Shape *shape = form_shape(form);
    for (unsigned i = 0; i < shape->operand_count; i++) {
        if (shape_slots(shape)[i].accepts & CLASS_BRANCH)
            return true;
    }
    return false;
}

uint32_t code_add(Code *code, const Inst *inst, uint32_t offset) {
    Uses uses;
    uses_find(&uses, code->target, inst);
    uint32_t words[INST_MAX_WORDS];
    inst_words(inst, words);
    CodeNode node = {
        .offset = offset,
        .class_id = code_class_of(code, inst, uses.items, uses.count),
        .first_access = code_accesses_count(code),
        .next = NO_NODE,
        .target = NO_NODE,
        .word = words[0],
        .size = inst->size,
        .flow = form_flow(inst->form),
        .access_count = (uint8_t)uses.count,
    };
    for (unsigned i = 0; i < uses.count; i++) {
        RegisterAccess access = access_of(code->target, &uses.items[i]);
        buffer_add(&code->accesses, &access, sizeof access);
    }
    buffer_add(&code->nodes, &node, sizeof node);
    return code_nodes_count(code) - 1;
}

// ---- Reading bytes

enum { MOST_MEMO_SIZE = 1 << 18 };

// In `node_at`, for bytes that are no instruction.
#define SKIPPED UINT32_MAX

static uint32_t *node_slot(const Code *code, uint64_t offset) {
    return offset % 4 == 0 && offset < code->node_at.size ? (uint32_t *)(void *)(code->node_at.data + offset) : NULL;
}

uint32_t code_node_at(const Code *code, uint64_t offset) {
    const uint32_t *slot = node_slot(code, offset);
    return slot && *slot != SKIPPED ? *slot - 1 : NO_NODE;
}

// The entry of the memo for an instruction, by its first two words at most.
static inline uint32_t *memo_entry(const Code *code, const uint8_t *bytes, size_t size) {
    uint64_t words = 0;
    memcpy(&words, bytes, size < sizeof words ? sizeof(uint32_t) : sizeof words);
    uint64_t hash = (words ^ words >> 29) * 0x9e3779b97f4a7c15 >> 32;
    return (uint32_t *)(void *)code->memo.data + (hash & (code->memo.size / sizeof(uint32_t) - 1));
}

// An earlier node that has the same encoding as the bytes at an offset, if that has `length` bytes or more.
static inline const CodeNode *find_twin(const Code *code, const uint8_t *bytes, size_t size, uint32_t offset,
                                        unsigned length) {
    uint32_t entry = size - offset >= length ? *memo_entry(code, bytes + offset, length) : 0;
    const CodeNode *twin = entry ? &code_nodes(code)[entry - 1] : NULL;
    if (!twin || twin->size < length || twin->size > size - offset ||
        memcmp(bytes + twin->offset, bytes + offset, length) != 0)
        return NULL;
    return twin->size == length || memcmp(bytes + twin->offset, bytes + offset, twin->size) == 0 ? twin : NULL;
}

static uint32_t add_copy(Code *code, CodeNode node, uint32_t offset) {
    node.offset = offset;
    node.next = node.target = NO_NODE;
    node.lds_block = 0; // It comes from the source location, not from the encoding.
    buffer_add(&code->nodes, &node, sizeof node);
    return code_nodes_count(code) - 1;
}

// Adds the instruction at an offset, or returns NO_NODE. Unrolled code repeats most of its instructions to the bit, so
// each encoding is decoded once.
static uint32_t read_node(Code *code, const uint8_t *bytes, size_t size, uint32_t offset) {
    const CodeNode *twin = find_twin(code, bytes, size, offset, 4);
    if (twin || (twin = find_twin(code, bytes, size, offset, 8)))
        return add_copy(code, *twin, offset);
    Inst inst;
    if (!isa_decode(code->target, bytes + offset, size - offset, &inst))
        return NO_NODE;
    uint32_t index = code_add(code, &inst, offset);
    if (!form_is(inst.form, TRAIT_PREFIX))
        *memo_entry(code, bytes + offset, inst.size) = index + 1;
    return index;
}

// Adds the instructions from an offset up to one that does not go on, or that is there already. Until all are read, a
// node's `target` is an offset. Nothing says what unknown bytes do, so no edge leads across them.
static void read_run(Code *code, const uint8_t *bytes, size_t size, uint32_t offset) {
    while (node_slot(code, offset) && !*node_slot(code, offset)) {
        uint32_t index = read_node(code, bytes, size, offset);
        if (index == NO_NODE) {
            *node_slot(code, offset) = SKIPPED;
            offset += (uint32_t)isa_length(code->target, bytes + offset, size - offset);
            continue;
        }
        CodeNode *node = &code_nodes(code)[index];
        *node_slot(code, offset) = index + 1;
        offset += node->size;
        if (node->flow == FLOW_NEXT)
            continue;
        if (form_has_label(code_classes(code)[node->class_id].form)) {
            node->target = offset + 4 * (uint32_t)(int16_t)node->word;
            buffer_add(&code->worklist, &node->target, sizeof node->target);
        }
        if (!flow_goes_on(node->flow))
            break;
    }
}

void code_begin(Code *code, size_t size) {
    size_t memo_size = sizeof(uint32_t);
    while (memo_size < size / 2 && memo_size < MOST_MEMO_SIZE)
        memo_size *= 2;
    code->node_at.size = code->memo.size = 0;
    buffer_add_repeated(&code->node_at, 0, size / 4 * 4);
    buffer_add_repeated(&code->memo, 0, memo_size);
    // Room that is never used costs nothing, and growing would copy.
    buffer_reserve(&code->nodes, size / 8 * sizeof(CodeNode));
}

void code_read(Code *code, const uint8_t *bytes, size_t size, uint32_t offset) {
    uint32_t first = code_nodes_count(code);
    read_run(code, bytes, size, offset);
    while (code->worklist.size)
        read_run(code, bytes, size, worklist_pop(&code->worklist));
    for (uint32_t i = first; i < code_nodes_count(code); i++) {
        CodeNode *node = &code_nodes(code)[i];
        node->next = flow_goes_on(node->flow) ? code_node_at(code, node->offset + node->size) : NO_NODE;
        node->target = node->flow == FLOW_CALL ? NO_NODE : code_node_at(code, node->target);
    }
}

// ---- Blocks

// Sets each node's `block` to whether it starts one.
static void mark_leaders(CodeNode *nodes, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        nodes[i].block = i == 0 || nodes[i - 1].flow != FLOW_NEXT || nodes[i - 1].next != i;
    for (uint32_t i = 0; i < count; i++) {
        if (nodes[i].target != NO_NODE)
            nodes[nodes[i].target].block = true;
        if (nodes[i].next != NO_NODE && nodes[i].next != i + 1)
            nodes[nodes[i].next].block = true;
    }
}

void code_link(Code *code) {
    CodeNode *nodes = code_nodes(code);
    mark_leaders(nodes, code_nodes_count(code));
    for (uint32_t i = 0; i < code_nodes_count(code); i++) {
        if (nodes[i].block)
            buffer_add(&code->blocks, &(BasicBlock){.first = i, .first_edge = NO_NODE}, sizeof(BasicBlock));
        nodes[i].block = code_blocks_count(code) - 1;
        code_blocks(code)[nodes[i].block].count++;
    }
    // Backwards, so that each list of edges is in the order of the code.
    for (uint32_t i = code_blocks_count(code); i-- > 0;) {
        BasicBlock *block = &code_blocks(code)[i];
        const CodeNode *last = &nodes[block->first + block->count - 1];
        uint32_t ways[] = {last->next, last->target == last->next ? NO_NODE : last->target};
        for (unsigned k = 0; k < 2; k++) {
            block->successors[k] = ways[k] == NO_NODE ? NO_NODE : nodes[ways[k]].block;
            if (ways[k] == NO_NODE)
                continue;
            BasicBlock *successor = &code_blocks(code)[block->successors[k]];
            block->next_edges[k] = successor->first_edge;
            successor->first_edge = 2 * i + k;
            successor->predecessor_count++;
        }
    }
    modes_follow(code);
}

bool code_touches(const Code *code, uint32_t index, RegisterAccess registers) {
    const CodeNode *node = &code_nodes(code)[index];
    for (unsigned i = 0; i < node->access_count; i++) {
        RegisterAccess access = code_accesses(code)[node->first_access + i];
        if (access.role & registers.role && accesses_overlap(access, registers))
            return true;
    }
    return false;
}

// The last node of the block that reads a scalar result of this one, or this one if there is none.
static uint32_t last_reader(const Code *code, uint32_t index) {
    const BasicBlock *block = &code_blocks(code)[code_nodes(code)[index].block];
    uint32_t last = index;
    for (unsigned reg = 0; reg < CODE_VGPR; reg++) {
        RegisterAccess read = {(uint16_t)reg, 1, ROLE_READ}, write = {(uint16_t)reg, 1, ROLE_WRITE};
        bool is_live = code_touches(code, index, write);
        for (uint32_t i = index + 1; is_live && i < block->first + block->count; i++) {
            if (i > last && code_touches(code, i, read))
                last = i;
            is_live = !code_touches(code, i, write);
        }
    }
    return last;
}

bool code_is_after_getpc(const Code *code, uint32_t index) {
    // Compilers put only a few instructions between it and its uses.
    enum { REACH = 32 };
    for (uint32_t at = index; at-- > 0 && index - at <= REACH;) {
        if (form_is(code_classes(code)[code_nodes(code)[at].class_id].form, TRAIT_GETPC) &&
            last_reader(code, at) >= index)
            return true;
    }
    return false;
}
