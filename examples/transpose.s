// Transposes a matrix of 32-bit elements, in tiles of 32 by 32 that pass through the LDS, so that both the loads and
// the stores run along rows. Launch ceil(columns / 32) by ceil(rows / 32) workgroups.
//
//   tideasm -mcpu=gfx900 -Wall examples/transpose.s -o transpose.hsaco

.include "tideasm/std.inc"

TILE = 32
HEIGHT = 8              // of a workgroup, so each work-item moves TILE / HEIGHT elements
PITCH = 4 * (TILE + 1)  // one word of padding puts the elements of a column into different banks

// Calls `move` for each of this work-item's elements of a tile that lie inside a matrix, with their byte offsets in `at`.
.macro each_element move, tile_x, tile_y, width, height
    scope
        vgpr x
        vgpr y
        shl_add x, \tile_x, 5, item_id_x
        shl_add y, \tile_y, 5, item_id_y
        when x, "<", \width
            .set step, 0
            .rept TILE / HEIGHT
                when y, "<", \height
                    vgpr at
                    mul at, y, \width
                    add at, at, x
                    shl at, at, 2
                    \move
                end_when
                add y, y, HEIGHT
                .set step, step + HEIGHT
            .endr
        end_when
    end_scope
.endm

.macro fetch
    vgpr element
    load element, source, at
    lds_store element, cell, tile + step * PITCH
.endm

.macro put
    vgpr element
    lds_load element, cell, tile + step * 4
    store element, result, at
.endm

kernel transpose, TILE, HEIGHT
    arg result, *u32
    arg source, *u32
    arg rows, u32
    arg columns, u32
    lds tile, TILE * PITCH
    vgpr cell

    mul cell, item_id_y, PITCH
    shl_add cell, item_id_x, 2, cell
    each_element fetch, group_id_x, group_id_y, columns, rows
    barrier

    mul cell, item_id_x, PITCH
    shl_add cell, item_id_y, 2, cell
    each_element put, group_id_y, group_id_x, rows, columns
end_kernel
