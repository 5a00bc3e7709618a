-- Each lane copies a block from one place in LDS to another, with the widest accesses that the target has.
--
--   in: v0 the address to copy from   v1 the address to copy to
--
--   tideasm -mcpu=gfx1100 -show-encoding -D bytes=112 -D align=8 examples/lds_copy.lua

local lds = require "tideasm.lds"

local bytes, align = params.bytes or 48, params.align or 16
assert(bytes > 0 and bytes % 4 == 0, "bytes must be a positive multiple of 4")

local from, to, buffer = v[0], v[1], v(4, 19)

asm "lds_copy:"
if target.features.lds_limit_in_m0 then
  s_mov_b32(m0, -1) -- Until gfx9, M0 bounds every LDS address.
end
for offset = 0, bytes - 1, 4 * #buffer do
  local data = buffer(0, math.min(#buffer, (bytes - offset) // 4) - 1)
  lds.read(data, from, { offset = offset, align = align })
  if target.features.split_counters then
    s_wait_dscnt(0)
  else
    s_waitcnt { lgkmcnt = 0 }
  end
  lds.write(to, data, { offset = offset, align = align })
end
s_endpgm()
