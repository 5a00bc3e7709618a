#include "unit/fixup.h"

#include <inttypes.h>

#include "base/leb128.h"
#include "base/little.h"
#include "unit/gap.h"
#include "unit/pending.h"
#include "unit/weak.h"

void fixup_add(Unit *unit, const Fixup *given) {
    Fixup *fixup = arena_allocate(&unit->arena, sizeof *fixup);
    *fixup = *given;
    fixup->location = location_keep(unit);
    fixup->section = unit->sections.current;
    fixup->offset = unit->sections.current->bytes.size;
    *unit->sections.last_fixup = fixup;
    unit->sections.last_fixup = &fixup->next;
}

void fixup_add_inst(Unit *unit, const Inst *inst, size_t listed) {
    char *packed = arena_allocate(&unit->arena, inst_packed_size(inst));
    inst_pack(inst, packed);
    fixup_add(unit, &(Fixup){.inst = packed, .listed = listed});
}

void fixup_warn(Unit *unit, const Inst *inst, Fault *fault) {
    if (fault->warning)
        unit_warning(unit, fault->warning, fault->span, "%s", fault->text);
    for (unsigned i = 0; i < inst->operand_count; i++) {
        if (isa_suspect(&unit->target, inst, i, fault))
            unit_warning(unit, fault->warning, fault->span, "%s", fault->text);
    }
}

bool fixup_check_data(Unit *unit, Span span, int64_t number, unsigned size) {
    if (size == 8)
        return true;
    int64_t values = INT64_C(1) << 8 * size;
    if (number >= -values / 2 && number < values)
        return true;
    return unit_error(unit, span, "%" PRId64 " does not fit in %u bits (%" PRId64 " to %" PRId64 ")", number, 8 * size,
                      -values / 2, values - 1);
}

static void resolve_leb128(Unit *unit, const Fixup *fixup) {
    int64_t number;
    char bytes[LEB128_MOST_BYTES];
    if (!value_require(unit, fixup->span, (Value){0, fixup->expr}, &number))
        return;
    unsigned size = leb128_write(bytes, number, fixup->is_signed);
    if (size > 1)
        unit_error(unit, fixup->span, "%" PRId64 " takes %u bytes, but was not known here and got one; define it first",
                   number, size);
    else
        fixup->section->bytes.data[fixup->offset] = bytes[0];
}

static void resolve_data(Unit *unit, const Fixup *fixup) {
    Reference to = {.value = {0, fixup->expr}, .span = fixup->span, .offset = fixup->offset, .size = fixup->size};
    if (fixup->is_number) {
        value_require(unit, to.span, to.value, &to.sum.number);
        return;
    }
    if (!reference_resolve(unit, &to) || !to.size)
        return;
    if (!sum_is_number(&to.sum))
        relocate(unit, fixup->section, to, false);
    else if (fixup_check_data(unit, to.span, to.sum.number, to.size))
        little_write(fixup->section->bytes.data + to.offset, to.size, (uint64_t)to.sum.number);
}

// llvm-mc's rule: an address in a literal counts from the literal itself, unless it stands in a subtraction.
static bool is_relative(const Expr *expr) {
    if (!expr || expr->op == OP_SUBTRACT)
        return false;
    return expr->op == OP_SYMBOL || is_relative(expr->left.expr) || is_relative(expr->right.expr);
}

// Whether the branch keeps its hole: for the linker if its label is global or in another section, and in a listing,
// which may be of a fragment, if it has none.
static bool leave_branch(Unit *unit, const Fixup *fixup, Reference to) {
    Symbol *label = to.sum.plus;
    int64_t distance;
    if (to.sum.opaque || to.sum.minus || reference_is_local(&to, fixup->section, 0, &distance))
        return false;
    if (label->kind == SYMBOL_UNDEFINED && unit->listing.lister && !symbol_is_temporary(label)) {
        unit_warning(unit, "undeclared", to.span, "the label '%s' is never defined", label->name->text);
        unit->sections.loose_branch = unit->sections.loose_branch ? unit->sections.loose_branch : &fixup->location;
        return true;
    }
    to.offset = fixup->offset;
    to.size = 2;
    return label->kind != SYMBOL_UNDEFINED && relocate(unit, fixup->section, to, true);
}

static bool resolve_branch(Unit *unit, const Fixup *fixup, const Inst *inst, Reference to, int64_t *words) {
    int64_t distance;
    if (!reference_is_local(&to, fixup->section, fixup->offset + inst->size, &distance))
        return value_require(unit, to.span, to.value, words);
    *words = distance / 4;
    if (distance % 4)
        return unit_error(unit, to.span, "the branch target is %" PRId64 " bytes away, which is no multiple of 4",
                          distance);
    if (*words < INT16_MIN || *words > INT16_MAX)
        return unit_error(unit, to.span,
                          "the branch target is %" PRId64 " words away, and a branch reaches -32768 to 32767; "
                          "use s_setpc_b64",
                          *words);
    if (*words == FAULTY_BRANCH_OFFSET && gap_is_faulty_branch(&unit->target, inst))
        unit_warning(unit, "branch-offset", to.span,
                     "padding does not move this label, so the offset stays 0x3f, which %s mishandles; "
                     "put s_nop 0 before the branch or the label",
                     unit->target.processor->name);
    return true;
}

// Makes the operand a number, or leaves it symbolic with a relocation.
static bool resolve_operand(Unit *unit, const Fixup *fixup, Inst *inst, unsigned index, Hole hole) {
    Operand *operand = &inst->operands[index];
    Reference to = {.value = {0, operand->expr}, .span = operand->span};
    if (!reference_resolve(unit, &to))
        return false;
    int64_t number = to.sum.number;
    if (hole.kind == HOLE_BRANCH && !sum_is_number(&to.sum)) {
        if (operand->expr->op != OP_SYMBOL)
            return unit_error(unit, to.span, "a branch target is a label alone, or a number of words");
        if (leave_branch(unit, fixup, to))
            return true;
        if (!resolve_branch(unit, fixup, inst, to, &number))
            return false;
    } else if (!sum_is_number(&to.sum)) {
        if (hole.kind == HOLE_FIELD)
            return value_require(unit, to.span, to.value, &number);
        to.offset = fixup->offset + hole.offset;
        to.size = hole.size;
        to.relative = !to.sum.specifier && is_relative(operand->expr);
        if (!to.relative || !reference_is_local(&to, fixup->section, to.offset, &number)) {
            if (!relocate(unit, fixup->section, to, false))
                return false;
            if (to.sum.plus->kind == SYMBOL_UNDEFINED && !to.sum.specifier && !to.sum.plus->traits.declared &&
                !relocate_is_for_driver(to.sum.plus))
                unit_warning(unit, "undeclared", to.span, "'%s' is never defined, so it is left for the linker to find",
                             to.sum.plus->name->text);
            return true;
        }
    }
    operand->kind = OPERAND_INTEGER;
    operand->flags |= OPERAND_LATE;
    operand->integer = number;
    return true;
}

static void resolve_inst(Unit *unit, const Fixup *fixup) {
    Inst reserved, inst;
    inst_unpack(&reserved, fixup->inst);
    inst_unpack(&inst, fixup->inst);
    for (unsigned i = 0; i < inst.operand_count; i++)
        if (inst.operands[i].kind == OPERAND_SYMBOLIC &&
            !resolve_operand(unit, fixup, &inst, i, isa_hole(&reserved, i)))
            return;
    for (Modifier *modifier = inst.modifiers; modifier < inst.modifiers + inst.modifier_count; modifier++) {
        if (modifier->expr && !value_require(unit, modifier->span, (Value){0, modifier->expr}, &modifier->value))
            return;
        modifier->expr = NULL;
    }
    if (!fixup_encode(unit, &inst))
        return;
    if (inst.size != reserved.size) {
        unit_error(unit, (Span){0},
                   "this takes %u bytes, and %u were set aside before its values were known; "
                   "define them first",
                   inst.size, reserved.size);
        return;
    }
    memcpy(fixup->section->bytes.data + fixup->offset, inst.code, inst.size);
    // As in llvm-mc, a branch that is left to the linker points at itself.
    for (unsigned i = 0; i < inst.operand_count; i++)
        if (inst.operands[i].kind == OPERAND_SYMBOLIC && isa_hole(&inst, i).kind == HOLE_BRANCH)
            little_write(fixup->section->bytes.data + fixup->offset, 2, UINT16_MAX);
    if (fixup->listed)
        unit->listing.lister->revise(unit, fixup->listed, &inst);
}

void unit_finish(Unit *unit) {
    pending_finish(unit);
    weak_finish(unit);
    for (const Fixup *fixup = unit->sections.fixups; fixup && !unit->diagnostics.stopped; fixup = fixup->next) {
        unit->diagnostics.revisited = &fixup->location;
        if (fixup->inst)
            resolve_inst(unit, fixup);
        else if (fixup->spelled)
            relocate_as_spelled(unit, fixup->section, fixup->spelled);
        else if (fixup->is_leb128)
            resolve_leb128(unit, fixup);
        else
            resolve_data(unit, fixup);
    }
    unit->diagnostics.revisited = NULL;
    unit->diagnostics.finished = true;
    unit->sections.fixups = NULL;
    unit->sections.last_fixup = &unit->sections.fixups;
}
