#include "base/nearest.h"

#include <string.h>

#include "base/text.h"

enum { LONGEST = 64 };

Nearest nearest_begin(const char *name, size_t length) {
    return (Nearest){name, length, NULL, 2 + length / 6};
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

// An edit adds, removes or changes a letter, or swaps two neighbours. Case is free.
void nearest_offer(Nearest *nearest, const char *candidate) {
    const char *name = nearest->name;
    size_t length = strlen(candidate), limit = nearest->distance;
    if (length >= LONGEST || length >= nearest->length + limit || nearest->length >= length + limit)
        return;
    size_t rows[3][LONGEST];
    for (size_t j = 0; j <= length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= nearest->length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3], best = i;
        row[0] = i;
        for (size_t j = 1; j <= length; j++) {
            row[j] = least(least(above[j], row[j - 1]) + 1,
                           above[j - 1] + (text_lower(name[i - 1]) != text_lower(candidate[j - 1])));
            if (i > 1 && j > 1 && name[i - 1] == candidate[j - 2] && name[i - 2] == candidate[j - 1])
                row[j] = least(row[j], two_above[j - 2] + 1);
            best = least(best, row[j]);
        }
        if (best >= limit)
            return;
    }
    if (rows[nearest->length % 3][length] < limit) {
        nearest->distance = rows[nearest->length % 3][length];
        nearest->best = candidate;
    }
}
