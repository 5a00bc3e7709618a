#include "syntax/macro.h"

#include "unit/limits.h"

// The length of the operator at `at` that joins what stands on both sides into one argument, or 0. % does not.
static size_t joiner_length(const char *at) {
    if (*at == '~' || (*at == '.' && !scan_is(at[1], CHAR_NAME)))
        return 1;
    if (!scan_is(*at, CHAR_OPERATOR) || *at == '%' || (at[0] == '/' && at[1] == '/'))
        return 0;
    return at[1] == '=' && strchr("=!<>", *at) ? 2 : 1;
}

static bool read_quoted(Unit *unit, Scanner *s, Buffer *out) {
    const char *from = s->at;
    s->at = scan_past_quote(from);
    size_t length = (size_t)(s->at - from);
    if (*from != '"')
        buffer_add(out, from, length);
    else if (length >= 2 && s->at[-1] == '"')
        buffer_add(out, from + 1, length - 2);
    else
        return unit_error(unit, scan_span(s, from), "the string has no closing quote");
    return true;
}

bool macro_read_argument(Unit *unit, Scanner *s, Buffer *out) {
    scan_peek(s);
    const char *from = s->at;
    unsigned parentheses = 0;
    for (bool joined = true;;) {
        const char *before = s->at;
        if (scan_done(s))
            return !parentheses || unit_error(unit, scan_span(s, from), "a '(' in this argument is never closed");
        const char *at = s->at;
        size_t length = joiner_length(at);
        if (*at == '=' && length == 1)
            return unit_error(unit, scan_span(s, at), "unexpected '=' in an argument; put the argument in quotes");
        if (parentheses)
            buffer_add(out, before, (size_t)(at - before));
        else if (*at == ',' || (at != before && !length && !joined))
            return true;
        joined = length != 0;
        if (*at == '"' || *at == '\'') {
            if (!read_quoted(unit, s, out))
                return false;
            continue;
        }
        parentheses += *at == '(';
        parentheses -= *at == ')' && parentheses;
        while (!joined && scan_is(at[length], CHAR_NAME))
            length++;
        length += !length;
        buffer_add(out, at, length);
        s->at += length;
    }
}

// The index of the parameter of that name, or the count if there is none.
static unsigned find_parameter(const Signature *signature, const char *text, size_t length) {
    unsigned i = 0;
    for (; i < signature->count; i++) {
        const Name *name = signature->parameters[i].name;
        if (name->length == length && name->text[0] == *text && memcmp(name->text, text, length) == 0)
            break;
    }
    return i;
}

// Reads the `name=` of a keyword argument, and returns the name's length; or 0, if this is none.
static size_t read_keyword(Scanner *s) {
    size_t length = scan_name_length(s->at);
    Scanner after = {s->at + length, s->start};
    if (!length || !scan_accept(&after, '=') || *after.at == '=')
        return 0;
    *s = after;
    return length;
}

static bool read_value(Unit *unit, Scanner *s, const Parameter *parameter, Buffer *values) {
    if (!parameter->variadic)
        return macro_read_argument(unit, s, values);
    scan_peek(s);
    const char *from = s->at;
    s->at = scan_statement_end(from);
    buffer_add(values, from, (size_t)(s->at - from));
    return true;
}

static bool read_arguments(Unit *unit, Scanner *s, const Signature *signature, Frame *frame) {
    const char *macro = signature->name->text;
    bool by_keyword = false;
    for (unsigned position = 0; !scan_done(s); position++) {
        const char *from = s->at;
        size_t keyword = read_keyword(s);
        unsigned index = keyword ? find_parameter(signature, from, keyword) : position;
        if (keyword && index == signature->count)
            return unit_error(unit, scan_span(s, from), "macro '%s' has no parameter '%.*s'", macro, (int)keyword,
                              from);
        if (!keyword && (by_keyword || index >= signature->count)) {
            s->at = scan_statement_end(from);
            if (by_keyword)
                return unit_error(unit, scan_span(s, from), "after a keyword argument, each needs its keyword");
            return unit_error(unit, scan_span(s, from), "too many arguments: macro '%s' takes %u", macro,
                              signature->count);
        }
        by_keyword = keyword != 0;
        size_t offset = frame->values.size;
        scan_peek(s);
        const char *value = s->at;
        if (!read_value(unit, s, &signature->parameters[index], &frame->values))
            return false;
        if (s->at != value)
            frame_arguments(frame)[index] = (Argument){(uint32_t)offset, (uint32_t)(frame->values.size - offset)};
        scan_accept(s, ',');
    }
    return true;
}

// `values` starts with a spare byte, so an offset of 0 marks an argument that was not given: "" is given, and empty.
static bool bind_arguments(Unit *unit, Scanner *s, const Signature *signature, Frame *frame) {
    frame->arguments.size = frame->values.size = 0;
    buffer_add_repeated(&frame->arguments, 0, signature->count * sizeof(Argument));
    buffer_add_char(&frame->values, 0);
    if (!read_arguments(unit, s, signature, frame))
        return false;
    for (unsigned i = 0; i < signature->count; i++) {
        const Parameter *parameter = &signature->parameters[i];
        if (frame_arguments(frame)[i].offset)
            continue;
        if (parameter->required)
            return unit_error(unit, (Span){0}, "macro '%s' needs a value for '%s'", signature->name->text,
                              parameter->name->text);
        frame_arguments(frame)[i] = (Argument){(uint32_t)frame->values.size, (uint32_t)strlen(parameter->fallback)};
        buffer_add_string(&frame->values, parameter->fallback);
    }
    return true;
}

bool macro_enter(Unit *unit, Scanner *s, const Signature *signature) {
    // The arguments go into the new frame, but a fault in them is the caller's.
    Frame *frame = frame_enter(unit, FRAME_MACRO);
    frame_leave(unit);
    if (!frame_charge(unit, 1) || !bind_arguments(unit, s, signature, frame))
        return false;
    frame->scope = frame;
    frame->signature = signature;
    frame->serial = unit->macro_calls++;
    unit->frame = frame;
    return true;
}

// Adds what the backslash at `at` stands for, and returns the place after it.
static const char *replace(Buffer *out, const Frame *scope, const char *at) {
    if (at[1] == '(' && at[2] == ')')
        return at + 3;
    if (at[1] == '@') {
        buffer_add_int(out, (int64_t)scope->serial);
        return at + 2;
    }
    const char *end = at + 1;
    while (scan_is(*end, CHAR_NAME) && *end != '?' && (end[0] != '$' || end[1] != '{'))
        end++;
    unsigned index = find_parameter(scope->signature, at + 1, (size_t)(end - at - 1));
    if (index == scope->signature->count) {
        buffer_add(out, at, (size_t)(end - at));
    } else {
        Argument argument = frame_arguments(scope)[index];
        buffer_add(out, scope->values.data + argument.offset, argument.length);
    }
    return end;
}

bool macro_substitute(Unit *unit, Buffer *out, const Frame *scope, const char *at, const char *end) {
    size_t limit = out->size + (size_t)(end - at) + LIMIT_EXPANDED_LINE;
    while (at < end) {
        const char *backslash = memchr(at, '\\', (size_t)(end - at));
        buffer_add(out, at, (size_t)((backslash ? backslash : end) - at));
        if (!backslash)
            break;
        at = replace(out, scope, backslash);
        if (out->size > limit)
            return unit_stop(unit, "macro arguments add more than %d MiB to this text", LIMIT_EXPANDED_LINE >> 20);
    }
    return true;
}
