// Gaps: the bytes of a section whose number is not final when they are added.
//
// gfx10.1 mishandles a branch whose offset is 0x3f. As in llvm-mc, s_nop 0 follows such a branch, and any whose offset
// is left to the linker. So there a branch to a label opens a gap, and so does each alignment and .org after it.
// So does each in a subsection.
// Offsets count the bytes as they were added until gaps_close, which moves all that follows a gap.
#ifndef TIDEASM_UNIT_GAP_H
#define TIDEASM_UNIT_GAP_H

#include "unit/unit.h"

enum { FAULTY_BRANCH_OFFSET = 0x3f };

// Whether the instruction is a branch that the target mishandles at that offset.
bool gap_is_faulty_branch(const Target *target, const Inst *inst);

typedef struct Gap {
    uint32_t end; // offset + added, by which gaps are searched
    enum { GAP_BRANCH, GAP_ALIGNMENT, GAP_ORG } kind;
    uint32_t base;         // of a .org: the gaps before the label that its target counts from
    bool is_absolute;      // of a .org: its target counts from no label
    uint32_t lead;         // of such a one in a subsection: the bytes before that, which `added` did not count
    int64_t offset, added; // where it starts and how many bytes it had, as they were added
    int64_t size, shift;   // how many it has, and how far that and the earlier gaps move what follows
    const Expr *target;    // of a branch
    uint64_t alignment;
    Padding padding;
    Location location;
} Gap;

// Opens it at the end of the current section, after a branch or before `added` bytes of padding, and sets its `offset`,
// `end` and `location`.
void gap_add(Unit *unit, Gap *gap);

// How many gaps the section has, while they are open.
uint32_t gaps_count(const Unit *unit, const Section *section);

// What the gaps between two labels of a section add to `plus - minus`, as far as is known now. It is an error at the
// current location if a later label changes that.
int64_t gaps_commit(Unit *unit, const Symbol *plus, const Symbol *minus);

// Adds the gaps of a subsection, whose `start` is set, to those of its section.
void gaps_join(Section *part);

// Gives every gap its size. Call it once, after the last statement.
void gaps_close(Unit *unit);

// How many gaps lie before the byte that was added at this offset.
uint32_t gaps_before(const Section *section, uint64_t offset);
// How far the section's first `count` gaps move what follows them.
int64_t gaps_shift(const Section *section, uint32_t count);
// Where the byte that was added at this offset of a section or a subsection lies, once the gaps are closed.
uint32_t gaps_moved(Section *section, uint64_t offset);

#endif
