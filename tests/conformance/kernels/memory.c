// What the work-items of a group share: the LDS, global memory and atomics.
#include "case.h"

GROUP_CASE(ids, u32, u32) {
#ifdef __AMDGCN__
    u32 sizes = __builtin_amdgcn_workgroup_size_x() | __builtin_amdgcn_workgroup_size_y() << 4 |
                __builtin_amdgcn_workgroup_size_z() << 8;
    u32 grid = __builtin_amdgcn_grid_size_x() + 3 * __builtin_amdgcn_grid_size_y() + 5 * __builtin_amdgcn_grid_size_z();
#endif
    return local_id() | group_id() << 7 | ON_GPU(sizes, 0x448) << 11 | ON_GPU(grid, 32 + 3 * 8 + 5 * 8) << 24;
}

// Each work-item stores a value, and loads those of three others.
#define EXCHANGE(slots)                                                                                                \
    slots[local_id()] = a;                                                                                             \
    barrier();                                                                                                         \
    u32 near = local_id() % 32;                                                                                        \
    return slots[BITS(u8, b) % GROUP_SIZE] ^ slots[near + 1] ^ slots[near + 64]
#define WIDTH(R, T)                                                                                                    \
    GROUP_CASE(lds_##T, R, T) {                                                                                        \
        IN_LDS T slots[GROUP_SIZE];                                                                                    \
        EXCHANGE(slots);                                                                                               \
    }                                                                                                                  \
    GROUP_CASE(global_##T, R, T) {                                                                                     \
        GLOBAL T *slots = (GLOBAL T *)spare;                                                                           \
        EXCHANGE(slots);                                                                                               \
    }
WIDTH(u32, u8)
WIDTH(i32, i8)
WIDTH(u32, u16)
WIDTH(i32, i16)
WIDTH(u32, u32)
WIDTH(u64, u64)
WIDTH(u32x4, u32x4)

// Loads into one half of a register, and stores from its high half.
#define HALVES(halves, bytes)                                                                                          \
    halves[local_id()] = a[1], bytes[local_id()] = (i8)b[1];                                                           \
    barrier();                                                                                                         \
    return (i16x2){c[0], halves[b[0] & 127]} ^ (i16x2) { bytes[a[0] & 127], c[1] } * 3 ^                               \
           (i16x2) { a[0], bytes[c[0] & 127] }
GROUP_CASE(lds_halves, i16x2, i16x2) {
    IN_LDS i16 halves[GROUP_SIZE];
    IN_LDS i8 bytes[GROUP_SIZE];
    HALVES(halves, bytes);
}

GROUP_CASE(global_halves, i16x2, i16x2) {
    HALVES(((GLOBAL i16 *)spare), ((GLOBAL i8 *)spare + 512));
}

GROUP_CASE(unaligned, u64, u64) {
    typedef struct __attribute__((packed)) {
        u8 tag;
        u64 value;
        u16 tail;
    } Packed;
    GLOBAL Packed *records = (GLOBAL Packed *)spare;
    records[local_id()].value = a, records[local_id()].tail = (u16)c;
    barrier();
    return records[b % GROUP_SIZE].value + records[c % GROUP_SIZE].tail;
}

GROUP_CASE(scan, u64, u64) {
    IN_LDS u64 sums[GROUP_SIZE];
    u32 id = local_id();
    for (u32 step = 1; step < GROUP_SIZE; step *= 2) {
        sums[id] = a;
        barrier();
        a += id >= step ? sums[id - step] : 0;
        barrier();
    }
    return a;
}

CALLED u32 through(u32 *pointer, u32 value) {
    u32 old = *pointer;
    *pointer = old * 3 + value;
    ((u8 *)pointer)[value & 3] ^= 0x55;
    return old;
}

// One instruction reaches all three kinds of memory.
GROUP_CASE(generic_pointers, u32, u32) {
    IN_LDS u32 shared[GROUP_SIZE];
    u32 own[3] = {a, b, c}, id = local_id();
    GLOBAL u32 *global = (GLOBAL u32 *)spare + id;
    shared[id] = ~a, *global = ~b;
    u32 old = through(c % 3 == 0 ? &own[a % 3] : c % 3 == 1 ? (u32 *)&shared[id] : (u32 *)global, b);
    return old + 3 * (own[0] ^ own[1] ^ own[2]) + 5 * shared[id] + 7 * *global;
}

// ---- Atomics

#define FETCH(operation, cell, value) __atomic_fetch_##operation(cell, value, __ATOMIC_RELAXED)
// The compiler adds floats with one instruction only where it is told that the memory is the device's own.
#ifdef __AMDGCN__
#define EXTREME(operation, choose, cell, value) FETCH(operation, cell, value)
#define ADD_FLOAT(cell, value)                                                                                         \
    ({                                                                                                                 \
        __typeof__(value) old;                                                                                         \
        [[clang::atomic(no_remote_memory, no_fine_grained_memory, ignore_denormal_mode)]] {                            \
            old = __scoped_atomic_fetch_add(cell, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);                     \
        }                                                                                                              \
        old;                                                                                                           \
    })
#else
#define EXTREME(operation, choose, cell, value)                                                                        \
    ({                                                                                                                 \
        __typeof__(*(cell)) old = *(cell);                                                                             \
        *(cell) = choose(old, value);                                                                                  \
        old;                                                                                                           \
    })
#define SUM(a, b) ((a) + (b))
#define ADD_FLOAT(cell, value) EXTREME(add, SUM, cell, value)
#endif

// Work-items meet in cells where the order does not show. What an atomic returns is seen in a cell of one's own.
#define ATOMICS(name, U, I, SPACE, setup)                                                                              \
    GROUP_CASE(name##_contended_##U, U, U) {                                                                           \
        setup;                                                                                                         \
        cells[local_id()] = c;                                                                                         \
        barrier();                                                                                                     \
        SPACE U *row = cells + b % 16;                                                                                 \
        FETCH(add, row, a), FETCH(sub, cells + 3, c), FETCH(and, row + 16, a | c), FETCH(or, row + 32, a & c);         \
        FETCH(xor, row + 48, a), EXTREME(min, MIN, row + 64, a), EXTREME(max, MAX, row + 80, a);                       \
        EXTREME(min, MIN, (SPACE I *)row + 96, (I)a), EXTREME(max, MAX, (SPACE I *)row + 112, (I)a);                   \
        barrier();                                                                                                     \
        return cells[local_id()];                                                                                      \
    }                                                                                                                  \
    GROUP_CASE(name##_returned_##U, U, U) {                                                                            \
        setup;                                                                                                         \
        SPACE U *own = cells + local_id();                                                                             \
        *own = a;                                                                                                      \
        U sum = FETCH(add, own, b), expected = b & 1 ? c : a;                                                          \
        sum = sum * 3 + FETCH(xor, own, c);                                                                            \
        sum = sum * 3 + (U)EXTREME(max, MAX, (SPACE I *)own, (I)b);                                                    \
        sum = sum * 3 + FETCH(nand, own, a);                                                                           \
        sum = sum * 3 + __atomic_exchange_n(own, c, __ATOMIC_SEQ_CST);                                                 \
        sum = sum * 3 + __atomic_compare_exchange_n(own, &expected, b, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);     \
        return sum * 3 + expected + *own;                                                                              \
    }

// Small whole numbers add up exactly in any order.
#define FLOAT_ATOMICS(name, F, SPACE, setup)                                                                           \
    GROUP_CASE(name##_contended_##F, F, i16) {                                                                         \
        setup;                                                                                                         \
        cells[local_id()] = c;                                                                                         \
        barrier();                                                                                                     \
        ADD_FLOAT(cells + (b & 15), (F)a);                                                                             \
        F old = local_id() >= 64 ? ADD_FLOAT(cells + local_id(), (F)b) : 0;                                            \
        EXTREME(max, MAX, cells + 16 + (b & 15), (F)a), EXTREME(min, MIN, cells + 32 + (b & 15), (F)a);                \
        barrier();                                                                                                     \
        return cells[local_id()] + 2 * old;                                                                            \
    }

#define LDS_CELLS(T) IN_LDS T cells[GROUP_SIZE]
#define GLOBAL_CELLS(T) GLOBAL T *cells = (GLOBAL T *)spare
#define FLAT_CELLS(T)                                                                                                  \
    IN_LDS T shared[GROUP_SIZE];                                                                                       \
    T *volatile either = group_id() & 1 ? (T *)shared : (T *)spare, *cells = either
#define IN_SPACE(name, SPACE, CELLS)                                                                                   \
    ATOMICS(name, u32, i32, SPACE, CELLS(u32))                                                                         \
    ATOMICS(name, u64, i64, SPACE, CELLS(u64))                                                                         \
    FLOAT_ATOMICS(name, f32, SPACE, CELLS(f32))
IN_SPACE(lds, LOCAL, LDS_CELLS)
IN_SPACE(global, GLOBAL, GLOBAL_CELLS)
IN_SPACE(flat, , FLAT_CELLS)
FLOAT_ATOMICS(lds, f64, LOCAL, LDS_CELLS(f64))
#ifndef __GFX7__ // where clang crashes
FLOAT_ATOMICS(global, f64, GLOBAL, GLOBAL_CELLS(f64))
FLOAT_ATOMICS(flat, f64, , FLAT_CELLS(f64))
#endif
ATOMICS(global, u8, i8, GLOBAL, GLOBAL_CELLS(u8))

// Every work-item draws a ticket, and all are different.
GROUP_CASE(tickets, u32, u32) {
    GLOBAL u32 *cells = (GLOBAL u32 *)spare;
    cells[1 + FETCH(add, cells, 1)] += 1;
    barrier();
    return cells[local_id()];
}
