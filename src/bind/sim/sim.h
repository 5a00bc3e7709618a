// What the parts of the module tideasm.sim.core share. src/bind/sim/sim.lua describes it.
#ifndef TIDEASM_BIND_SIM_SIM_H
#define TIDEASM_BIND_SIM_SIM_H

#include "bind/bind.h"
#include "sim/float_type.h"
#include "sim/operation.h"
#include "sim/profile.h"

typedef struct ElementType {
    const char *name;
    unsigned bits;
    ValueType holder; // u64 or i64 for an integer, and f64 for a float
    FloatType floats; // of a float of fewer than 64 bits
} ElementType;

// The type that the argument at `index` names.
const ElementType *sim_check_type(lua_State *L, int index);
// Pushes the number that the low bits hold.
void sim_push_element(lua_State *L, const ElementType *type, uint64_t bits);

typedef struct SimBuffer {
    const ElementType *type;
    size_t length;
    uint8_t *bytes;    // they follow it, unless they are borrowed
    bool is_read_only; // for kernels
} SimBuffer;

// Elements of 4 and 6 bits are packed, from the low bits of each byte up.
static inline size_t sim_bytes_of(const ElementType *type, size_t length) {
    return (length * type->bits + 7) / 8;
}

#define SIM_BUFFER "tideasm.sim buffer"

// Pushes a buffer of bytes that are the host's, which must not be used once the host has them back.
void sim_push_borrowed(lua_State *L, void *bytes, size_t size, bool is_read_only);

// Adds the fields for buffers to the table on the top of the stack.
void sim_open_buffers(lua_State *L);

// A run's userdata. It is also what the callbacks get, and then stands for the wave that is `traced`.
typedef struct SimRun {
    Machine machine; // the first member, so that a wave leads to its run
    Heap heap;       // its context is the thread that runs it
    Buffer text;
    Profile profile;
    uint8_t *image;
    const Wave *traced;
    bool has_faulted; // what was raised is a fault of the kernel, and no error of the trace callback
} SimRun;

#define SIM_RUN "tideasm.sim wave"

// The `__index` of a run.
int sim_index_wave(lua_State *L);

// Pushes the instruction at an address as text, or nil if none is there.
void sim_push_text(lua_State *L, SimRun *run, uint64_t address);

// Adds what the profile has found to the counts on the top of the stack.
void sim_add_profile(lua_State *L, SimRun *run);

// Pushes the table for the cause of a fault, or nil.
void sim_push_cause(lua_State *L, SimRun *run);

extern const char *const sim_tally_names[], *const sim_space_names[];

#endif
