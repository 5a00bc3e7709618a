#include "expand/reader.h"

#include "base/limits.h"
#include "expand/data.h"
#include "expand/macro.h"

enum { READ_AHEAD = 512 }; // in bytes, as the processor does not look across the end of a page

void reader_open(Unit *unit, const char *text, size_t size, uint32_t line) {
    Frame *frame = unit->expansion->frame;
    frame->text = frame->next = frame->comment = text;
    frame->end = text + size;
    frame->size = size;
    frame->first_line = frame->next_line = line;
    frame->passes_backslash |= frame->scope && scan_find_pair(text, frame->end, "\\\\");
    frame->in_place = !frame->scope && !scan_find_pair(text, frame->end, "${");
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

uint32_t reader_count_lines(const char *start, const char *end) {
    uint32_t lines = 1;
    while ((start += strcspn(start, "\r\n")) < end) {
        start += start[0] == '\r' && start[1] == '\n' ? 2 : 1;
        lines++;
    }
    return lines;
}

// Moves past the statement that ends at `end`, and past its comment.
static void advance(Unit *unit, Frame *frame, const char *end) {
    const char *start = frame->next;
    frame->next = *end == '\n' && end < frame->end ? end + 1 : scan_next_line(end, frame->end);
    frame->next_line += frame->pinned ? 0 : reader_count_lines(start, end);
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
    const char *written = frame->next, *start = scan_past_blanks(written), *end = scan_statement_end(start);
    size_t length = (size_t)(end - start);
    advance(unit, frame, end);
    if (frame->scope && (frame->scope->bare || memchr(start, '\\', length))) {
        frame->statement.size = 0;
        if (!macro_substitute(unit, &frame->statement, frame->scope, start, end))
            frame->statement.size = 0;
        frame->location.text = buffer_text(&frame->statement);
        length = frame->statement.size;
    } else {
        length = (size_t)(end - frame->location.text);
    }
    // Its indent and its comment take time to pass over too.
    size_t passed = (size_t)(frame->next - written);
    if (frame->depth > 1)
        unit_charge(unit, 1 + (length > passed ? length : passed) / LIMIT_BYTES_PER_LINE);
    return length;
}

static size_t take_and_learn(Unit *unit, Frame *frame, CachedLine *cached) {
    const char *written = frame->next;
    size_t length = take_line(unit, frame);
    if (cached && cached->kind == LINE_UNSEEN)
        cache_learn(unit, cached, written, length);
    return length;
}

static inline void take_cached(Unit *unit, Frame *frame, const CachedLine *cached) {
    frame->location.line = frame->next_line;
    frame->location.text = cached->text;
    frame->cached = cached;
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
    if (cached->kind == LINE_EMPTY)
        return OUTCOME_DONE;
    if (cached->kind == LINE_STRUCTURAL || cached->kind == LINE_FORMULA) {
        frame->callee = cached->word;
        frame->operands = cached->operands;
        return OUTCOME_DIRECTIVE;
    }
    int64_t number;
    if (cached->kind == LINE_ASSIGNMENT && (!cached->word || cached->word->assigns) && is_variable(cached->assigned) &&
        value_recompute(cached->formula, &number)) {
        symbol_assign(unit, (Span){0}, cached->assigned, (Value){number, NULL});
        return OUTCOME_DONE;
    }
    CachedCall *call = cached->kind == LINE_CALL && !unit->expansion->macros_off ? cached->call : NULL;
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
    CachedLine *cached = cache_next_line(frame);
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

// Whether a block comment has carried the statement at the cursor over a line end, on its way to `at`.
static inline bool spans_lines(Frame *frame, const char *at) {
    if (at <= frame->comment)
        return false;
    const char *comment = at < frame->end ? scan_find_pair(at, frame->end, "/*") : NULL;
    frame->comment = comment ? comment : frame->end;
    return reader_count_lines(frame->next, at) > 1;
}

// With nothing to substitute, a statement is assembled where it lies, and the parser finds the end of its line.
static Outcome run_in_place(Unit *unit, Frame *frame, bool is_padded) {
    begin_line(frame);
    const char *start = frame->next;
    __builtin_prefetch(start + READ_AHEAD);
    Scanner s = {start, start};
    Outcome outcome = statement_assemble(unit, &s, is_padded);
    bool is_at_end = *s.at == '\n' || *s.at == '\r' || *s.at == ';' || (*s.at == '/' && s.at[1] == '/');
    if (is_at_end && !spans_lines(frame, s.at)) {
        frame->next = *s.at == '\n' ? s.at + 1 : scan_next_line(s.at, frame->end);
        frame->next_line += !frame->pinned;
    } else {
        advance(unit, frame, scan_statement_end(start));
    }
    if (frame->depth > 1)
        unit_charge(unit, 1 + (size_t)(frame->next - start) / LIMIT_BYTES_PER_LINE);
    if (outcome == OUTCOME_DONE && is_padded && frame->callee && frame->callee->data_size) {
        frame->callee = NULL;
        data_take_lines(unit, frame);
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

// Makes the next line the current statement, without assembling it. Its first word becomes the frame's `callee`.
static void take_directive(Unit *unit, Frame *frame) {
    CachedLine *cached = cache_next_line(frame);
    if (cached && (cached->kind == LINE_STRUCTURAL || cached->kind == LINE_FORMULA)) {
        run_cached(unit, frame, cached);
        return;
    }
    take_and_learn(unit, frame, cached);
    Scanner s = {frame->location.text, frame->location.text};
    frame->callee = statement_directive(unit, &s);
    frame->operands = scan_skip(&s);
}

bool reader_take_end(Unit *unit, BlockEnd end) {
    Frame *frame = unit->expansion->frame;
    frame->next = frame->text + end.offset;
    frame->next_line += frame->pinned ? 0 : end.lines;
    if (frame->next < frame->end && !unit->diagnostics.stopped)
        take_directive(unit, frame);
    return end.word && !unit->diagnostics.stopped;
}

const char *reader_take_raw_end(Unit *unit, const char *closer) {
    const Frame *frame = unit->expansion->frame;
    uint32_t lines = 0;
    const char *start = block_find_raw_end(frame->next, frame->end, closer, &lines);
    reader_take_end(unit, (BlockEnd){NULL, (uint32_t)(start - frame->text), lines});
    return start < frame->end ? start : NULL;
}

// Whether the current statement is a cached line, which has no ${...}.
static inline bool is_cached(const Frame *frame) {
    return frame->cached && frame->cached->text == frame->location.text;
}

bool reader_number(Unit *unit, int64_t *number) {
    const Frame *frame = unit->expansion->frame;
    if (is_cached(frame) && frame->cached->kind == LINE_FORMULA && value_recompute(frame->cached->formula, number))
        return true;
    return statement_number(unit, &(Scanner){frame->operands, frame->location.text}, number);
}

bool reader_interpolates(const Frame *frame) {
    return !is_cached(frame) && scan_interpolation(frame->location.text);
}

void reader_return_to(Unit *unit, uint32_t line) {
    Frame *frame = unit->expansion->frame;
    frame->location.line = line;
    frame->location.text = NULL;
    frame->operands = "";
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
