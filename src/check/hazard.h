// Hazards: pairs of instructions that must not stand close together. The rules are data, from lua/tideasm/check/.
#ifndef TIDEASM_CHECK_HAZARD_H
#define TIDEASM_CHECK_HAZARD_H

#include "check/code.h"

enum { MOST_HAZARD_RULES = 64, MOST_HAZARD_FIXITS = 8 };

// What one class of instruction is to one rule.
typedef struct HazardRole {
    uint32_t first, second; // a bit for each access by which it is the first, or the second
    uint8_t reach;          // as the first: the greatest distance that a second can need; 0 if it only hides others
    uint8_t weight;         // between the two: the distance that it makes, or 255 if it ends the hazard
    uint8_t busy;           // the wait states for which it holds back the next instruction that has some too
} HazardRole;

typedef struct HazardRule {
    const HazardRole *roles; // by class
    uint8_t fixit;           // 0 for s_nop; rules with the same other fix-it share another number
    bool shares_registers;   // the two must touch the same register
    RegisterAccess stand_in; // if it has a count, the second is taken to use these registers and not its own
} HazardRule;

typedef struct Hazard {
    unsigned rule;
    uint32_t first, second;   // nodes; `first` is NO_NODE if the search was cut short, and the worst is assumed
    RegisterAccess registers; // that they share, or else those of the first
    bool is_exact;            // both name the same range
    unsigned distance, need;
} Hazard;

typedef struct HazardSearch {
    const HazardRule *rules;
    unsigned rule_count;
    // Asked of each pair that is within the first's reach.
    unsigned (*need)(void *context, const Hazard *hazard);
    void (*report)(void *context, const Hazard *hazard);
    void *context;
    Buffer *scratch;      // three empty ones
    bool is_conservative; // the fix-it for a search that is cut short will be applied too
} HazardSearch;

// Reports, for each node and fix-it, the hazard that lacks most. It goes on as if that fix-it had been applied.
void hazards_find(const Code *code, const HazardSearch *search);

#endif
