// Reading and writing the bit fields of an instruction's words.
#ifndef TIDEASM_ISA_FIELD_H
#define TIDEASM_ISA_FIELD_H

#include "isa/tables.h"

static inline uint64_t low_bits(unsigned width) {
    return width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
}

static inline int64_t sign_extend(uint64_t value, unsigned width) {
    uint64_t sign = UINT64_C(1) << (width - 1);
    return (int64_t)(((value & low_bits(width)) ^ sign) - sign);
}

// Replaces the field's bits with the low bits of the value.
static inline void field_put(uint32_t *words, unsigned index, uint64_t value) {
    const Field *field = &isa_fields[index];
    for (unsigned i = 0; i < 4 && field->pieces[i].width; i++) {
        unsigned low = field->pieces[i].low, width = field->pieces[i].width;
        uint32_t mask = (uint32_t)((UINT64_C(1) << width) - 1) << low % 32;
        words[low / 32] = (words[low / 32] & ~mask) | ((uint32_t)value << low % 32 & mask);
        value >>= width;
    }
}

static inline uint32_t field_get(const uint32_t *words, unsigned index) {
    const Field *field = &isa_fields[index];
    uint64_t value = 0;
    for (unsigned i = 0, done = 0; i < 4 && field->pieces[i].width; done += field->pieces[i++].width) {
        unsigned low = field->pieces[i].low;
        value |= (words[low / 32] >> low % 32 & low_bits(field->pieces[i].width)) << done;
    }
    return (uint32_t)value;
}

static inline uint32_t field_max(unsigned index) {
    return (uint32_t)low_bits(isa_fields[index].width);
}

static inline void bit_set(uint32_t *words, unsigned at) {
    words[at / 32] |= UINT32_C(1) << at % 32;
}

static inline bool bit_get(const uint32_t *words, unsigned at) {
    return words[at / 32] >> at % 32 & 1;
}

// The words of an encoded instruction; those past its end are undefined.
static inline void inst_words(const Inst *inst, uint32_t words[INST_MAX_WORDS]) {
    for (size_t i = 0; i < INST_MAX_WORDS; i++) {
        const uint8_t *b = &inst->code[4 * i];
        words[i] = b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
    }
}

#endif
