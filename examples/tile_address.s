// Works out the 64-bit addresses of the rows of one tile in a matrix.
//
//   in:  s[0:1] the matrix   s2 its pitch in bytes   s3 the tile's first row   s4 the tile's first column
//   out: s[8:9], s[10:11], ... one address for each row
//
//   tideasm -mcpu=gfx900 -show-encoding -defsym ROWS=8 examples/tile_address.s

.include "tideasm/std.inc"

.ifndef ROWS
ROWS = 4
.endif

// s[out:out+1] = base + an unsigned 32-bit register
.macro advance out, base, bytes
    s_add_u32 s[\out], s[\base], \bytes
    s_addc_u32 s[\out+1], s[\base+1], 0
.endm

.macro row_addresses out, rows, element_shift=2
    .if \rows < 1 || \rows > 32
        .error "a tile has 1 to 32 rows"
    .endif
    mul s[6:7], s2, s3
    add s[\out:\out+1], s[0:1], s[6:7]
    s_lshl_b32 s6, s4, \element_shift
    advance \out, \out, s6
    row = \out
    .rept \rows - 1
        advance row+2, row, s2
        row = row + 2
    .endr
.endm

tile_address:
    row_addresses 8, ROWS
    s_endpgm
