// The named warnings, and the level of each.
#ifndef TIDEASM_DIAG_WARNING_H
#define TIDEASM_DIAG_WARNING_H

#include <stdbool.h>
#include <stdint.h>

// What turns a warning on, beside its name: nothing, -Wall or -Wextra. Each group includes those before it.
typedef enum WarningGroup { GROUP_DEFAULT, GROUP_ALL, GROUP_EXTRA } WarningGroup;

typedef struct Warning {
    const char *name;
    const char *meaning;
    WarningGroup group;
    bool is_checked; // it comes from the checker, once the unit is finished
} Warning;

typedef enum WarningLevel { WARNING_OFF, WARNING_ON, WARNING_FATAL } WarningLevel;

enum { WARNINGS_MAX = 64 };

// What is turned off: a bit for each warning by its index, and from WARNINGS_MAX on one for each hazard rule.
enum { MUTING_WORDS = 4 };
typedef struct Muting {
    uint64_t words[MUTING_WORDS];
} Muting;

static inline bool muting_has(const Muting *muting, unsigned bit) {
    return muting->words[bit / 64] >> bit % 64 & 1;
}

// The warnings in order, then NULL.
const Warning *warning_at(unsigned index);

// Its index in that order, which is past the last if there is no such warning.
unsigned warning_index(const char *name);

#endif
