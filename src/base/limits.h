// The limits that docs/limits.md states. Each is far above what a real kernel needs.
#ifndef TIDEASM_BASE_LIMITS_H
#define TIDEASM_BASE_LIMITS_H

enum {
    LIMIT_NESTING = 1000,            // macro calls, repetitions and includes inside each other
    LIMIT_EXPANDED_LINES = 50000000, // lines read in expansions, where a long line counts as several
    LIMIT_BYTES_PER_LINE = 64,       // so many bytes of a line, or of a call's arguments, count as one more
    LIMIT_EXPANDED_LINE = 1 << 20,   // bytes in a statement after substitution
    LIMIT_EXPANDED_DIAGNOSTICS = 10000,
    LIMIT_PARENTHESES = 200,
    LIMIT_TREE_HEIGHT = 2000,    // of an expression that waits for a symbol, through other symbols too
    LIMIT_PADDING_ROUNDS = 1000, // branches of gfx10.1 in a row, of which each is padded since the next is
    LIMIT_SOURCE_SIZE = 1 << 30,
    LIMIT_SECTION_SIZE = 1 << 29,
    LIMIT_SECTIONS = 65000, // in the object; ELF reserves the indexes from 65,280 on, and some sections come last
};

#endif
