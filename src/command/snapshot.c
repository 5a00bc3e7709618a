// A Lua state with the built-in modules loaded, kept in the binary: loading them takes longer than a small assembly.
//
// The command is linked at a fixed address, with Lua and LPeg inside it and a blank section. Run so, it makes a state
// whose every block lies in that section and writes the section out, and the Makefile copies that into the binary. All
// pointers are then right as they stand, and a run pages in only what it touches.
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "command/command.h"

// The Makefile gives a build that cannot have a snapshot no room for one.
#ifndef SNAPSHOT_MIB
#define SNAPSHOT_MIB 0
#endif

enum {
    STRING_ROOM = (SNAPSHOT_MIB << 20) / 8,
    LARGEST_INTERNED = 65, // in bytes, of a string that Lua keeps only once
};

typedef struct Snapshot {
    const struct Snapshot *volatile address; // where it was made, or NULL while it is blank
    lua_State *volatile L;
    alignas(POOL_GRAIN) char heap[(SNAPSHOT_MIB << 20) + POOL_GRAIN];
} Snapshot;

__attribute__((used, section(".snapshot"))) static Snapshot snapshot;

static void *move(void *to, const void *block, size_t old_size, size_t size) {
    return to && block ? memcpy(to, block, old_size < size ? old_size : size) : to;
}

// A run pays for each 64 KiB of the file that it touches, and every new string is compared with old ones at random. So
// short strings lie together, apart from the other blocks.
typedef struct Pools {
    Pool strings, others;
} Pools;

// Small blocks are pooled from the bottom of the heap, and large ones are cut from its top for good.
static void *resize_inside(void *context, void *block, size_t old_size, size_t size) {
    Pools *pools = context;
    Pool *pool = !block && old_size == LUA_TSTRING && size <= LARGEST_INTERNED ? &pools->strings : &pools->others;
    size_t rounded = (size + POOL_GRAIN - 1) / POOL_GRAIN * POOL_GRAIN;
    if (rounded > pool->left)
        return NULL;
    void *moved = NULL;
    if (size > POOL_LARGEST)
        moved = pool->next + (pool->left -= rounded);
    else if (size)
        moved = pool_resize(pool, NULL, 0, size);
    move(moved, block, old_size, size);
    if (block && old_size <= POOL_LARGEST)
        pool_resize((char *)block < snapshot.heap + STRING_ROOM ? &pools->strings : pool, block, old_size, 0);
    return moved;
}

// A block of the snapshot is never used again, as the first write to its page would copy that.
__attribute__((noinline)) static void *move_out(Pool *pool, const void *block, size_t old_size, size_t size) {
    return move(pool_resize(pool, NULL, 0, size), block, old_size, size);
}

static void *resize_outside(void *pool, void *block, size_t old_size, size_t size) {
    bool is_inside = (uintptr_t)block - (uintptr_t)snapshot.heap < sizeof snapshot.heap;
    return is_inside ? move_out(pool, block, old_size, size) : pool_resize(pool, block, old_size, size);
}

bool snapshot_is_wanted(void) {
    return SNAPSHOT_MIB && !snapshot.address;
}

bool snapshot_write(lua_CFunction load) {
    Pools pools = {{.next = snapshot.heap, .left = STRING_ROOM},
                   {.next = snapshot.heap + STRING_ROOM, .left = sizeof snapshot.heap - STRING_ROOM}};
    lua_State *L = lua_newstate(resize_inside, &pools);
    lua_pushcfunction(L, load);
    if (lua_pcall(L, 0, 0, 0) != LUA_OK) {
        (void)fprintf(stderr, "tideasm: error: no snapshot in %d MiB: %s\n", SNAPSHOT_MIB, lua_tostring(L, -1));
        return false;
    }
    lua_setallocf(L, resize_outside, NULL);
    snapshot.address = &snapshot;
    snapshot.L = L;
    return fwrite(&snapshot, sizeof snapshot, 1, stdout) == 1 && fflush(stdout) == 0;
}

lua_State *snapshot_resume(Pool *pool) {
    if (snapshot.address != &snapshot)
        return NULL;
    lua_setallocf(snapshot.L, resize_outside, pool);
    return snapshot.L;
}
