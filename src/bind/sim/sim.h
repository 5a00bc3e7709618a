// What the parts of the module tideasm.sim.core share. src/bind/sim/sim.lua describes it.
#ifndef TIDEASM_BIND_SIM_SIM_H
#define TIDEASM_BIND_SIM_SIM_H

#include "bind/bind.h"
#include "sim/machine.h"

typedef enum ElementReading { AS_UNSIGNED, AS_SIGNED, AS_F16, AS_BF16, AS_F32, AS_F64 } ElementReading;

typedef struct ElementType {
    const char *name;
    unsigned size;
    ElementReading reading;
} ElementType;

// The type that the argument at `index` names.
const ElementType *sim_check_type(lua_State *L, int index);
// Pushes the number that the low bits hold.
void sim_push_element(lua_State *L, const ElementType *type, uint64_t bits);

typedef struct SimBuffer {
    const ElementType *type;
    size_t length;
    uint8_t bytes[];
} SimBuffer;

// NULL if the value is no buffer.
SimBuffer *sim_to_buffer(lua_State *L, int index);
// Adds the functions for buffers to the table on the top of the stack.
void sim_open_buffers(lua_State *L);

// A run's userdata. It is also what the trace callback gets, and then stands for the wave that is `traced`.
typedef struct SimRun {
    Machine machine;
    Heap heap; // its context is the thread that runs it
    Buffer text;
    uint8_t *image;
    const Wave *traced;
    bool has_faulted; // what was raised is a fault of the kernel, and no error of the trace callback
} SimRun;

#define SIM_RUN "tideasm.sim wave"

// Pushes the text of the instruction that a wave is at, or nil if it is at none; and its offset in the code object.
void sim_push_location(lua_State *L, SimRun *run, const Wave *wave);
// Pushes the workgroup's id, as a list.
void sim_push_group(lua_State *L, const Machine *machine);
// The `__index` of a run.
int sim_index_wave(lua_State *L);

extern const char *const sim_tally_names[];

#endif
