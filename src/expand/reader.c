#include "expand/reader.h"

#include <strings.h>

#include "base/limits.h"
#include "expand/macro.h"

void reader_open(Unit *unit, const char *text, size_t size, uint32_t line) {
    Frame *frame = unit->expansion->frame;
    frame->text = frame->next = text;
    frame->end = text + size;
    frame->size = size;
    frame->first_line = frame->next_line = line;
    frame->in_place = frame->depth == 1 && !frame->scope && !scan_has_pair(text, frame->end, "${");
    frame->spans_lines = frame->in_place && scan_has_pair(text, frame->end, "/*");
}

void reader_select(Unit *unit, size_t from, size_t to, uint32_t lines) {
    Frame *frame = unit->expansion->frame;
    frame->next = frame->text + from;
    frame->end = frame->text + to;
    frame->next_line = frame->first_line + (frame->pinned ? 0 : lines);
}

static bool has_open_comment(const char *at, const char *end) {
    while (at < end) {
        if (at[0] == '/' && at[1] == '*') {
            if (!strstr(at + 2, "*/"))
                return true;
            at = scan_past_comment(at);
        } else {
            at = *at == '"' ? scan_past_quote(at) : at + 1;
        }
    }
    return false;
}

// Moves past the statement that ends at `end`, and past its comment. Block comments may have taken it over line ends.
static void advance(Unit *unit, Frame *frame, const char *end) {
    const char *start = frame->next;
    uint32_t lines = 1;
    if (memchr(start, '/', (size_t)(end - start)) && memchr(start, '*', (size_t)(end - start)))
        for (const char *at = start; at < end; at++)
            lines += *at == '\n' || (*at == '\r' && at[1] != '\n');
    frame->next = *end == '\n' && end < frame->end ? end + 1 : scan_next_line(end, frame->end);
    frame->next_line += frame->pinned ? 0 : lines;
    if (*end)
        return;
    if (end < frame->end)
        unit_stop(unit, "this line holds a NUL byte, so the file is not text in ASCII or UTF-8");
    else if (has_open_comment(start, end))
        unit_error(unit, (Span){0}, "a /* comment is never closed");
}

static void begin_line(Frame *frame) {
    frame->location.line = frame->next_line;
    frame->location.text = frame->next;
}

// Makes the next line the current statement, substituted, and returns its length.
static size_t take_line(Unit *unit, Frame *frame) {
    begin_line(frame);
    const char *start = frame->next, *end = scan_statement_end(start);
    size_t length = (size_t)(end - start);
    advance(unit, frame, end);
    if (frame->scope && (frame->scope->bare || memchr(start, '\\', length))) {
        frame->statement.size = 0;
        if (!macro_substitute(unit, &frame->statement, frame->scope, start, end))
            frame->statement.size = 0;
        frame->location.text = buffer_text(&frame->statement);
        length = frame->statement.size;
    }
    if (frame->depth > 1)
        unit_charge(unit, 1 + length / LIMIT_BYTES_PER_LINE);
    return length;
}

// The cache's entry for the next line, or NULL.
static inline CachedLine *next_cached(const Frame *frame) {
    return frame->cached_lines ? &frame->cached_lines[frame->next_line - frame->first_line] : NULL;
}

static size_t take_and_learn(Unit *unit, Frame *frame, CachedLine *cached) {
    const char *written = frame->next;
    size_t length = take_line(unit, frame);
    if (cached && cached->kind == LINE_UNSEEN)
        cache_learn(unit, cached, written, frame->location.line, 1 + length / LIMIT_BYTES_PER_LINE);
    return length;
}

static inline void take_cached(Unit *unit, Frame *frame, const CachedLine *cached) {
    frame->location.line = frame->next_line;
    frame->location.text = cached->text;
    frame->next = frame->text + cached->next;
    frame->next_line += cached->lines;
    unit_charge(unit, cached->cost);
}

// An assignment to a name that has a number cannot fail, unless the name is fixed.
static inline bool is_variable(const Name *name) {
    return name->symbol && name->symbol->kind == SYMBOL_VALUE && !name->fixed;
}

static inline Outcome run_cached(Unit *unit, Frame *frame, CachedLine *cached) {
    take_cached(unit, frame, cached);
    int64_t number;
    if (cached->kind == LINE_ASSIGNMENT && (!cached->word || cached->word->assigns) && is_variable(cached->assigned) &&
        value_recompute(cached->formula, &number)) {
        symbol_assign(unit, (Span){0}, cached->assigned, (Value){number, NULL});
        return OUTCOME_DONE;
    }
    CachedCall *call = cached->kind == LINE_CALL ? cached->call : NULL;
    if (call && call->signature == cached->word->signature && call->dialect == unit->expansion->dialect) {
        frame->callee = cached->word;
        return macro_enter_again(unit, call) ? OUTCOME_MACRO : OUTCOME_DONE;
    }
    Scanner s = {cached->text, cached->text};
    Outcome outcome = statement_assemble(unit, &s, true);
    if (outcome == OUTCOME_MACRO && cached->kind == LINE_CALL &&
        (unit->expansion->dialect == DIALECT_PLAIN || !strchr(cached->text, '%')))
        cached->call = unit->expansion->frame->call;
    return outcome;
}

// Whether the frame reads a source, which is padded, and not a string of Lua's.
static bool is_source(const Frame *frame) {
    return frame->location.source && frame->text == frame->location.source->text;
}

static Outcome run_substituted(Unit *unit, Frame *frame) {
    CachedLine *cached = next_cached(frame);
    if (cached && cached->kind >= LINE_TEXT)
        return run_cached(unit, frame, cached);
    size_t length = take_and_learn(unit, frame, cached);
    const char *text = frame->location.text;
    if (memchr(text, '$', length) && scan_interpolation(text)) {
        frame->callee = NULL;
        frame->operands = text;
        return OUTCOME_INTERPOLATE;
    }
    Scanner s = {text, text};
    return statement_assemble(unit, &s, is_source(frame) && text != frame->statement.data);
}

// With nothing to substitute, a statement is assembled where it lies, and the parser finds the end of its line.
static Outcome run_in_place(Unit *unit, Frame *frame, bool is_padded) {
    begin_line(frame);
    const char *start = frame->next;
    Scanner s = {start, start};
    Outcome outcome = statement_assemble(unit, &s, is_padded);
    bool is_at_end = *s.at == '\n' || *s.at == ';';
    if (is_at_end && (!frame->spans_lines || !memchr(start, '\n', (size_t)(s.at - start)))) {
        frame->next = *s.at == '\n' ? s.at + 1 : scan_next_line(s.at, frame->end);
        frame->next_line += !frame->pinned;
    } else {
        advance(unit, frame, scan_statement_end(start));
    }
    return outcome;
}

Outcome reader_run(Unit *unit) {
    Frame *frame = unit->expansion->frame;
    bool in_place = frame->in_place, is_padded = is_source(frame);
    Outcome outcome = OUTCOME_DONE;
    while (outcome == OUTCOME_DONE && frame->next < frame->end && !unit->diagnostics.stopped)
        outcome = in_place ? run_in_place(unit, frame, is_padded) : run_substituted(unit, frame);
    return outcome;
}

void reader_take(Unit *unit) {
    Frame *frame = unit->expansion->frame;
    CachedLine *cached = next_cached(frame);
    if (cached && cached->kind >= LINE_TEXT)
        take_cached(unit, frame, cached);
    else
        take_and_learn(unit, frame, cached);
    Scanner s = {frame->location.text, frame->location.text};
    frame->callee = statement_directive(unit, &s);
    frame->operands = scan_skip(&s);
}

bool reader_test(Unit *unit) {
    Frame *frame = unit->expansion->frame;
    const CachedLine *cached = next_cached(frame);
    int64_t number;
    if (cached && cached->kind == LINE_CONDITION && value_recompute(cached->formula, &number)) {
        take_cached(unit, frame, cached);
        return number != 0;
    }
    reader_take(unit);
    Scanner s = {frame->operands, frame->location.text};
    return statement_number(unit, &s, &number) && number;
}

const char *reader_skim(Unit *unit, unsigned blocks) {
    Frame *frame = unit->expansion->frame;
    while (frame->next < frame->end && !unit->diagnostics.stopped) {
        const char *start = frame->next;
        reader_take(unit);
        if (frame->callee && frame->callee->structural & blocks)
            return start;
    }
    return NULL;
}

const char *reader_skim_raw(Unit *unit, const char *closer) {
    Frame *frame = unit->expansion->frame;
    size_t length = strlen(closer);
    while (frame->next < frame->end) {
        const char *start = frame->next, *word = start + strspn(start, " \t");
        if (scan_name_length(word) == length && strncasecmp(word, closer, length) == 0) {
            reader_take(unit);
            return start;
        }
        frame->next = scan_next_line(start, frame->end);
        frame->next_line += !frame->pinned;
    }
    return NULL;
}

void reader_restate(Unit *unit, const char *operands, size_t size) {
    Frame *frame = unit->expansion->frame;
    Buffer *statement = &frame->statement;
    size_t kept = (size_t)(frame->operands - frame->location.text);
    bool in_buffer = frame->location.text == statement->data;
    const char *text = frame->location.text;
    frame->location.text = NULL; // so that it never dangles, should the heap unwind
    statement->size = in_buffer ? kept : 0;
    buffer_add(statement, text, in_buffer ? 0 : kept);
    buffer_add(statement, operands, size);
    frame->location.text = buffer_text(statement);
    frame->operands = frame->location.text + kept;
    frame->operands_size = size;
}
