// The syntaxes of image instructions and exports: an address list, dmask, dim:2D, and a target such as mrt0.
#include "isa/register.h"
#include "syntax/expr.h"
#include "syntax/term.h"
#include "unit/unit.h"

static const char DIM_PREFIX[] = "SQ_RSRC_IMG_";
static const char DIM_NAMES[] = "1D, 2D, 3D, CUBE, 1D_ARRAY, 2D_ARRAY, 2D_MSAA or 2D_MSAA_ARRAY";

bool build_address_item(Unit *unit, Span span, unsigned index, Register item, Inst *inst, Operand *operand) {
    if (index == INST_MAX_LIST)
        return unit_error(unit, span, "a list has at most %d items", INST_MAX_LIST);
    inst->list[index] = item;
    inst->list_count = (uint8_t)(index + 1);
    operand->kind = index ? OPERAND_LIST : OPERAND_REGISTER;
    operand->reg = inst->list[0];
    return true;
}

Parsed parse_address_list(Unit *unit, Scanner *s, Inst *inst, Operand *operand) {
    const char *from = s->at++;
    unsigned count = 0;
    do {
        const char *item = scan_skip(s);
        Register reg;
        Parsed parsed = parse_register(unit, s, &reg);
        if (parsed != PARSED_OK)
            return parsed_if(parsed == PARSED_NOTHING && unit_error(unit, scan_span(s, item), "expected a register"));
        if (!build_address_item(unit, scan_span(s, from), count++, reg, inst, operand))
            return PARSED_ERROR;
    } while (scan_accept(s, ','));
    return parsed_if(scan_accept(s, ']') || unit_error(unit, scan_span(s, from), "expected ']' to close the list"));
}

void print_address_list(Buffer *out, const Inst *inst) {
    for (unsigned i = 0; i < inst->list_count; i++) {
        buffer_add_string(out, i ? ", " : "[");
        buffer_add_string(out, register_name(inst->list[i]).text);
    }
    buffer_add_char(out, ']');
}

// The size of the data depends on it, so it cannot wait for a later definition.
Parsed parse_dmask(Unit *unit, Scanner *s, Spelling *spelling) {
    return parsed_if(expr_parse_known(unit, s, &spelling->value));
}

Parsed parse_dim(Unit *unit, Scanner *s, Spelling *spelling) {
    const char *from = scan_skip(s);
    if (strncmp(from, DIM_PREFIX, sizeof DIM_PREFIX - 1) == 0)
        s->at += sizeof DIM_PREFIX - 1;
    return parsed_if(
        term_accept(&unit->target, s, GROUP_DIM, &spelling->value) ||
        unit_error(unit, scan_span(s, from), "dim must be %s, not '%.*s'", DIM_NAMES, (int)(s->at - from), from));
}

void print_dim(Buffer *out, const Target *target, const Spelling *spelling) {
    buffer_add_string(out, DIM_PREFIX);
    buffer_add_string(out, isa_string(isa_term_for(target, GROUP_DIM, (uint32_t)spelling->value)->text));
}

Parsed parse_export_target(Unit *unit, Scanner *s, Spelling *spelling) {
    const char *from = scan_skip(s);
    return parsed_if(term_accept(&unit->target, s, GROUP_EXPORT_TARGET, &spelling->value) ||
                     unit_error(unit, scan_span(s, from), "'%.*s' is no export target on %s, as mrt0 and pos0 are",
                                (int)(s->at - from), from, unit->target.processor->name));
}

void print_export_target(Buffer *out, const Target *target, const Spelling *spelling) {
    buffer_add_string(out, isa_string(isa_term_for(target, GROUP_EXPORT_TARGET, (uint32_t)spelling->value)->text));
}
