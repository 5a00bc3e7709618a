// Targets: a processor, and the modes that -mattr or a target id choose on it.
#ifndef TIDEASM_ISA_TARGET_H
#define TIDEASM_ISA_TARGET_H

#include <stdbool.h>
#include <stdint.h>

#include "gen/isa_ids.h"

typedef struct Processor {
    char name[16];      // as -mcpu takes it: "bonaire"
    char canonical[16]; // as a target id has it: "gfx704"
    uint8_t major, minor, stepping;
    uint8_t elf_machine;     // EF_AMDGPU_MACH
    uint8_t generic_version; // 0 unless it is a *-generic one
    uint8_t isa;             // which of the distinct instruction sets it has
    uint64_t features[3];
} Processor;

// In the order of the two-bit values that an ELF header gives xnack and sramecc.
typedef enum Setting { SETTING_UNSUPPORTED, SETTING_ANY, SETTING_OFF, SETTING_ON } Setting;

typedef struct Target {
    const Processor *processor;
    const struct Isa *isa;
    uint64_t selector; // the bits that a form must have to exist here: the instruction set and the modes
    uint8_t wave_size;
    bool true16, cumode, tgsplit;
    Setting wave32_asked;
    bool wave64_asked;
    bool either_mask; // both wave sizes were asked for
    Setting xnack, sramecc;
} Target;

// The processors in order, then NULL.
const Processor *target_processor(unsigned index);

// Sets up the processor of that name in its default modes. False if there is none.
bool target_init(Target *target, const char *name);

// Applies one -mattr feature, given without its sign. False if the name is unknown. As in llvm-mc, asking for xnack
// or sramecc where it is SETTING_UNSUPPORTED changes nothing.
bool target_set(Target *target, const char *feature, bool on);

// The names that target_set knows, then NULL.
const char *target_attribute(unsigned index);

static inline bool target_has(const Target *target, Feature feature) {
    return target->processor->features[feature / 64] >> feature % 64 & 1;
}

// The same by the feature's name in lua/isa/features.lua. False for a name that is not there.
bool target_has_named(const Target *target, const char *feature);

// How many values the constant bus carries for one instruction.
static inline unsigned target_constant_bus(const Target *target) {
    return target_has(target, FEATURE_WIDE_BUS) ? 2 : 1;
}

#endif
