// Lines that start with #. They are comments, but the C preprocessor may have left them, or have been meant to run.
#include "expand/statement.h"

// Reads the `12 "file"` of a line marker.
static void read_marker(Unit *unit, const char *at) {
    const Frame *frame = unit->expansion->frame;
    uint32_t line = 0;
    for (; scan_is(*at, CHAR_DIGIT); at++)
        line = line * 10 + (uint32_t)(*at - '0');
    at += strspn(at, " \t");
    const char *end = *at == '"' ? scan_past_quote(at) : at;
    if (frame->kind == FRAME_FILE && end - at > 2 && end[-1] == '"')
        source_mark(&unit->sources, frame->location.source, frame->location.line + 1, at + 1, (size_t)(end - at - 2),
                    line);
}

static bool is_word(const char *at, const char *word) {
    return scan_name_length(at) == strlen(word) && !memcmp(at, word, strlen(word));
}

// With a blank after the #, "if" before two words in a row begins a sentence, as no expression has those.
static bool opens_conditional(const char *word, bool is_spaced) {
    if (!is_word(word, "if"))
        return is_word(word, "ifdef") || is_word(word, "ifndef");
    const char *next = word + 2 + strspn(word + 2, " \t");
    const char *after = next + scan_name_length(next);
    after += strspn(after, " \t");
    return !is_spaced || after == next || !scan_name_length(after) || is_word(next, "defined");
}

static void match_conditional(Unit *unit, const char *word, bool is_spaced) {
    if (!unit->expansion->cpp_conditional && opens_conditional(word, is_spaced)) {
        Location location = location_keep(unit);
        unit->expansion->cpp_conditional = arena_copy(&unit->arena, &location, sizeof location);
    } else if (unit->expansion->cpp_conditional && is_word(word, "endif")) {
        unit_error_at(unit, unit->expansion->cpp_conditional,
                      "this line and its #endif are only comments here, so all between them would be assembled; "
                      "run cpp first, or write .if and .endif");
        unit->expansion->cpp_conditional = NULL;
    }
}

void preprocessor_read_line(Unit *unit, const Scanner *s) {
    static const char *const directives[] = {"if", "ifdef", "ifndef", "define", "include"};
    const char *word = s->at + 1, *first = word + strspn(word, " \t");
    if (scan_is(*first, CHAR_DIGIT))
        read_marker(unit, first);
    match_conditional(unit, first, first != word);
    for (size_t i = 0; i < sizeof directives / sizeof *directives; i++)
        if (is_word(word, directives[i]))
            unit_warning(unit, "preprocessor", (Span){0}, "#%s is only a comment here; run cpp first, or write .%s",
                         directives[i], *word == 'd' ? "set" : directives[i]);
}
