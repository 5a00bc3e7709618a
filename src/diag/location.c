// Maps a span of the statement as assembled back to the line as written.
#include "diag/location.h"

#include "base/scan.h"

typedef struct Slice {
    const char *at, *end;
} Slice;

static size_t slice_length(Slice text) {
    return (size_t)(text.end - text.at);
}

static const char *search(Slice within, Slice wanted) {
    for (; slice_length(within) >= slice_length(wanted); within.at++)
        if (memcmp(within.at, wanted.at, slice_length(wanted)) == 0)
            return within.at;
    return NULL;
}

static Slice trimmed(const char *at, const char *end) {
    while (at < end && scan_is(*at, CHAR_BLANK))
        at++;
    while (end > at && scan_is(end[-1], CHAR_BLANK))
        end--;
    return (Slice){at, end};
}

// The position after the \name, \@, \() and ${...} that stand at `at`.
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
static const char *trace(Slice written, Slice statement, const char *at, bool last) {
    while (written.at < written.end) {
        Slice piece = {past_holes(written.at, written.end), NULL};
        for (piece.end = piece.at; piece.end < written.end && past_holes(piece.end, written.end) == piece.end;)
            piece.end++;
        Slice within = statement;
        if (piece.end == written.end && slice_length(within) > slice_length(piece))
            within.at = within.end - slice_length(piece);
        const char *found = search(within, piece);
        if (!found || (piece.at == written.at && found != statement.at))
            return NULL;
        if (at < found)
            return last ? piece.at - 1 : written.at;
        if (at < found + slice_length(piece))
            return piece.at + (at - found);
        written.at = piece.end;
        statement.at = found + slice_length(piece);
    }
    return last ? written.end - 1 : written.end;
}

// The part of the written statement that `part` of the assembled one came from.
static bool map_back(Slice line, Slice written, Slice statement, Slice *part) {
    const char *from = trace(written, statement, part->at, false);
    const char *last = part->end > part->at ? trace(written, statement, part->end - 1, true) : from;
    if (from && last) {
        *part = (Slice){from, part->end > part->at ? last + 1 : from};
        return true;
    }
    const char *quoted = search(line, statement); // as in asm "..."
    if (quoted)
        *part = (Slice){quoted + (part->at - statement.at), quoted + (part->end - statement.at)};
    return quoted != NULL;
}

static const char *clamp(const char *at, Slice within) {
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

Excerpt location_excerpt(const Location *location, Span span) {
    Excerpt excerpt = {.line = location->line, .matches = true};
    const char *start = location->source ? line_start(location) : NULL;
    if (!start)
        return excerpt;
    Slice line = {start, start + strcspn(start, "\r\n")}, part = trimmed(line.at, line.end);
    if (location->text) {
        Slice statement = trimmed(location->text, scan_statement_end(location->text)), spanned = statement;
        if (span.to)
            spanned = (Slice){clamp(location->text + span.from, statement), clamp(location->text + span.to, statement)};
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
    excerpt.length = slice_length(line);
    excerpt.span = (Span){(uint32_t)(clamp(part.at, line) - line.at), (uint32_t)(clamp(part.end, line) - line.at)};
    return excerpt;
}
