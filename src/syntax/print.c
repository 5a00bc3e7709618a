#include "syntax/print.h"

#include "isa/field.h"
#include "isa/register.h"
#include "syntax/expr.h"
#include "syntax/operand.h"

// Numbers are printed from the encoded words, so the text shows what the hardware will read.
typedef struct Printer {
    Buffer *out;
    const Target *target;
    const Inst *inst;
    const Shape *shape;
    uint32_t words[INST_MAX_WORDS];
} Printer;

static void print_literal(const Printer *p, const Operand *operand) {
    const uint32_t *literal = &p->words[p->shape->size / 4];
    uint64_t value = literal[0] | (p->inst->size - p->shape->size == 8 ? (uint64_t)literal[1] << 32 : 0);
    const char *wrapper = operand->flags & OPERAND_LIT64                  ? "lit64("
                          : operand->flags & (OPERAND_LIT | OPERAND_LATE) ? "lit("
                                                                          : "";
    buffer_add_string(p->out, wrapper);
    buffer_add_hex(p->out, value);
    if (*wrapper)
        buffer_add_char(p->out, ')');
}

static void print_constant(const Printer *p, const Slot *slot, const Operand *operand) {
    int code = slot->field ? (int)field_get(p->words, slot->field) : CODE_LITERAL;
    if (code >= CODE_LITERAL64) {
        print_literal(p, operand);
    } else if (code >= CODE_FIRST_FLOAT) {
        const InlineFloat *constant = &isa_floats[code - CODE_FIRST_FLOAT];
        bool wide = isa_types[slot->type].floats == FLOATS_F64;
        buffer_add_string(p->out, isa_string(wide ? constant->wide_text : constant->text));
    } else {
        buffer_add_int(p->out, code >= CODE_MINUS_ONE ? CODE_MINUS_ONE - 1 - code : code - CODE_ZERO);
    }
}

static void print_immediate(const Printer *p, const Slot *slot) {
    uint32_t value = field_get(p->words, slot->field);
    if (slot->syntax == SYNTAX_WAITCNT)
        print_waitcnt(p->out, p->target, value);
    else if (slot->syntax == SYNTAX_DECIMAL || value <= 64)
        buffer_add_int(p->out, value);
    else
        buffer_add_hex(p->out, value);
}

static void print_operand(const Printer *p, const Slot *slot, const Operand *operand) {
    if (operand->kind == OPERAND_REGISTER)
        buffer_add_string(p->out, register_name(operand->reg).text);
    else if (operand->kind == OPERAND_SYMBOLIC)
        expr_print(p->out, operand->expr);
    else if (slot->accepts & CLASS_IMMEDIATE)
        print_immediate(p, slot);
    else
        print_constant(p, slot, operand);
}

static void print_modifier(const Printer *p, const Option *option, const Modifier *modifier) {
    uint32_t value = field_get(p->words, option->field);
    if (!value && !modifier->expr)
        return;
    buffer_add_char(p->out, ' ');
    buffer_add_string(p->out, isa_keyword_name(modifier->keyword));
    if (modifier->keyword->syntax == VALUE_FLAG)
        return;
    buffer_add_char(p->out, ':');
    if (modifier->expr)
        expr_print(p->out, modifier->expr);
    else if (option->flags & OPTION_SWIZZLE)
        print_swizzle(p->out, p->target, value);
    else
        buffer_add_int(p->out, value);
}

void print_inst(Buffer *out, const Target *target, const Inst *inst) {
    Printer p = {out, target, inst, form_shape(inst->form), {0}};
    inst_words(inst, p.words);
    buffer_add_string(out, isa_string(inst->form->name));
    for (unsigned i = 0; i < inst->operand_count; i++) {
        const Slot *slot = &shape_slots(p.shape)[i];
        const Operand *operand = &inst->operands[i];
        if (slot->flags & SLOT_OPTIONAL && operand->kind == OPERAND_INTEGER && !operand->integer)
            continue;
        buffer_add_string(out, i ? ", " : " ");
        print_operand(&p, slot, operand);
    }
    for (const Option *option = shape_options(p.shape); option < shape_options(p.shape) + p.shape->option_count;
         option++) {
        for (unsigned i = 0; i < inst->modifier_count; i++) {
            if (inst->modifiers[i].keyword->option == option->id)
                print_modifier(&p, option, &inst->modifiers[i]);
        }
    }
}
