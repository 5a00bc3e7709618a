// Code:last_vgprs, which finds the instructions that name the highest VGPR of their function.
#include "bind/check/check.h"

// A function is taken to end before the next block that no other leads to.
static uint32_t function_end(const Code *code, uint32_t start) {
    uint32_t block = code_nodes(code)[start].block + 1;
    while (block < code_blocks_count(code) && code_blocks(code)[block].predecessor_count)
        block++;
    return block < code_blocks_count(code) ? code_blocks(code)[block].first : code_nodes_count(code);
}

// A scalar register, if the nodes name no VGPR.
static RegisterAccess last_vgpr(const Code *code, uint32_t start, uint32_t end) {
    int last = 0;
    for (const CodeNode *node = code_nodes(code) + start; node < code_nodes(code) + end; node++) {
        for (unsigned i = 0; i < node->access_count; i++) {
            RegisterAccess access = code_accesses(code)[node->first_access + i];
            if (access.first < CODE_AGPR && access.first + access.count > last)
                last = access.first + access.count - 1;
        }
    }
    return (RegisterAccess){(uint16_t)last, 1, ROLE_READ | ROLE_WRITE};
}

int check_last_vgprs(lua_State *L) {
    const Code *code = &check_to_code(L, 1)->code;
    lua_newtable(L);
    for (uint32_t at = 0; at < code_nodes_count(code);) {
        uint32_t end = function_end(code, at);
        for (RegisterAccess last = last_vgpr(code, at, end); at < end; at++) {
            if (last.first >= CODE_VGPR && code_touches(code, at, last)) {
                lua_pushinteger(L, last.first);
                lua_rawseti(L, -2, at + 1);
            }
        }
    }
    return 1;
}
