// The builders that serve every format. Those of one syntax are beside its parser and its printer.
#include "syntax/build.h"

#include <inttypes.h>

#include "isa/field.h"
#include "syntax/operand.h"
#include "unit/unit.h"

bool build_within(Unit *unit, Span span, const char *what, int64_t least, int64_t most, int64_t value) {
    return (value >= least && value <= most) ||
           unit_error(unit, span, "%s %" PRId64 " is out of range (%" PRId64 " to %" PRId64 " on %s)", what, value,
                      least, most, unit->target.processor->name);
}

const Slot *build_next_slot(const Target *target, const Inst *inst) {
    if (!inst->mnemonic->has_syntax)
        return NULL;
    const Form *form = isa_first_form(target, inst->mnemonic);
    const Shape *shape = form_shape(form ? form : &isa_forms[inst->mnemonic->first_form]);
    return inst->operand_count < shape->operand_count ? &shape_slots(shape)[inst->operand_count] : NULL;
}

bool build_takes_address_list(const Target *target, const Inst *inst) {
    const Slot *slot = build_next_slot(target, inst);
    return slot && slot->parts && target_has(target, FEATURE_NSA);
}

bool build_operand(Unit *unit, Inst *inst, const Operand *operand) {
    if (operands_ended(inst))
        return unit_error(unit, operand->span, "an operand cannot follow a modifier");
    if (inst->operand_count == INST_MAX_OPERANDS)
        return unit_error(unit, operand->span, "too many operands");
    inst->operands[inst->operand_count++] = *operand;
    return true;
}

Modifier *build_modifier(Unit *unit, Span span, Inst *inst, const Keyword *keyword, int64_t value) {
    if (inst->modifier_count == INST_MAX_MODIFIERS) {
        unit_error(unit, span, "too many modifiers");
        return NULL;
    }
    Modifier *modifier = &inst->modifiers[inst->modifier_count++];
    *modifier = (Modifier){.keyword = keyword, .value = value};
    return modifier;
}

bool build_takes_number(Unit *unit, Span span, const Inst *inst, const Keyword *keyword) {
    const char *name = isa_keyword_name(keyword);
    if (list_shape(keyword->syntax).width || keyword->option == OPT_UNUSED)
        return unit_error(unit, span, "'%s' takes a list, not a number", name);
    if (keyword->syntax == SYNTAX_DIM || keyword->syntax == SYNTAX_HINT)
        return unit_error(unit, span, "'%s' takes a name such as %s, not a number", name,
                          keyword->syntax == SYNTAX_DIM ? "2D" : "TH_LOAD_NT");
    unsigned format = form_shape(&isa_forms[inst->mnemonic->first_form])->format;
    return keyword->syntax != SYNTAX_FLAT_OFFSET || format == FORMAT_FLAT || format == FORMAT_GLOBAL ||
           format == FORMAT_SCRATCH || unit_error(unit, span, "only flat instructions take inst_offset; write offset");
}

bool build_list_length(Unit *unit, Span span, const Keyword *keyword, size_t length) {
    ListShape shape = list_shape(keyword->syntax);
    return (length >= shape.least && length <= shape.most) ||
           unit_error(unit, span, "%s has %s%u elements", isa_keyword_name(keyword),
                      shape.least < shape.most ? "at most " : "", shape.most);
}

bool build_list_element(Unit *unit, Span span, const Keyword *keyword, unsigned index, int64_t element,
                        int64_t *value) {
    unsigned width = list_shape(keyword->syntax).width;
    if (!build_within(unit, span, "element", 0, (int64_t)low_bits(width), element))
        return false;
    *value |= element << width * index;
    return true;
}

unsigned list_elements(const Keyword *keyword, const Option *option, int64_t value, uint8_t elements[static 8]) {
    ListShape shape = list_shape(keyword->syntax);
    unsigned count = keyword->syntax == SYNTAX_BIT_LIST ? isa_fields[option->field].width : shape.most;
    for (unsigned i = 0; i < count; i++)
        elements[i] = (uint8_t)((uint64_t)value >> shape.width * i & low_bits(shape.width));
    return count;
}
