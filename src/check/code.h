// Code: instructions with their control-flow graph, as the checker's analyses read them.
//
// The analyses know no instruction by name. Instructions that are alike in all but their register numbers and offsets
// share a Kind, and Lua says of each kind what it means to an analysis.
#ifndef TIDEASM_CHECK_CODE_H
#define TIDEASM_CHECK_CODE_H

#include "base/buffer.h"
#include "isa/uses.h"

#define NO_STEP UINT32_MAX

// The registers of a Use, by their codes in a source field: scalars below CODE_VGPR, then VGPRs, then AGPRs from
// CODE_ACC.
typedef struct Access {
    uint16_t first;
    uint8_t count;
    uint8_t role; // a Role
} Access;

Flow code_flow(const Form *form);

static inline bool flow_goes_on(Flow flow) {
    return flow != FLOW_JUMP && flow != FLOW_LEAVE && flow != FLOW_END;
}

// One instruction. `next` and `target` are NO_STEP where there is none, or it lies outside the code or does not decode.
typedef struct Step {
    uint32_t offset; // in bytes; in a stream, the position in its list
    uint32_t kind;
    uint32_t first_access; // its kind says how many it has, and what each is
    uint32_t next, target;
    uint32_t block;
    uint32_t word; // the first of its encoding
    uint8_t size, flow;
    uint8_t access_count;
} Step;

// Steps `first` to `first + count - 1` run one after another. A block that no other leads to starts with nothing
// outstanding, and a call ends its block.
typedef struct Block {
    uint32_t first, count;
    uint32_t first_predecessor, predecessor_count;
    uint32_t successors[2]; // blocks, or NO_STEP
} Block;

typedef struct Kind {
    const Form *form;               // of the X half, if it is a dual instruction
    uint32_t step;                  // the first of the kind
    uint32_t words[INST_MAX_WORDS]; // of that one
    uint32_t immediate;
    bool has_immediate;
    unsigned use_count;
    Use uses[MOST_USES]; // with the registers of that one
} Kind;

// It must belong to something that outlives an unwinding heap.
typedef struct Code {
    const Target *target;
    Heap *heap;
    Buffer steps, accesses, blocks, predecessors, kinds;
    Buffer keys;    // of the kinds
    Buffer lookup;  // a hash table over those
    Buffer step_at; // while bytes are read: for each word, one more than the step that starts there
    Buffer pending; // offsets that are still to be read
} Code;

#define CODE_ARRAY(Type, name)                                                                                         \
    static inline Type *code_##name(const Code *code) {                                                                \
        return (Type *)(void *)code->name.data;                                                                        \
    }                                                                                                                  \
    static inline uint32_t code_##name##_count(const Code *code) {                                                     \
        return (uint32_t)(code->name.size / sizeof(Type));                                                             \
    }
// NOLINTBEGIN(bugprone-macro-parentheses)
CODE_ARRAY(Step, steps)
CODE_ARRAY(Access, accesses)
CODE_ARRAY(Block, blocks)
CODE_ARRAY(uint32_t, predecessors)
CODE_ARRAY(Kind, kinds)
// NOLINTEND(bugprone-macro-parentheses)

void code_init(Code *code, const Target *target, Heap *heap);
void code_free(Code *code);

// Adds an encoded instruction that leads nowhere yet, and returns its step.
uint32_t code_add(Code *code, const Inst *inst, uint32_t offset);

// Turns to other bytes. No path leads from what has been read so far into them.
void code_begin(Code *code, size_t size);
// Adds all that can be reached from an offset in those bytes.
void code_read(Code *code, const uint8_t *bytes, size_t size, uint32_t offset);
// The step that code_read has found at an offset, or NO_STEP.
uint32_t code_step_at(const Code *code, uint64_t offset);

// Makes the blocks, once all steps have their `next` and `target`.
void code_link(Code *code);

// The last step of its block that needs a scalar result of this one as it was made, or that step itself.
uint32_t code_last_reader(const Code *code, uint32_t index);

// Whether kinds differ by this modifier. Wide ones, such as offsets, would make too many.
bool kind_has_modifier(const Option *option);

// For the parts of this module: the kind of an instruction whose accesses are `uses`.
uint32_t code_kind_of(Code *code, const Inst *inst, const Use *uses, unsigned use_count);

#endif
