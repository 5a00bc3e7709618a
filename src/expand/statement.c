#include "expand/statement.h"

#include "base/text.h"
#include "expand/macro.h"
#include "isa/tables.h"
#include "syntax/directive.h"
#include "syntax/expr.h"
#include "syntax/instruction.h"
#include "syntax/label.h"
#include "unit/site.h"

enum { LONGEST_DIRECTIVE = 64 };

static bool unexpected(Unit *unit, Scanner *s, const char *wanted) {
    const char *from = s->at;
    unsigned char c = (unsigned char)*from;
    if (scan_done(s))
        return unit_error(unit, scan_span(s, from), "expected %s", wanted);
    do
        s->at++;
    while (scan_is(*s->at, CHAR_NAME) && (scan_is(*from, CHAR_NAME) || c == '\\'));
    if (c < ' ' || c > '~')
        return unit_error(unit, scan_span(s, from), "expected %s, and found the byte 0x%02x", wanted, c);
    return unit_error(unit, scan_span(s, from), "expected %s, and found '%.*s'", wanted, (int)(s->at - from), from);
}

bool statement_expect_end(Unit *unit, Scanner *s) {
    return scan_done(s) || unexpected(unit, s, "the end of the statement");
}

static bool assign(Unit *unit, Scanner *s, Name *name, Span span) {
    Value value;
    if (!statement_is_assignable(name))
        return unit_error(unit, span, "'.' is the current address, and cannot be assigned");
    return expr_parse(unit, s, &value) && statement_expect_end(unit, s) && symbol_assign(unit, span, name, value);
}

static bool equate(Unit *unit, Scanner *s, Name *name) {
    const char *from = s->at;
    Value value;
    if (!expr_parse(unit, s, &value) || !statement_expect_end(unit, s))
        return false;
    name->formula = arena_copy(&unit->arena, from, (size_t)(s->at - from));
    // What has used the name already, and the object, get the value that it has here.
    return value.expr && !name->symbol ? true : symbol_assign(unit, (Span){0}, name, value);
}

bool statement_assignment(Unit *unit, Scanner *s, Assignment kind) {
    const char *from = scan_skip(s);
    Name *name = expr_read_name(unit, s);
    if (!name)
        return unexpected(unit, s, "the name of a symbol");
    Span span = scan_span(s, from);
    if (!scan_accept(s, ','))
        return unexpected(unit, s, "a comma and a value");
    if (kind == ASSIGN_VARIABLE || !statement_is_assignable(name))
        return assign(unit, s, name, span);
    if (name->fixed || (name->symbol && name->symbol->kind != SYMBOL_UNDEFINED))
        return unit_error(unit, span, "'%s' is already defined; .set can change it", name->text);
    return name->fixed = kind == ASSIGN_FORMULA ? equate(unit, s, name) : assign(unit, s, name, span);
}

bool statement_number(Unit *unit, Scanner *s, int64_t *number) {
    return expr_parse_known(unit, s, number) && statement_expect_end(unit, s);
}

bool statement_data(Unit *unit, Scanner *s, unsigned size) {
    if (unit->sections.keeps_sites && section_is_code(unit->sections.current))
        site_add(unit, false);
    if (scan_done(s))
        return true;
    do {
        const char *from = scan_skip(s);
        Value value;
        if (!expr_parse(unit, s, &value) || !unit_emit_data(unit, scan_span(s, from), value, size))
            return false;
    } while (scan_accept(s, ','));
    return scan_done(s) || unexpected(unit, s, "a comma");
}

Name *statement_fold_case(Unit *unit, Name *name) {
    char lower[LONGEST_DIRECTIVE];
    if (name->handler || name->text[0] != '.' || name->length > sizeof lower)
        return name;
    for (uint32_t i = 0; i < name->length; i++)
        lower[i] = (char)text_lower(name->text[i]);
    Name *folded = name_find(unit, lower, name->length);
    return folded && (folded->handler || folded->structural) && !folded->signature ? folded : name;
}

Name *statement_directive(Unit *unit, Scanner *s) {
    return scan_peek(s) == '.' ? statement_fold_case(unit, expr_read_name(unit, s)) : NULL;
}

__attribute__((noinline)) static Outcome dispatch(Unit *unit, Scanner *s, Name *name) {
    Frame *frame = unit->expansion->frame;
    frame->callee = name;
    frame->operands = s->at;
    if (name->assigns)
        statement_assignment(unit, s, ASSIGN_VARIABLE);
    else if (name->data_size)
        statement_data(unit, s, name->data_size);
    else if (name->directive)
        return directive_run(unit, s, (Directive)name->directive) ? OUTCOME_DONE : OUTCOME_DIRECTIVE;
    else if (!name->signature || unit->expansion->macros_off)
        return OUTCOME_DIRECTIVE;
    else if (macro_enter(unit, s, name->signature))
        return OUTCOME_MACRO;
    return OUTCOME_DONE;
}

// The first number in a text, without its sign.
static Name *first_number(Unit *unit, const char *at, const char *end) {
    while (at < end && !scan_is(*at, CHAR_DIGIT))
        at++;
    const char *from = at;
    while (at < end && scan_is(*at, CHAR_NAME))
        at++;
    return name_intern(unit, from, (size_t)(at - from));
}

void statement_count_script_number(Unit *unit, const char *text, int step) {
    first_number(unit, text, text + strlen(text))->script_arguments += step;
    unit->expansion->script_arguments += step;
}

__attribute__((noinline)) static void mark_script_arguments(Unit *unit, const char *statement, Inst *inst) {
    for (Operand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++)
        if ((operand->kind == OPERAND_INTEGER || operand->kind == OPERAND_FLOAT) &&
            first_number(unit, statement + operand->span.from, statement + operand->span.to)->script_arguments)
            operand->flags |= OPERAND_STRICT;
}

// An operand with a number from Lua in it follows the rule for a script's integers and floats.
__attribute__((noinline)) static void mark_script_numbers(const Unit *unit, Inst *inst) {
    const uint32_t *offsets = (const uint32_t *)(const void *)unit->expansion->script_numbers.data;
    for (size_t i = 0; i < unit->expansion->script_numbers.size / sizeof *offsets; i++)
        for (Operand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++)
            if (operand->span.from <= offsets[i] && offsets[i] < operand->span.to)
                operand->flags |= OPERAND_STRICT;
}

// Looks the name up in the tables, or reports that it is no instruction.
__attribute__((noinline)) static bool find_mnemonic(Unit *unit, Name *name, Span span) {
    const Mnemonic *found = isa_mnemonic(name->text, name->length);
    if (found) {
        name->mnemonic = isa_mnemonic_for(&unit->target, found, &unit->arena);
        return true;
    }
    if (name->is_macro)
        return unit_error(unit, span, "'%s' is a macro, and .macros_off has turned those off", name->text);
    const char *nearest = isa_suggest_mnemonic(&unit->target, name->text, name->length);
    if (nearest)
        return unit_error(unit, span, "unknown instruction '%s'; did you mean '%s'?", name->text, nearest);
    return unit_error(unit, span, "unknown instruction or macro '%s'", name->text);
}

static inline void assemble_instruction(Unit *unit, Scanner *s, const Mnemonic *mnemonic) {
    Inst inst;
    mnemonic_prefetch(mnemonic);
    inst_begin(&inst, mnemonic);
    if (!parse_operands(unit, s, &inst))
        return;
    if (unit->expansion->script_numbers.size)
        mark_script_numbers(unit, &inst);
    if (unit->expansion->script_arguments)
        mark_script_arguments(unit, s->start, &inst);
    unit_emit_inst(unit, &inst);
}

Outcome statement_assemble(Unit *unit, Scanner *s, bool is_padded) {
    while (!scan_done(s)) {
        const char *from = s->at;
        size_t length = is_padded ? scan_padded_name_length(from) : scan_name_length(from);
        Name *name = *names_slot(&unit->symbols.names, from, length);
        if (name && length) {
            s->at += length;
        } else if (!(name = expr_read_name(unit, s))) {
            if (label_accept(unit, s))
                continue;
            if (*from == '#')
                preprocessor_read_line(unit, s);
            else
                unexpected(unit, s, "an instruction, a directive or a label");
            break;
        }
        Span span = scan_span(s, from);
        char next = scan_peek(s);
        if (next == ':') {
            s->at++;
            symbol_place(unit, span, symbol_named(unit, name));
            continue;
        }
        if (next == '=' && s->at[1] != '=') {
            s->at++;
            if (!statement_is_assignable(name))
                return dispatch(unit, s, name_intern(unit, ".org", strlen(".org")));
            assign(unit, s, name, span);
        } else if (expansion_handles(unit, name) || *from == '.') {
            FieldBlock *fields = &unit->expansion->fields;
            if (!name->handler && fields->table && fields_read(unit, fields, s, name, false))
                break;
            return dispatch(unit, s, statement_fold_case(unit, name));
        } else if (name->mnemonic || find_mnemonic(unit, name, span)) {
            assemble_instruction(unit, s, name->mnemonic);
        }
        break;
    }
    return OUTCOME_DONE;
}
