// The `::` between the halves of a dual instruction.
#include "syntax/operand.h"
#include "unit/unit.h"

bool parse_dual_joint(Unit *unit, Scanner *s, Inst *inst) {
    const char *joint = s->at;
    s->at += strlen("::");
    if (inst->y_mnemonic)
        return unit_error(unit, scan_span(s, joint), "a dual instruction has two halves, so only one '::'");
    if (inst->modifier_count)
        return unit_error(unit, inst->modifiers[0].span, "only the half after '::' can have a modifier");
    scan_peek(s);
    const char *from = s->at;
    size_t length = scan_name_length(from);
    if (!length)
        return unit_error(unit, scan_span(s, joint), "expected a v_dual instruction after '::'");
    s->at += length;
    Name *name = name_intern(unit, from, length);
    if (!name->mnemonic)
        name->mnemonic = isa_mnemonic(from, length);
    if (name->mnemonic && name->mnemonic->is_listed) {
        inst_begin_y(inst, name->mnemonic);
        return true;
    }
    const char *near = isa_suggest_mnemonic(&unit->target, from, length);
    return unit_error(unit, scan_span(s, from), "unknown instruction '%s'%s%s%s", name->text,
                      near ? "; did you mean '" : "", near ? near : "", near ? "'?" : "");
}
