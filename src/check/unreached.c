#include "check/unreached.h"

// Zeros need not decode.
static bool is_padding(const Code *code, const uint8_t *bytes, size_t size) {
    Inst inst;
    if (size >= 4 && memcmp(bytes, "\0\0\0", 4) == 0)
        return true;
    return isa_decode(code->target, bytes, size, &inst) &&
           (form_is(inst.form, TRAIT_NOP) || form_is(inst.form, TRAIT_CODE_END));
}

// Floats just below -1 decode as s_endpgm or s_branch too, but seldom with an operand that makes sense.
static bool is_plausible_end(Flow flow, int16_t operand, size_t next, size_t size) {
    return flow == FLOW_JUMP ? next + 4 * (size_t)operand < size : flow == FLOW_LEAVE || operand == 0;
}

// Reads the run that starts at an offset if it is code, and returns where to look next.
static size_t read_run(Code *code, const uint8_t *bytes, size_t size, size_t start) {
    size_t offset = start;
    Inst inst;
    while (code_node_at(code, offset) == NO_NODE && isa_decode(code->target, bytes + offset, size - offset, &inst)) {
        int16_t operand;
        memcpy(&operand, bytes + offset, sizeof operand);
        offset += inst.size;
        if (flow_goes_on(form_flow(inst.form)))
            continue;
        if (!is_plausible_end(form_flow(inst.form), operand, offset, size))
            break;
        code_read(code, bytes, size, (uint32_t)start);
        return offset;
    }
    // Data reaches to the next instruction that has been read.
    while (offset < size && code_node_at(code, offset) == NO_NODE)
        offset += 4;
    return offset;
}

void unreached_read(Code *code, const uint8_t *bytes, size_t size) {
    for (size_t offset = 0; offset < size;) {
        uint32_t node = code_node_at(code, offset);
        if (node != NO_NODE)
            offset += code_nodes(code)[node].size;
        else if (is_padding(code, bytes + offset, size - offset))
            offset += 4;
        else
            offset = read_run(code, bytes, size, offset);
    }
}
