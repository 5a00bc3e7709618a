#include "unit/listing.h"

#include "syntax/expr.h"
#include "syntax/print.h"

enum { COMMENT_COLUMN = 40 }; // after the tab

static void add_value(Buffer *out, Value value) {
    if (value.expr)
        expr_print(out, value.expr);
    else
        buffer_add_int(out, value.number);
    buffer_add_char(out, '\n');
}

void listing_label(Unit *unit, const Symbol *symbol) {
    buffer_add(&unit->listing, symbol->name->text, symbol->name->length);
    buffer_add_string(&unit->listing, ":\n");
}

void listing_assignment(Unit *unit, const Name *name, Value value) {
    buffer_add_string(&unit->listing, ".set ");
    buffer_add(&unit->listing, name->text, name->length);
    buffer_add_string(&unit->listing, ", ");
    add_value(&unit->listing, value);
}

void listing_data(Unit *unit, Value value, unsigned size) {
    static const char *const directives[] = {
        [1] = "\t.byte\t", [2] = "\t.short\t", [4] = "\t.long\t", [8] = "\t.quad\t"};
    buffer_add_string(&unit->listing, directives[size]);
    add_value(&unit->listing, value);
}

// A bit for each byte of the instruction that awaits a fixup.
static uint32_t awaited_bytes(const Unit *unit, const Inst *inst) {
    uint32_t mask = 0;
    for (unsigned i = 0; inst->symbolic && i < inst->operand_count; i++) {
        if (inst->operands[i].kind != OPERAND_SYMBOLIC)
            continue;
        Hole hole = isa_hole(&unit->target, inst, i);
        if (hole.kind != HOLE_FIELD)
            mask |= ((1u << hole.size) - 1) << hole.offset;
    }
    return mask;
}

static void put_byte(char *to, uint8_t byte) {
    static const char digits[] = "0123456789abcdef";
    to[0] = '0';
    to[1] = 'x';
    to[2] = digits[byte >> 4];
    to[3] = digits[byte & 15];
}

size_t listing_inst(Unit *unit, const Inst *inst) {
    Buffer *out = &unit->listing;
    buffer_add_char(out, '\t');
    size_t start = out->size, offset = 0;
    print_inst(out, &unit->target, inst);
    if (unit->listing_kind == LISTING_ENCODINGS) {
        size_t column = out->size - start;
        buffer_add_repeated(out, ' ', column < COMMENT_COLUMN ? COMMENT_COLUMN - column : 1);
        buffer_add_string(out, "; encoding: [");
        offset = out->size;
        uint32_t awaited = awaited_bytes(unit, inst);
        for (unsigned i = 0; i < inst->size; i++) {
            if (awaited >> i & 1) {
                buffer_add_char(out, 'A');
            } else {
                put_byte(buffer_reserve(out, 4), inst->code[i]);
                out->size += 4;
            }
            buffer_add_char(out, i + 1 < inst->size ? ',' : ']');
        }
    }
    buffer_add_char(out, '\n');
    return offset;
}

void listing_revise(Unit *unit, size_t offset, const Inst *inst) {
    char *at = unit->listing.data + offset;
    for (unsigned i = 0; i < inst->size; i++) {
        if (*at != 'A')
            put_byte(at, inst->code[i]);
        at += *at == 'A' ? sizeof "A" : sizeof "0x00";
    }
}
