// The immediates of the scalar instructions that pack several values, to and from text: hwreg(), sendmsg(), gpr_idx().
#include <inttypes.h>

#include "syntax/term.h"
#include "unit/unit.h"

// A 16-bit pattern, whether it was written as signed or not.
void print_hex16(Buffer *out, const Target *target, const Spelling *spelling) {
    (void)target;
    buffer_add_hex(out, (uint16_t)spelling->value);
}

// hwreg() names a run of bits in a hardware register. Each part's field holds its distance from `least`.
enum { HWREG_ID, HWREG_OFFSET, HWREG_SIZE, HWREG_PARTS };
static const struct {
    char name[8];
    int least, most, shift;
} hwreg_parts[HWREG_PARTS] = {{"id", 0, 63, 0}, {"offset", 0, 31, 6}, {"size", 1, 32, 11}};

static bool parse_hwreg_part(Unit *unit, Scanner *s, unsigned part, int64_t *parts) {
    return parse_within(unit, s, hwreg_parts[part].name, hwreg_parts[part].least, hwreg_parts[part].most, &parts[part]);
}

// hwreg(id) or hwreg(id, offset, size), after its parenthesis.
static bool parse_hwreg_call(Unit *unit, Scanner *s, int64_t *parts) {
    if (!term_or_number(unit, s, GROUP_HWREG, "id", hwreg_parts[HWREG_ID].most, &parts[HWREG_ID], &(bool){false}))
        return false;
    if (scan_accept(s, ',') && !(parse_hwreg_part(unit, s, HWREG_OFFSET, parts) && parse_expect(unit, s, ',') &&
                                 parse_hwreg_part(unit, s, HWREG_SIZE, parts)))
        return false;
    return parse_expect(unit, s, ')');
}

// {id: 1, offset: 2, size: 3}, after its brace.
static bool parse_hwreg_record(Unit *unit, Scanner *s, int64_t *parts) {
    bool given[HWREG_PARTS] = {false};
    if (scan_accept(s, '}'))
        return true;
    do {
        const char *from = scan_skip(s);
        size_t length = scan_name(s);
        unsigned part = 0;
        while (part < HWREG_PARTS &&
               (strncmp(hwreg_parts[part].name, from, length) != 0 || hwreg_parts[part].name[length]))
            part++;
        if (part == HWREG_PARTS)
            return unit_error(unit, scan_span(s, from), "expected id, offset or size");
        if (given[part])
            return unit_error(unit, scan_span(s, from), "%s is named twice", hwreg_parts[part].name);
        given[part] = true;
        if (!parse_expect(unit, s, ':') || !parse_hwreg_part(unit, s, part, parts))
            return false;
    } while (scan_accept(s, ','));
    return parse_expect(unit, s, '}');
}

Parsed parse_hwreg(Unit *unit, Scanner *s, Spelling *spelling) {
    bool is_call = scan_call(s, "hwreg");
    if (!is_call && !scan_accept(s, '{'))
        return PARSED_NOTHING;
    int64_t parts[HWREG_PARTS] = {[HWREG_SIZE] = 32};
    if (!(is_call ? parse_hwreg_call(unit, s, parts) : parse_hwreg_record(unit, s, parts)))
        return PARSED_ERROR;
    spelling->value = 0;
    for (unsigned i = 0; i < HWREG_PARTS; i++)
        spelling->value |= (parts[i] - hwreg_parts[i].least) << hwreg_parts[i].shift;
    return PARSED_OK;
}

void print_hwreg(Buffer *out, const Target *target, const Spelling *spelling) {
    int parts[HWREG_PARTS];
    for (unsigned i = 0; i < HWREG_PARTS; i++) {
        int least = hwreg_parts[i].least;
        parts[i] = least + ((int)(spelling->value >> hwreg_parts[i].shift) & (hwreg_parts[i].most - least));
    }
    const Term *name = isa_term_for(target, GROUP_HWREG, (uint32_t)parts[HWREG_ID]);
    if (name)
        buffer_add_format(out, "hwreg(%s", isa_string(name->text));
    else
        buffer_add_format(out, "hwreg(%d", parts[HWREG_ID]);
    if (parts[HWREG_OFFSET] != 0 || parts[HWREG_SIZE] != 32)
        buffer_add_format(out, ", %d, %d", parts[HWREG_OFFSET], parts[HWREG_SIZE]);
    buffer_add_char(out, ')');
}

enum { MESSAGE_GS = 2, MESSAGE_GS_DONE = 3, MESSAGE_SYSTEM = 15 };
enum { OPERATION_SHIFT = 4, OPERATION_MOST = 7, STREAM_SHIFT = 8, STREAM_MOST = 3 };

typedef struct Message {
    int64_t id, operation, stream;
} Message;

static int64_t message_most(const Target *target) {
    return target_has(target, FEATURE_WIDE_MESSAGES) ? 255 : 15;
}

static int64_t message_bits(Message m) {
    return m.id | m.operation << OPERATION_SHIFT | m.stream << STREAM_SHIFT;
}

static Group operation_names(Message m) {
    return m.id == MESSAGE_SYSTEM                          ? GROUP_SYSMSG_OP
           : m.id == MESSAGE_GS || m.id == MESSAGE_GS_DONE ? GROUP_GS_OP
                                                           : GROUP_NONE;
}

static bool is_geometry(const Target *target, Message m) {
    return operation_names(m) == GROUP_GS_OP && !target_has(target, FEATURE_WIDE_MESSAGES);
}

static bool takes_operation(const Target *target, Message m) {
    return m.id == MESSAGE_SYSTEM || is_geometry(target, m);
}

static bool takes_stream(const Target *target, Message m) {
    return is_geometry(target, m) && m.operation;
}

// NULL if the message has no such operation. Only the geometry shader's last message may do nothing.
static const Term *operation_of(const Target *target, Message m) {
    if (!takes_operation(target, m) || (m.id == MESSAGE_GS && !m.operation))
        return NULL;
    return isa_term_for(target, operation_names(m), (uint32_t)m.operation);
}

// A message that is given by name must make sense. One that is given by number need only fit.
static bool check_message(Unit *unit, Span span, Message m, bool has_operation, bool has_stream) {
    const Target *target = &unit->target;
    const char *name = isa_string(isa_term_for(target, GROUP_MESSAGE, (uint32_t)m.id)->text);
    if (has_operation != takes_operation(target, m))
        return unit_error(unit, span, has_operation ? "%s takes no operation" : "%s needs an operation after it", name);
    if (has_operation && !operation_of(target, m))
        return unit_error(unit, span, "%s has no operation %" PRId64 " on %s", name, m.operation,
                          target->processor->name);
    if (has_stream && !takes_stream(target, m))
        return unit_error(unit, span, "%s takes no stream", isa_string(operation_of(target, m)->text));
    return true;
}

Parsed parse_sendmsg(Unit *unit, Scanner *s, Spelling *spelling) {
    const char *from = s->at;
    if (!scan_call(s, "sendmsg"))
        return PARSED_NOTHING;
    Message m = {0};
    bool named;
    if (!term_or_number(unit, s, GROUP_MESSAGE, "message", message_most(&unit->target), &m.id, &named))
        return PARSED_ERROR;
    bool has_operation = scan_accept(s, ',');
    if (has_operation &&
        !term_or_number(unit, s, operation_names(m), "operation", OPERATION_MOST, &m.operation, &(bool){false}))
        return PARSED_ERROR;
    bool has_stream = scan_accept(s, ',');
    if ((has_stream && !parse_within(unit, s, "stream", 0, STREAM_MOST, &m.stream)) || !parse_expect(unit, s, ')'))
        return PARSED_ERROR;
    spelling->value = message_bits(m);
    return parsed_if(!named || check_message(unit, scan_span(s, from), m, has_operation, has_stream));
}

void print_sendmsg(Buffer *out, const Target *target, const Spelling *spelling) {
    Message m = {.id = spelling->value & message_most(target)};
    if (!target_has(target, FEATURE_WIDE_MESSAGES)) {
        m.operation = spelling->value >> OPERATION_SHIFT & OPERATION_MOST;
        m.stream = spelling->value >> STREAM_SHIFT & STREAM_MOST;
    }
    const Term *name = isa_term_for(target, GROUP_MESSAGE, (uint32_t)m.id), *operation = operation_of(target, m);
    bool makes_sense = name && (takes_operation(target, m) ? operation != NULL : !m.operation) &&
                       (takes_stream(target, m) || !m.stream);
    if (message_bits(m) != spelling->value)
        buffer_add_int(out, spelling->value);
    else if (!makes_sense)
        buffer_add_format(out, "sendmsg(%" PRId64 ", %" PRId64 ", %" PRId64 ")", m.id, m.operation, m.stream);
    else if (!operation)
        buffer_add_format(out, "sendmsg(%s)", isa_string(name->text));
    else if (!takes_stream(target, m))
        buffer_add_format(out, "sendmsg(%s, %s)", isa_string(name->text), isa_string(operation->text));
    else
        buffer_add_format(out, "sendmsg(%s, %s, %" PRId64 ")", isa_string(name->text), isa_string(operation->text),
                          m.stream);
}

Parsed parse_gpr_idx(Unit *unit, Scanner *s, Spelling *spelling) {
    if (!scan_call(s, "gpr_idx"))
        return PARSED_NOTHING;
    spelling->value = 0;
    for (bool more = scan_peek(s) != ')'; more; more = scan_accept(s, ',')) {
        const char *from = scan_skip(s);
        const Term *operand = term_require(unit, s, GROUP_GPR_IDX);
        if (!operand)
            return PARSED_ERROR;
        if (spelling->value >> operand->value & 1)
            return parsed_if(unit_error(unit, scan_span(s, from), "%s is named twice", isa_string(operand->text)));
        spelling->value |= INT64_C(1) << operand->value;
    }
    return parsed_if(parse_expect(unit, s, ')'));
}

void print_gpr_idx(Buffer *out, const Target *target, const Spelling *spelling) {
    buffer_add_string(out, "gpr_idx(");
    const char *gap = "";
    for (const Term *operand = NULL; (operand = isa_next_term(target, GROUP_GPR_IDX, operand));) {
        if (spelling->value >> operand->value & 1) {
            buffer_add_format(out, "%s%s", gap, isa_string(operand->text));
            gap = ",";
        }
    }
    buffer_add_char(out, ')');
}
