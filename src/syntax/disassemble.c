#include "syntax/disassemble.h"

#include <inttypes.h>

#include "syntax/addresses.h"
#include "syntax/listing.h"
#include "syntax/number.h"

// Lists the instruction that the bytes start with, and returns its size; or 0 if there is none.
static size_t list_inst(Unit *unit, const uint8_t *bytes, size_t size, Mode *mode) {
    Inst inst;
    if (!isa_decode(&unit->target, bytes, size, &inst))
        return 0;
    if (unit->listing.lister)
        listing_decoded(unit, &inst, mode);
    return inst.size;
}

// Lists the words of what is no instruction, as many as its format has, or else a shorter tail. Returns their size.
static size_t list_data(Unit *unit, const uint8_t *bytes, size_t size) {
    Buffer *out = &unit->listing.text;
    if (size >= 4) {
        size = isa_length(&unit->target, bytes, size / 4 * 4);
        for (const uint8_t *at = bytes; at < bytes + size; at += 4)
            buffer_add_format(out, "%s0x%02x%02x%02x%02x", at > bytes ? ", " : "\t.long\t", at[3], at[2], at[1], at[0]);
    } else {
        for (size_t i = 0; i < size; i++)
            buffer_add_format(out, "%s0x%02x", i ? ", " : "\t.byte\t", bytes[i]);
    }
    buffer_add_char(out, '\n');
    return size;
}

void disassemble_bytes(Unit *unit, const uint8_t *bytes, size_t size) {
    Mode mode = {0};
    for (size_t at = 0; at < size;) {
        size_t start = unit->listing.text.size, taken = list_inst(unit, bytes + at, size - at, &mode);
        taken = taken ? taken : list_data(unit, bytes + at, size - at);
        if (unit->listing.shows_addresses)
            addresses_add_plain(unit, start, at);
        at += taken;
    }
}

// ---- Bytes that are written as numbers

typedef struct Token {
    const char *text, *line_start;
    size_t length; // 0 at the end of the source
    uint32_t line;
} Token;

// The bytes that are read and not yet listed: never more than the longest instruction has.
typedef struct Window {
    Unit *unit;
    Source *source;
    uint8_t bytes[4 * INST_MAX_WORDS];
    Token tokens[4 * INST_MAX_WORDS];
    size_t size, offset; // of the first, among all the bytes
    Mode mode;
    Token bracket;      // the one that is open, or of length 0
    Location *location; // of the next diagnostic
} Window;

static bool is_separator(char c) {
    return c == ' ' || c == ',' || (c >= '\t' && c <= '\r');
}

static bool is_bracket(char c) {
    return c == '[' || c == ']';
}

static void next_token(const Source *source, Token *token) {
    const char *at = token->text + token->length, *end = source->text + source->size;
    for (bool in_comment = false; at < end && (in_comment || *at == '#' || is_separator(*at)); at++) {
        in_comment |= *at == '#';
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            in_comment = false;
            token->line++;
            token->line_start = at + 1;
        }
    }
    token->text = at;
    if (is_bracket(*at))
        at++;
    else
        while (at < end && !is_separator(*at) && !is_bracket(*at) && *at != '#')
            at++;
    token->length = (size_t)(at - token->text);
}

// Reads a number in any of the four bases. False if the token is none, or is over 255.
static bool token_byte(const Token *token, uint8_t *byte) {
    const char *at = token->text, *end = at + token->length;
    unsigned base = *at == '0' ? 8 : 10, value = 0;
    if (*at == '0' && token->length > 2 && number_digit(at[1]) >= 10) {
        int mark = at[1] | 0x20;
        base = mark == 'x' ? 16 : mark == 'b' ? 2 : mark == 'o' ? 8 : 0;
        at += 2;
    }
    for (; at < end && number_digit(*at) < base && value <= UINT8_MAX; at++)
        value = value * base + number_digit(*at);
    *byte = (uint8_t)value;
    return at == end && value <= UINT8_MAX;
}

// Makes the token's line the current location, and returns the token's span in it.
static Span point_at(const Window *w, const Token *token) {
    *w->location = (Location){.source = w->source, .line = token->line, .text = token->line_start};
    uint32_t column = (uint32_t)(token->text - token->line_start);
    return (Span){column, column + (uint32_t)token->length};
}

// As in llvm-mc it is a warning even between brackets, where it fails the run. So there -no-warn cannot hide it.
static void report_invalid(const Window *w) {
    Unit *unit = w->unit;
    Span span = point_at(w, &w->tokens[0]);
    const char *cpu = unit->target.processor->name;
    if (w->bracket.length && diagnostics_level(&unit->diagnostics, "invalid-encoding") == WARNING_OFF) {
        unit_error(unit, span, "invalid instruction encoding for %s", cpu);
        return;
    }
    unit_warning(unit, "invalid-encoding", span, "invalid instruction encoding for %s", cpu);
    unit->diagnostics.errors += w->bracket.length != 0;
}

static void list_first(Window *w) {
    size_t start = w->unit->listing.text.size, taken = list_inst(w->unit, w->bytes, w->size, &w->mode);
    if (!taken) {
        report_invalid(w);
        taken = list_data(w->unit, w->bytes, w->size);
    }
    if (w->unit->listing.shows_addresses)
        addresses_add_plain(w->unit, start, w->offset);
    w->offset += taken;
    w->size -= taken;
    memmove(w->bytes, w->bytes + taken, w->size);
    memmove(w->tokens, w->tokens + taken, w->size * sizeof *w->tokens);
}

static void list_all(Window *w) {
    while (w->size)
        list_first(w);
}

static void take_bracket(Window *w, const Token *token) {
    list_all(w);
    bool opens = *token->text == '[';
    if (opens && w->bracket.length)
        unit_error(w->unit, point_at(w, token), "brackets do not nest, and one is open since line %" PRIu32,
                   w->bracket.line);
    else if (!opens && !w->bracket.length)
        unit_error(w->unit, point_at(w, token), "this ']' closes no '['");
    w->bracket = opens ? *token : (Token){0};
}

static void take_byte(Window *w, const Token *token) {
    enum { QUOTED = 40 };
    if (!token_byte(token, &w->bytes[w->size])) {
        list_all(w);
        unit_error(w->unit, point_at(w, token), "'%.*s' is no byte; write a number from 0 to 255, such as 0x7e",
                   (int)(token->length < QUOTED ? token->length : QUOTED), token->text);
        return;
    }
    w->tokens[w->size++] = *token;
    if (w->size == sizeof w->bytes)
        list_first(w);
}

void disassemble_source(Unit *unit, Source *source) {
    Window w = {.unit = unit, .source = source, .location = arena_allocate(&unit->arena, sizeof(Location))};
    unit->diagnostics.revisited = w.location;
    Token token = {.text = source->text, .line_start = source->text, .line = 1};
    for (next_token(source, &token); token.length; next_token(source, &token)) {
        if (is_bracket(*token.text))
            take_bracket(&w, &token);
        else
            take_byte(&w, &token);
    }
    list_all(&w);
    if (w.bracket.length)
        unit_error(unit, point_at(&w, &w.bracket), "this '[' is never closed");
    unit->diagnostics.revisited = NULL;
}
