#include "syntax/preprocessor.h"

// Reads the `12 "file"` of a line marker.
static void read_marker(Unit *unit, const char *at) {
    const Frame *frame = unit->frame;
    uint32_t line = 0;
    for (; scan_is(*at, CHAR_DIGIT); at++)
        line = line * 10 + (uint32_t)(*at - '0');
    at += strspn(at, " \t");
    const char *end = *at == '"' ? scan_past_quote(at) : at;
    if (frame->kind == FRAME_FILE && end - at > 2 && end[-1] == '"')
        source_mark(unit, frame->place.source, frame->place.line + 1, at + 1, (size_t)(end - at - 2), line);
}

void preprocessor_read_line(Unit *unit, const Scanner *s) {
    static const char *const directives[] = {"if", "ifdef", "ifndef", "define", "include"};
    const char *word = s->at + 1, *number = word + strspn(word, " \t");
    if (scan_is(*number, CHAR_DIGIT))
        read_marker(unit, number);
    size_t length = scan_name_length(word);
    for (size_t i = 0; i < sizeof directives / sizeof *directives; i++)
        if (length == strlen(directives[i]) && !memcmp(word, directives[i], length))
            unit_warning(unit, "preprocessor", (Span){0}, "#%s is only a comment here; run cpp first, or write .%s",
                         directives[i], *word == 'd' ? "set" : directives[i]);
}
