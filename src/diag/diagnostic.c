#include "diag/diagnostic.h"

#include "base/scan.h"
#include "diag/muting.h"
#include "unit/limits.h"

static void word(Unit *unit, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

static void word(Unit *unit, const char *format, va_list arguments) {
    unit->message.size = 0;
    buffer_add_vformat(&unit->message, format, arguments);
}

// Keeps the diagnostic, with the message that was just worded.
static void record(Unit *unit, Diagnostic diagnostic) {
    unit->errors += diagnostic.is_error;
    diagnostic.message = arena_copy(&unit->arena, unit->message.data, unit->message.size);
    diagnostic.location = location_keep(unit);
    buffer_add(&unit->diagnostics, &diagnostic, sizeof diagnostic);
}

// The same for a fault of the statement, which a local of a script may explain.
static void record_fault(Unit *unit, Diagnostic diagnostic) {
    if (diagnostic.is_error && unit->frame->kind == FRAME_SCRIPT && unit->hidden_file) {
        char file = unit->hidden_file(unit->heap.context, unit);
        if (file)
            buffer_add_format(&unit->message, "; a local hides the register file '%c'", file);
    }
    record(unit, diagnostic);
}

static bool is_at_line_read_once(Unit *unit) {
    if (unit->frame->kind != FRAME_FILE)
        return false;
    Location location = location_peek(unit);
    return !location.may_repeat && !location.expansion;
}

// Whether one more may be reported. A source bounds the diagnostics of its own lines, but not those of its loops, nor
// the linker's, which may be about no line.
static bool admit(Unit *unit, bool is_error) {
    if (unit->stopped || unit->probing)
        return false;
    if (!(is_error && unit->finished) && is_at_line_read_once(unit))
        return true;
    if (++unit->repeated[is_error] <= LIMIT_EXPANDED_DIAGNOSTICS)
        return true;
    return is_error && unit_stop(unit, "more than %d errors%s", LIMIT_EXPANDED_DIAGNOSTICS,
                                 unit->finished ? "" : " in macros and scripts");
}

bool unit_error(Unit *unit, Span span, const char *format, ...) {
    if (!admit(unit, true))
        return false;
    va_list arguments;
    va_start(arguments, format);
    word(unit, format, arguments);
    va_end(arguments);
    record_fault(unit, (Diagnostic){.is_error = true, .span = span});
    return false;
}

void unit_error_at(Unit *unit, const Location *location, const char *message) {
    unit->revisited = arena_copy(&unit->arena, location, sizeof *location);
    unit_error(unit, (Span){0}, "%s", message);
    unit->revisited = NULL;
}

enum { REPEATABLE_BUCKETS = 1 << 14 };

static uint64_t mix(uint64_t hash, uint64_t value) {
    return (hash ^ hash >> 29 ^ value) * 0x9e3779b97f4a7c15u;
}

// One fault is one line with one message, but for its numbers: registers and values change from call to call.
static uint64_t gist_of(const Buffer *message, unsigned warning, const Location *location) {
    uint64_t hash = mix(mix(mix(0, (uintptr_t)location->source), location->line), warning);
    bool in_number = false;
    for (size_t i = 0; i < message->size; i++) {
        char c = message->data[i];
        in_number = scan_is(c, CHAR_DIGIT) || (in_number && scan_is(c, CHAR_NAME) && c != '_');
        if (!in_number && c != '-')
            hash = mix(hash, (unsigned char)c);
    }
    return hash;
}

static uint32_t *bucket_of(Unit *unit, uint64_t gist) {
    if (!unit->repeatable)
        unit->repeatable = arena_allocate(&unit->arena, REPEATABLE_BUCKETS * sizeof *unit->repeatable);
    return &unit->repeatable[(gist >> 32) % REPEATABLE_BUCKETS];
}

// Counts the warning with an earlier one of the same gist. False if there is none.
static bool count_repeat(Unit *unit, uint64_t gist) {
    Diagnostic *all = (Diagnostic *)(void *)unit->diagnostics.data;
    for (uint32_t at = *bucket_of(unit, gist); at; at = all[at - 1].next) {
        if (all[at - 1].gist == gist) {
            all[at - 1].repeats++;
            return true;
        }
    }
    return false;
}

void unit_warning(Unit *unit, const char *name, Span span, const char *format, ...) {
    WarningLevel level = unit->no_warnings ? WARNING_OFF : warning_level(&unit->warning_levels, name);
    if (level == WARNING_OFF || unit->stopped || unit->probing)
        return;
    Location location = location_peek(unit);
    unsigned index = warning_index(name);
    if (muting_bits(unit, location.muting) >> index & 1)
        return;
    va_list arguments;
    va_start(arguments, format);
    word(unit, format, arguments);
    va_end(arguments);
    uint64_t gist = gist_of(&unit->message, index, &location);
    if ((location.may_repeat && count_repeat(unit, gist)) || !admit(unit, level == WARNING_FATAL))
        return;
    uint32_t *bucket = location.may_repeat ? bucket_of(unit, gist) : NULL;
    record_fault(unit, (Diagnostic){.is_error = level == WARNING_FATAL,
                                    .warning = arena_copy(&unit->arena, name, strlen(name)),
                                    .span = span,
                                    .gist = gist,
                                    .next = bucket ? *bucket : 0});
    if (bucket)
        *bucket = (uint32_t)(unit->diagnostics.size / sizeof(Diagnostic));
}

bool unit_stop(Unit *unit, const char *format, ...) {
    if (unit->stopped)
        return false;
    va_list arguments;
    va_start(arguments, format);
    word(unit, format, arguments);
    va_end(arguments);
    record(unit, (Diagnostic){.is_error = true});
    // Only now, as a stopped unit takes no other error: not even that there was no memory for this one.
    unit->stopped = true;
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
static const char *line_start(const Location *location) {
    const Source *source = location->source;
    uintptr_t offset = (uintptr_t)location->text - (uintptr_t)source->text;
    if (offset && offset < source->size && source->text[offset - 1] == '\n')
        return location->text;
    return source_line(location->source, location->line);
}

Excerpt diagnostic_excerpt(const Location *location, Span span) {
    Excerpt excerpt = {.line = location->line, .matches = true};
    const char *start = location->source ? line_start(location) : NULL;
    if (!start)
        return excerpt;
    Text line = {start, start + strcspn(start, "\r\n")}, part = trimmed(line.at, line.end);
    if (location->text) {
        Text statement = trimmed(location->text, scan_statement_end(location->text)), spanned = statement;
        if (span.to)
            spanned = (Text){clamp(location->text + span.from, statement), clamp(location->text + span.to, statement)};
        excerpt.matches =
            location->text == start || map_back(line, trimmed(start, scan_statement_end(start)), statement, &spanned);
        if (excerpt.matches)
            part = spanned;
    }
    // A block comment can carry a statement on to later lines.
    for (; part.at > line.end && *line.end; excerpt.line++) {
        line.at = scan_next_line(line.end, location->source->text + location->source->size);
        line.end = line.at + strcspn(line.at, "\r\n");
    }
    excerpt.text = line.at;
    excerpt.length = text_length(line);
    excerpt.span = (Span){(uint32_t)(clamp(part.at, line) - line.at), (uint32_t)(clamp(part.end, line) - line.at)};
    return excerpt;
}
