// RMSNorm of each row of a matrix of bf16: y = x / sqrt(mean(x * x) + epsilon) * weights, worked out in f32.
// Launch a workgroup for each row. A row may have any number of columns, and follows the last without padding.
//
//   tideasm -mcpu=gfx942 -Wall examples/rmsnorm.s -o rmsnorm.hsaco

.include "tideasm/std.inc"

ITEMS = 256

// Calls `step` for the whole row. A work-item takes 8 columns at a time, and then one of the up to 7 that are left.
// The buffers clip that last step: past the end of the row it reads zeros and writes nothing.
.macro sweep step
    shl at, item_id_x, 4
    for_each at, at, whole, 16 * ITEMS
        \step 8, load, store
    end_for_each
    shl_add at, item_id_x, 1, whole
    \step 1, load_u16, store_u16
.endm

.macro add_squares count, load, store
    value x16, (\count + 1) / 2
    value x32, \count
    \load x16, x_row, at
    convert x32, f32, x16, bf16
    i = 0
    .rept \count
        fma sum, x32[i], x32[i], sum
        i = i + 1
    .endr
.endm

.macro normalize count, load, store
    value x16, (\count + 1) / 2
    value w16, (\count + 1) / 2
    value x32, \count
    value w32, \count
    \load x16, x_row, at
    \load w16, weight_row, at
    convert x32, f32, x16, bf16
    convert w32, f32, w16, bf16
    fmul x32, x32, scale
    fmul x32, x32, w32
    convert x16, bf16, x32, f32
    \store x16, y_row, at
.endm

kernel rmsnorm, ITEMS
    arg y, *bf16
    arg x, *bf16
    arg weights, *bf16
    arg columns, u32
    arg epsilon, f32

    scalar bytes
    scalar whole                        // the bytes of the whole groups of 8 columns
    scalar start, 2
    shl bytes, columns, 1
    band whole, bytes, -16
    mul start, group_id_x, bytes
    add x, x, start
    add y, y, start
    buffer x_row, x, bytes
    buffer y_row, y, bytes
    buffer weight_row, weights, bytes

    value at
    value sum
    mov sum, 0
    sweep add_squares
    reduce_group sum, sum, fadd

    value scale
    convert scale, f32, columns, u32
    rcp scale, scale
    fma scale, sum, scale, epsilon
    rsqrt scale, scale
    sweep normalize
end_kernel
