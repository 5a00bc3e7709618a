-- Runs a few memory instructions on the simulator, around one buffer.

local sim = require "tests.support.sim"

local memory = { CPUS = { "gfx704", "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201" } }

---A list of `count` values: f(0), f(1) and so on.
function memory.list(count, f)
  local list = {}
  for i = 1, count do
    list[i] = f(i - 1)
  end
  return list
end

-- s[20:21] and v[20:21] hold the buffer's address, v22 is 4 times the lane's number, and M0 is -1.
local PROLOGUE = [[
  s_load_dwordx2 s[20:21], s[0:1], 0
  v_mov_b32 v20, s20
  v_mov_b32 v21, s21
  v_lshlrev_b32 v22, 2, v0
  s_mov_b32 m0, -1
]]

---Runs the lines in `options.lanes` lanes, or one, with 1024 bytes of LDS and a buffer of the dwords. A semicolon ends
---a line, and `v1 = 5` sets a register. The result is that of sim.lines, with `words()`, `vs(n, count, lane)`,
---`ss(n, count)` and `lanes(n)` for the lists of what the buffer and the registers hold at the end.
function memory.run(cpu, lines, words, options)
  options = options or {}
  local buffer, lanes = sim.buffer("u32", words or { 0 }), options.lanes or 1
  lines = lines:gsub(";", "\n"):gsub("([sv])(%d+) = ", "%1_mov_b32 %1%2, ")
  local fields = { group_segment_fixed_size = 1024, kernarg_size = 8 }
  for name, value in pairs(options.fields or {}) do
    fields[name] = value
  end
  local result = sim.lines(cpu, (options.prologue or PROLOGUE) .. lines, {
    args = { buffer },
    group_size = lanes,
    fields = fields,
    wave64 = options.wave64,
    attributes = options.attributes,
    unchecked = options.unchecked,
  })
  function result.words()
    return memory.list(#(words or { 0 }), function(i)
      return buffer[i]
    end)
  end
  function result.vs(n, count, lane)
    return memory.list(count, function(i)
      return result.v(n + i, lane)
    end)
  end
  function result.ss(n, count)
    return memory.list(count, function(i)
      return result.s(n + i)
    end)
  end
  function result.lanes(n)
    return memory.list(lanes, function(lane)
      return result.v(n, lane)
    end)
  end
  return result
end

---The same with 16 bytes of scratch for each lane, and FLAT_SCRATCH set up as a compiler does it. Where there is a
---resource for scratch, it is in s[0:3] and the wave's offset in s9.
function memory.run_with_scratch(cpu, lines, options)
  options = options or {}
  local major, fields = tonumber(cpu:match "^gfx(%d+)..$"), { private_segment_fixed_size = 16 }
  options.fields, options.prologue = fields, "v_lshlrev_b32 v22, 2, v0\n"
  if major >= 11 or cpu == "gfx942" then
    fields.enable_private_segment = 1
    return memory.run(cpu, lines, nil, options)
  end
  fields.user_sgpr_private_segment_buffer, fields.user_sgpr_flat_scratch_init = 1, 1
  fields.system_sgpr_private_segment_wavefront_offset = 1
  local set_up = major < 9 and "s_mov_b32 flat_scratch_lo, s7; s_lshr_b32 flat_scratch_hi, s6, 8;"
    or major == 9 and "s_mov_b64 flat_scratch, s[6:7];"
    or "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s6; s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s7;"
  return memory.run(cpu, "s_add_u32 s6, s6, s9;" .. set_up .. lines, nil, options)
end

---Checks that the call fails with these words in its message.
function memory.refuses(words, ...)
  require("luassert").matches(words, sim.failure(...), 1, true)
end

return memory
