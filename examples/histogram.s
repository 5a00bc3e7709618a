// Counts n bytes into 256 bins. Each workgroup counts its share with atomics in the LDS, and writes a histogram of its
// own: bins[256 * workgroup + value]. `stride` is the number of work-items in the grid. The waits are written by hand.
//
//   tideasm -mcpu=gfx1201 -Wall examples/histogram.s -o histogram.hsaco

.include "tideasm/std.inc"

BINS = 256

kernel histogram, BINS
    arg bins, *u32
    arg bytes, *u8
    arg n, u32
    arg stride, u32
    auto_waits 0
    lds counts, 4 * BINS

    vgpr id
    vgpr own_bin
    vgpr count
    shl_add id, group_id_x, 8, item_id_x
    shl own_bin, item_id_x, 2
    mov count, 0
    lds_store count, own_bin, counts
    barrier

    scope
        vgpr i
        vgpr one
        mov one, 1
        for_each i, id, n, stride
            vgpr bin
            load_u8 bin, bytes, i
            wait loads
            shl bin, bin, 2
            ds_add_u32 bin, one offset:counts
        end_for_each
    end_scope
    barrier

    lds_load count, own_bin, counts
    shl id, id, 2
    wait lds
    store count, bins, id
end_kernel
