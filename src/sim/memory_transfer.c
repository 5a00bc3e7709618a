// Moves data between registers and bytes whose place is known, for all kinds of memory.
#include "sim/memory.h"

// What each word of a name says. A later word overrides an earlier one.
static const struct Meaning {
    const char *words;
    uint8_t verb, atomic, element, size;
    uint16_t traits;
} meanings[] = {
    {.words = "buffer scratch atomic rtn pk"},
    {"load read", .verb = VERB_LOAD},
    {"read2", .verb = VERB_LOAD, .traits = TRAIT_TWO},
    {"read2st64", .verb = VERB_LOAD, .traits = TRAIT_TWO | TRAIT_STRIDE_64},
    {"store write", .verb = VERB_STORE},
    {"write2", .verb = VERB_STORE, .traits = TRAIT_TWO},
    {"write2st64", .verb = VERB_STORE, .traits = TRAIT_TWO | TRAIT_STRIDE_64},

    {"byte ubyte b8 u8", .size = 1},
    {"sbyte i8", .size = 1, .element = ELEMENT_SIGNED},
    {"short ushort b16 u16", .size = 2},
    {"sshort i16", .size = 2, .element = ELEMENT_SIGNED},
    {"dword b32 u32 x", .size = 4},
    {"i32", .size = 4, .element = ELEMENT_SIGNED},
    {"f32", .size = 4, .element = ELEMENT_FLOAT},
    {"f16", .size = 4, .element = ELEMENT_2_F16},
    {"bf16", .size = 4, .element = ELEMENT_2_BF16},
    {"dwordx2 x2 b64 u64 xy", .size = 8},
    {"i64", .size = 8, .element = ELEMENT_SIGNED},
    {"f64", .size = 8, .element = ELEMENT_FLOAT},
    {"dwordx3 b96 xyz", .size = 12},
    {"dwordx4 b128 xyzw", .size = 16},
    {"dwordx8", .size = 32},
    {"dwordx16", .size = 64},

    {"d16", .traits = TRAIT_D16},
    {"hi", .traits = TRAIT_HIGH},
    {"lds", .traits = TRAIT_LDS},
    {"addtid", .traits = TRAIT_BY_LANE},
    {"block", .traits = TRAIT_BLOCK},
    {"src2", .traits = TRAIT_SRC2},
    {"format", .traits = TRAIT_FORMAT},
    {"tr_b16", .traits = TRAIT_TRANSPOSE},
    {"tr_b128", .size = 16, .traits = TRAIT_TRANSPOSE},

    {"swap wrxchg", .atomic = ATOMIC_SWAP},
    {"wrxchg2", .atomic = ATOMIC_SWAP, .traits = TRAIT_TWO},
    {"wrxchg2st64", .atomic = ATOMIC_SWAP, .traits = TRAIT_TWO | TRAIT_STRIDE_64},
    {"cmpswap cmpstore", .atomic = ATOMIC_COMPARE_SWAP},
    {"cmpst", .atomic = ATOMIC_COMPARE_SWAP, .traits = TRAIT_COMPARE_FIRST},
    {"fcmpswap", .atomic = ATOMIC_COMPARE_SWAP, .element = ELEMENT_FLOAT},
    {"add", .atomic = ATOMIC_ADD},
    {"sub", .atomic = ATOMIC_SUB},
    {"rsub", .atomic = ATOMIC_REVERSE_SUB},
    {"csub clamp", .atomic = ATOMIC_CLAMPED_SUB},
    {"cond_sub", .atomic = ATOMIC_CONDITIONAL_SUB},
    {"wrap", .atomic = ATOMIC_WRAP},
    {"inc", .atomic = ATOMIC_INC},
    {"dec", .atomic = ATOMIC_DEC},
    {"min umin", .atomic = ATOMIC_MIN},
    {"smin", .atomic = ATOMIC_MIN, .element = ELEMENT_SIGNED},
    {"fmin", .atomic = ATOMIC_MIN, .element = ELEMENT_FLOAT},
    {"max umax", .atomic = ATOMIC_MAX},
    {"smax", .atomic = ATOMIC_MAX, .element = ELEMENT_SIGNED},
    {"fmax", .atomic = ATOMIC_MAX, .element = ELEMENT_FLOAT},
    {"and", .atomic = ATOMIC_AND},
    {"or", .atomic = ATOMIC_OR},
    {"xor", .atomic = ATOMIC_XOR},
    {"mskor", .atomic = ATOMIC_MASKED_OR},
    {"condxchg32", .atomic = ATOMIC_MARKED_SWAP},
};

// Steps over the word that starts the text. NULL if it has no meaning.
static const struct Meaning *take_word(const char **text) {
    for (size_t i = 0; i < sizeof meanings / sizeof *meanings; i++) {
        for (const char *word = meanings[i].words; *word;) {
            size_t length = strcspn(word, " ");
            if (!strncmp(*text, word, length) && (!(*text)[length] || (*text)[length] == '_')) {
                *text += length;
                return &meanings[i];
            }
            word += length + !!word[length];
        }
    }
    return NULL;
}

bool transfer_named(const Row *row, Transfer *transfer) {
    *transfer = (Transfer){.size = 4, .step = 4};
    for (const char *name = isa_string(row->name), *at = name + strcspn(name, "_"); *at++;) {
        const struct Meaning *meaning = take_word(&at);
        if (!meaning)
            return false;
        transfer->verb = meaning->atomic ? VERB_ATOMIC : meaning->verb ? meaning->verb : transfer->verb;
        transfer->atomic = meaning->atomic ? meaning->atomic : transfer->atomic;
        transfer->element = meaning->element ? meaning->element : transfer->element;
        transfer->size = meaning->size ? meaning->size : transfer->size;
        transfer->traits |= meaning->traits;
    }
    return transfer->verb != VERB_NONE;
}

void transfer_take_data(Transfer *transfer, Arg data) {
    transfer->data = data;
    if (transfer->atomic == ATOMIC_COMPARE_SWAP) {
        transfer->data.count /= 2;
        transfer->second = transfer->data;
        transfer->second.index += transfer->data.count;
    }
}

// A lane's data takes 4 bytes of the LDS, or 16 if it has more than a dword.
static uint8_t *data_in_lds(Wave *wave, const Transfer *transfer, unsigned lane, unsigned index, Verb verb) {
    uint32_t start = wave_m0(wave) & (wave_has(wave, FEATURE_LDS_160K) ? 0x3fffc : 0xfffc);
    if (wave_m0(wave) == POISON)
        wave_fail(wave, NO_LANE, "M0 says where in the LDS the data is, and was never written");
    memory_count(wave, SPACE_LDS, verb, 4);
    return lds_at(wave, (int)lane, start + transfer->lds_offset + lane * (transfer->size > 4 ? 16 : 4) + 4 * index, 4,
                  verb);
}

void transfer_deliver(Wave *wave, const Transfer *transfer, unsigned lane, unsigned index, uint32_t value) {
    if (transfer->traits & TRAIT_LDS) {
        dword_write(data_in_lds(wave, transfer, lane, index, VERB_STORE), value);
        return;
    }
    if (!(transfer->traits & TRAIT_D16)) {
        wave->vgprs[transfer->result.index + index].at[lane] = value;
        return;
    }
    // With ECC on its registers, the hardware writes all of one, and the other half becomes 0.
    Setting ecc = wave->machine->target.sramecc;
    bool clears = index % 2 == 0 && (ecc == SETTING_ON || ecc == SETTING_ANY);
    unsigned shift = transfer->traits & TRAIT_HIGH || index % 2 ? 16 : 0;
    uint32_t *both = &wave->vgprs[transfer->result.index + index / 2].at[lane];
    *both = (clears ? 0 : *both & ~(0xffffU << shift)) | (value & 0xffff) << shift;
}

static void load(Wave *wave, const Transfer *transfer, uint64_t mask, uint8_t *const *pointers) {
    if (transfer->size < 4) {
        EACH_LANE (lane, mask)
            transfer_deliver(wave, transfer, (unsigned)lane, 0, transfer_extend(transfer, pointers[lane]));
        return;
    }
    for (size_t i = 0, at = 0; i < transfer->size / 4; i++, at += transfer->step) {
        uint32_t *result = wave->vgprs[transfer->result.index + i].at;
        if (transfer->traits & TRAIT_LDS) {
            EACH_LANE (lane, mask)
                transfer_deliver(wave, transfer, (unsigned)lane, (unsigned)i, dword_read(pointers[lane] + at));
        } else {
            EACH_LANE (lane, mask)
                result[lane] = dword_read(pointers[lane] + at);
        }
    }
}

// Where lanes overlap, the highest wins.
static void store(Wave *wave, const Transfer *transfer, uint64_t mask, uint8_t *const *pointers) {
    const Lanes *data = &wave->vgprs[transfer->data.index];
    size_t size = transfer->size, step = transfer->step;
    if (transfer->traits & TRAIT_LDS) {
        EACH_LANE (lane, mask)
            memcpy(pointers[lane], data_in_lds(wave, transfer, (unsigned)lane, 0, VERB_LOAD), 4);
    } else if (size < 4) {
        EACH_LANE (lane, mask)
            little_write(pointers[lane], transfer->size, data->at[lane] >> (transfer->traits & TRAIT_HIGH ? 16 : 0));
    } else {
        EACH_LANE (lane, mask) {
            uint8_t *bytes = pointers[lane];
            for (size_t i = 0; i < size / 4; i++)
                dword_write(bytes + step * i, data[i].at[lane]);
        }
    }
}

static void update(Wave *wave, const Transfer *transfer, Space space, uint64_t mask, uint8_t *const *pointers) {
    EACH_LANE (lane, mask) {
        uint64_t old = atomic_apply(wave, transfer, space, pointers[lane], lane_read(wave, &transfer->data, lane),
                                    lane_read(wave, &transfer->second, lane));
        for (unsigned i = 0; transfer->result.kind == ARG_VECTOR && i < transfer->size / 4U; i++, old >>= 32)
            wave->vgprs[transfer->result.index + i].at[lane] = (uint32_t)old;
    }
}

static void move(Wave *wave, const Transfer *transfer, Space space, uint64_t mask, uint8_t *const *pointers) {
    if (transfer->verb == VERB_LOAD)
        load(wave, transfer, mask, pointers);
    else if (transfer->verb == VERB_STORE)
        store(wave, transfer, mask, pointers);
    else
        update(wave, transfer, space, mask, pointers);
}

void transfer_run(Wave *wave, const Transfer *transfer, Space space, uint64_t mask, uint8_t *const *pointers) {
    if (!mask)
        return;
    memory_count(wave, space, transfer->verb, (uint64_t)__builtin_popcountll(mask) * transfer->size);
    move(wave, transfer, space, mask, pointers);
}

void transfer_transpose(Wave *wave, const Transfer *transfer, Space space, unsigned group, uint8_t *const *pointers) {
    if (!wave_exec(wave))
        return;
    if (wave_exec(wave) != low_bits(wave->lanes))
        wave_fail(wave, NO_LANE, "a transposing load needs all lanes to be active");
    memory_count(wave, space, VERB_LOAD, (uint64_t)wave->lanes * transfer->size);
    size_t rows = transfer->size / 2U;
    EACH_LANE (lane, wave_exec(wave)) {
        uint8_t column[MOST_BYTES] = {0};
        for (size_t row = 0, at = lane % group; row < rows; row++, at += group)
            memcpy(column + 2 * row, pointers[lane - lane % group + at / rows] + 2 * (at % rows), 2);
        for (size_t i = 0; i < rows / 2; i++)
            wave->vgprs[transfer->result.index + i].at[lane] = dword_read(column + 4 * i);
    }
}

void pieces_read(Wave *wave, const Pieces *pieces, uint8_t *bytes) {
    for (const struct Piece *piece = pieces->at; piece < pieces->at + pieces->count; bytes += piece++->size) {
        if (piece->bytes) {
            memcpy(bytes, piece->bytes, piece->size);
            memory_count(wave, pieces->space, VERB_LOAD, piece->size);
        } else {
            memset(bytes, 0, piece->size);
        }
    }
}

void pieces_write(Wave *wave, const Pieces *pieces, const uint8_t *bytes) {
    for (const struct Piece *piece = pieces->at; piece < pieces->at + pieces->count; bytes += piece++->size) {
        if (piece->bytes) {
            memcpy(piece->bytes, bytes, piece->size);
            memory_count(wave, pieces->space, VERB_STORE, piece->size);
        }
    }
}

void transfer_run_pieces(Wave *wave, const Transfer *transfer, unsigned lane, const Pieces *pieces) {
    uint8_t bytes[MOST_BYTES] = {0}, *pointers[LANES];
    pointers[lane] = bytes;
    if (transfer->verb != VERB_STORE)
        pieces_read(wave, pieces, bytes);
    move(wave, transfer, pieces->space, UINT64_C(1) << lane, pointers);
    if (transfer->verb != VERB_LOAD)
        pieces_write(wave, pieces, bytes);
}
