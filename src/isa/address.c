#include "isa/address.h"

#include <stdio.h>

#include "isa/register.h"

// How an address is divided among a form's fields. A plain range is a list of one item.
typedef struct Division {
    unsigned count;
    uint8_t sizes[INST_MAX_LIST];
} Division;

// By the value of `dim`: the coordinates, and the directions in which a gradient is taken.
static const struct {
    uint8_t coordinates, directions;
} dims[] = {{1, 1}, {2, 2}, {3, 3}, {3, 2}, {2, 1}, {3, 2}, {3, 2}, {4, 2}};

static unsigned has(const Slot *slot, AddressPart part) {
    return (slot->parts & part) != 0;
}

// The parts that take a whole register each, whatever the modifiers say.
static unsigned leading_parts(const Slot *slot) {
    return has(slot, PART_OFFSET) + has(slot, PART_BIAS) + has(slot, PART_COMPARE);
}

static unsigned least_size(const Slot *slot) {
    return leading_parts(slot) + 1 + has(slot, PART_GRADIENTS);
}

static unsigned most_size(const Slot *slot) {
    unsigned gradients = has(slot, PART_G16) ? 4 : 6;
    return leading_parts(slot) + has(slot, PART_GRADIENTS) * gradients + 3 + has(slot, PART_LOD);
}

// The node, the ray's extent, its origin, and then its direction and the inverse of that, which a16 packs together.
// For an instance, a mask comes with the extent, and offsets to nodes take the item of the inverse.
static Division ray_vectors(const Slot *slot, bool a16) {
    uint8_t node = 1 + has(slot, PART_NODE64);
    if (has(slot, PART_INSTANCE))
        return (Division){5, {node, 2, 3, 3, 1 + has(slot, PART_TWO_NODES)}};
    return (Division){a16 ? 4 : 5, {node, 1, 3, 3, a16 ? 0 : 3}};
}

static unsigned total(const Division *division) {
    unsigned sum = 0;
    for (unsigned i = 0; i < division->count; i++)
        sum += division->sizes[i];
    return sum;
}

// How many registers the address has, given `dim` and `a16`.
static unsigned address_size(const Shape *shape, const Slot *slot, const uint32_t *words) {
    bool a16 = shape_option_value(shape, words, OPT_A16);
    if (has(slot, PART_RAY)) {
        Division vectors = ray_vectors(slot, a16);
        return total(&vectors);
    }
    unsigned dim = shape_option_value(shape, words, OPT_DIM), directions = dims[dim].directions;
    unsigned position = has(slot, PART_COORDINATES) * dims[dim].coordinates + has(slot, PART_LOD);
    unsigned gradients = has(slot, PART_GRADIENTS) * 2 * (has(slot, PART_G16) ? (directions + 1) / 2 : directions);
    return leading_parts(slot) + gradients + (a16 ? (position + 1) / 2 : position);
}

static unsigned field_count(const Slot *slot) {
    unsigned count = 0;
    while (isa_list_fields[slot->list + count])
        count++;
    return count;
}

// Each field names one register, and the last of them all that are left. False if the form cannot hold the address.
static bool divide(const Target *target, const Shape *shape, const Slot *slot, const uint32_t *words, unsigned size,
                   Division *division) {
    unsigned fields = field_count(slot);
    bool takes_ranges = target_has(target, FEATURE_PARTIAL_NSA);
    if (has(slot, PART_RAY) && fields > 1 && takes_ranges) {
        *division = ray_vectors(slot, shape_option_value(shape, words, OPT_A16));
        return true;
    }
    division->count = size < fields ? size : fields;
    memset(division->sizes, 1, sizeof division->sizes);
    division->sizes[division->count - 1] = (uint8_t)(size - division->count + 1);
    return fields == 1 || size <= fields || takes_ranges;
}

// Whether a range of that size is one that the instruction takes with some image. It may be padded to 4 or to 8.
static bool is_possible_range(const Slot *slot, unsigned size) {
    unsigned most = most_size(slot);
    return size >= least_size(slot) && (size <= most || size == 4 || (size == 8 && most > 4));
}

// Only an instruction without a sampler has a list of four coordinates.
static bool is_possible(const Attempt *a, const Slot *slot, unsigned size) {
    if (field_count(slot) == 1)
        return is_possible_range(slot, size);
    return size <= most_size(slot) || (size == 4 && a->shape->operand_count == 3);
}

// The size that was given, where llvm-mc lets unused registers follow the address: a range of 5 to 7 may have 8, and
// a list that just fills its fields may end in a range.
static unsigned padded_size(const Attempt *a, const Slot *slot, unsigned size, const Division *given) {
    unsigned fields = field_count(slot), written = total(given);
    if (fields == 1)
        return written == 8 && size > 4 && size < 8 ? written : size;
    bool is_full = target_has(a->target, FEATURE_PARTIAL_NSA) && size == fields && given->count == fields;
    return is_full && written <= most_size(slot) ? written : size;
}

RARE static bool refuse_range(Attempt *a, const Slot *slot, const Operand *operand) {
    unsigned most = most_size(slot) < 4 ? 4 : most_size(slot);
    return attempt_refuse(a, BY_VALUE, operand->span, "the address of %s has %u to %u registers, not %u",
                          attempt_name(a), least_size(slot), most, operand->reg.count);
}

static const char *dim_name(const Attempt *a) {
    return isa_string(isa_term_for(a->target, GROUP_DIM, shape_option_value(a->shape, a->words, OPT_DIM))->text);
}

RARE static bool refuse_size(Attempt *a, const Slot *slot, const Operand *operand, unsigned size, unsigned given) {
    bool a16 = shape_option_value(a->shape, a->words, OPT_A16), ray = has(slot, PART_RAY);
    const char *packing = !a16 ? "" : ray ? " with a16" : " and a16";
    return attempt_refuse(a, BY_VALUE, operand->span, "the address of %s has %u register%s%s%s%s, not %u",
                          attempt_name(a), size, size == 1 ? "" : "s", ray ? "" : " with dim:", ray ? "" : dim_name(a),
                          packing, given);
}

RARE static bool refuse_division(Attempt *a, const Operand *operand, const Division *division) {
    char example[INST_MAX_LIST * sizeof ", v[10:12]"] = "";
    size_t length = 0;
    Register item = {FILE_VGPR, 0, 0};
    for (unsigned i = 0; a->explain && i < division->count; i++) {
        item.index += item.count;
        item.count = division->sizes[i];
        length += (size_t)snprintf(example + length, sizeof example - length, "%s%s", i ? ", " : "",
                                   register_name(item).text);
    }
    return attempt_refuse(a, BY_VALUE, operand->span, "on %s this address is a list with the shape of [%s]",
                          attempt_cpu(a), example);
}

static bool fit_items(Attempt *a, const Slot *slot, Span span, const Register *items, unsigned count) {
    Slot item = *slot;
    for (unsigned i = 0; i < count; i++) {
        item.field = isa_list_fields[slot->list + i];
        item.count = items[i].count;
        if (!fit_register(a, &item, &(Operand){.kind = OPERAND_REGISTER, .reg = items[i], .span = span}))
            return false;
    }
    return true;
}

bool fit_address(Attempt *a, const Slot *slot, const Operand *operand) {
    bool is_list = operand->kind == OPERAND_LIST;
    if ((!is_list && operand->kind != OPERAND_REGISTER) || operand->flags)
        return refuse_kind(a, slot, operand);
    const Register *items = is_list ? a->inst->list : &operand->reg;
    Division given = {.count = is_list ? a->inst->list_count : 1}, wanted;
    for (unsigned i = 0; i < given.count; i++)
        given.sizes[i] = items[i].count;
    if (!target_has(a->target, FEATURE_NSA))
        return is_possible_range(slot, operand->reg.count) ? fit_items(a, slot, operand->span, items, 1)
                                                           : refuse_range(a, slot, operand);

    unsigned size = address_size(a->shape, slot, a->words);
    if (!has(slot, PART_RAY)) {
        size = padded_size(a, slot, size, &given);
        if (!is_possible(a, slot, size))
            return attempt_refuse(a, BY_VALUE, operand->span, "%s has no address of this form for dim:%s",
                                  attempt_name(a), dim_name(a));
    }
    if (total(&given) != size)
        return refuse_size(a, slot, operand, size, total(&given));
    if (!divide(a->target, a->shape, slot, a->words, size, &wanted) || (is_list && field_count(slot) == 1))
        return attempt_refuse(a, BY_KIND, operand->span, "this encoding has no room for the list");
    if (given.count != wanted.count || memcmp(given.sizes, wanted.sizes, given.count) != 0)
        return refuse_division(a, operand, &wanted);
    return fit_items(a, slot, operand->span, items, given.count);
}

bool address_read(const Target *target, const Shape *shape, const Slot *slot, const uint32_t *words, Inst *inst,
                  Operand *operand) {
    Division division;
    unsigned size = target_has(target, FEATURE_NSA) ? address_size(shape, slot, words) : least_size(slot);
    if (!divide(target, shape, slot, words, size, &division))
        return false;
    for (unsigned i = 0; i < division.count; i++) {
        uint16_t index = (uint16_t)field_get(words, isa_list_fields[slot->list + i]);
        inst->list[i] = (Register){FILE_VGPR, division.sizes[i], index};
    }
    inst->list_count = (uint8_t)division.count;
    *operand = (Operand){.kind = division.count > 1 ? OPERAND_LIST : OPERAND_REGISTER, .reg = inst->list[0]};
    return true;
}
