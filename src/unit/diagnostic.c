#include "unit/diagnostic.h"

#include "syntax/scan.h"
#include "unit/limits.h"

static void record(Unit *unit, Diagnostic diagnostic, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

static void record(Unit *unit, Diagnostic diagnostic, const char *format, va_list arguments) {
    unit->errors += diagnostic.is_error;
    unit->message.size = 0;
    buffer_add_vformat(&unit->message, format, arguments);
    if (diagnostic.is_error && !unit->stopped && unit->frame->kind == FRAME_SCRIPT && unit->hidden_file) {
        char file = unit->hidden_file(unit->heap.context, unit);
        if (file)
            buffer_add_format(&unit->message, "; a local hides the register file '%c'", file);
    }
    diagnostic.message = arena_copy(&unit->arena, unit->message.data, unit->message.size);
    diagnostic.place = place_keep(unit);
    buffer_add(&unit->diagnostics, &diagnostic, sizeof diagnostic);
}

// Whether one more may be reported. A source bounds the diagnostics of its own lines, but not those of its loops.
static bool admit(Unit *unit, bool is_error) {
    if (unit->stopped || unit->probing)
        return false;
    FrameKind kind = unit->frame->kind;
    if (kind == FRAME_FILE && (!unit->revisited || !unit->revisited->expansion))
        return true;
    if (++unit->repeated[is_error] <= LIMIT_EXPANDED_DIAGNOSTICS)
        return true;
    return is_error && unit_stop(unit, "more than %d errors in macros and scripts", LIMIT_EXPANDED_DIAGNOSTICS);
}

bool unit_error(Unit *unit, Span span, const char *format, ...) {
    if (!admit(unit, true))
        return false;
    va_list arguments;
    va_start(arguments, format);
    record(unit, (Diagnostic){.is_error = true, .span = span}, format, arguments);
    va_end(arguments);
    return false;
}

void unit_error_at_place(Unit *unit, const Place *place, const char *message) {
    unit->revisited = arena_copy(&unit->arena, place, sizeof *place);
    unit_error(unit, (Span){0}, "%s", message);
    unit->revisited = NULL;
}

void unit_warning(Unit *unit, const char *name, Span span, const char *format, ...) {
    unit->suspicions++;
    WarningLevel level = unit->no_warnings ? WARNING_OFF : warning_level(&unit->warning_levels, name);
    if (level == WARNING_OFF || !admit(unit, level == WARNING_FATAL))
        return;
    Diagnostic diagnostic = {
        .is_error = level == WARNING_FATAL, .warning = arena_copy(&unit->arena, name, strlen(name)), .span = span};
    va_list arguments;
    va_start(arguments, format);
    record(unit, diagnostic, format, arguments);
    va_end(arguments);
}

bool unit_stop(Unit *unit, const char *format, ...) {
    if (unit->stopped)
        return false;
    unit->stopped = true;
    va_list arguments;
    va_start(arguments, format);
    record(unit, (Diagnostic){.is_error = true}, format, arguments);
    va_end(arguments);
    return false;
}

// ---- From the statement as assembled back to the line as written

typedef struct Text {
    const char *at, *end;
} Text;

static size_t text_length(Text text) {
    return (size_t)(text.end - text.at);
}

static const char *search(Text within, Text wanted) {
    for (; text_length(within) >= text_length(wanted); within.at++)
        if (memcmp(within.at, wanted.at, text_length(wanted)) == 0)
            return within.at;
    return NULL;
}

static Text trimmed(const char *at, const char *end) {
    while (at < end && scan_is(*at, CHAR_BLANK))
        at++;
    while (end > at && scan_is(end[-1], CHAR_BLANK))
        end--;
    return (Text){at, end};
}

// The place after the \name, \@, \() and ${...} that stand at `at`.
static const char *past_holes(const char *at, const char *end) {
    while (at < end) {
        const char *past = at[0] == '$' && at[1] == '{' ? scan_past_interpolation(at) : NULL;
        if (at[0] == '\\' && at[1] == '(' && at[2] == ')')
            past = at + 3;
        else if (at[0] == '\\')
            past = at + 1 + (at[1] == '@' || at[1] == '+' ? 1 : scan_name_length(at + 1));
        if (!past)
            break;
        at = past;
    }
    return at < end ? at : end;
}

// Lines up the plain pieces of what was written with the statement, and so finds where the character at `at` came
// from. One from a hole gives the hole's start, or its end if `last`. NULL if the two texts do not line up.
static const char *trace(Text written, Text statement, const char *at, bool last) {
    while (written.at < written.end) {
        Text piece = {past_holes(written.at, written.end), NULL};
        for (piece.end = piece.at; piece.end < written.end && past_holes(piece.end, written.end) == piece.end;)
            piece.end++;
        Text within = statement;
        if (piece.end == written.end && text_length(within) > text_length(piece))
            within.at = within.end - text_length(piece);
        const char *found = search(within, piece);
        if (!found || (piece.at == written.at && found != statement.at))
            return NULL;
        if (at < found)
            return last ? piece.at - 1 : written.at;
        if (at < found + text_length(piece))
            return piece.at + (at - found);
        written.at = piece.end;
        statement.at = found + text_length(piece);
    }
    return last ? written.end - 1 : written.end;
}

// The part of the written statement that `part` of the assembled one came from.
static bool map_back(Text line, Text written, Text statement, Text *part) {
    const char *from = trace(written, statement, part->at, false);
    const char *last = part->end > part->at ? trace(written, statement, part->end - 1, true) : from;
    if (from && last) {
        *part = (Text){from, part->end > part->at ? last + 1 : from};
        return true;
    }
    const char *quoted = search(line, statement); // as in asm "..."
    if (quoted)
        *part = (Text){quoted + (part->at - statement.at), quoted + (part->end - statement.at)};
    return quoted != NULL;
}

static const char *clamp(const char *at, Text within) {
    return at < within.at ? within.at : at > within.end ? within.end : at;
}

// A statement that was assembled where it lies needs no search for its line.
static const char *line_start(const Place *place) {
    const Source *source = place->source;
    uintptr_t offset = (uintptr_t)place->text - (uintptr_t)source->text;
    if (offset && offset < source->size && source->text[offset - 1] == '\n')
        return place->text;
    return source_line(place->source, place->line);
}

Excerpt diagnostic_excerpt(const Place *place, Span span) {
    Excerpt excerpt = {.line = place->line, .matches = true};
    const char *start = place->source ? line_start(place) : NULL;
    if (!start)
        return excerpt;
    Text line = {start, start + strcspn(start, "\r\n")}, part = trimmed(line.at, line.end);
    if (place->text) {
        Text statement = trimmed(place->text, scan_statement_end(place->text)), spanned = statement;
        if (span.to)
            spanned = (Text){clamp(place->text + span.from, statement), clamp(place->text + span.to, statement)};
        excerpt.matches =
            place->text == start || map_back(line, trimmed(start, scan_statement_end(start)), statement, &spanned);
        if (excerpt.matches)
            part = spanned;
    }
    // A block comment can carry a statement on to later lines.
    for (; part.at > line.end && *line.end; excerpt.line++) {
        line.at = scan_next_line(line.end, place->source->text + place->source->size);
        line.end = line.at + strcspn(line.at, "\r\n");
    }
    excerpt.text = line.at;
    excerpt.length = text_length(line);
    excerpt.span = (Span){(uint32_t)(clamp(part.at, line) - line.at), (uint32_t)(clamp(part.end, line) - line.at)};
    return excerpt;
}
