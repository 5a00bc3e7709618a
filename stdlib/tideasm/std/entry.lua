-- The code around a kernel's body: what brings its arguments and ids into place, and what ends it.

local machine = require "tideasm.std.machine"
local memory = require "tideasm.std.ops.memory"
local sync = require "tideasm.std.ops.sync"
local features = target.features

local entry = { ARGUMENTS_ADDRESS = s(0, 1), FIRST_GROUP_ID = 2 }

---The SGPR in which the hardware gives the first of the workgroup's ids, which follow the user SGPRs.
---@param dimensions integer
---@return integer
function entry.user_sgprs(dimensions)
  return features.user_sgpr_init16_bug and machine.wave_size == 32 and 16 - dimensions or entry.FIRST_GROUP_ID
end

---@param dimensions integer
local function place_group_ids(dimensions)
  local given = entry.user_sgprs(dimensions)
  for axis = 0, dimensions - 1 do
    local id = s[entry.FIRST_GROUP_ID + axis]
    if features.ids_in_ttmps and axis > 0 then
      s_bfe_u32(id, ttmp[7], 16 << 16 | 16 * (axis - 1))
    elseif features.ids_in_ttmps or given ~= entry.FIRST_GROUP_ID then
      s_mov_b32(id, features.ids_in_ttmps and ttmp[9] or s[given + axis])
    end
  end
end

---@param arguments tideasm.std.Argument[]
local function load_arguments(arguments)
  local index = 1
  while arguments[index] do
    -- Those that follow each other both in memory and in registers are loaded as one.
    local first = arguments[index]
    local start, count = first.offset // 4 * 4, 0
    repeat
      count, index = count + #arguments[index].registers, index + 1
      local after = arguments[index]
    until not (
        after
        and after.offset // 4 * 4 == start + 4 * count
        and after.registers.first == first.registers.first + count
      )
    memory.load(s(first.registers.first, first.registers.first + count - 1), entry.ARGUMENTS_ADDRESS, start)()
  end
end

---@param kernel tideasm.std.Kernel
function entry.prologue(kernel)
  local dimensions = #kernel.group_size
  place_group_ids(dimensions) -- First, as the arguments may go where the ids have come.
  load_arguments(kernel.arguments)
  for axis = features.packed_ids and dimensions > 1 and dimensions or 0, 1, -1 do
    v_bfe_u32(v[axis - 1], v[0], 10 * (axis - 1), 10)
  end
  if features.lds_limit_in_m0 and kernel.pool.lds_size > 0 then
    s_mov_b32(m0, -1)
  end
  if kernel.arguments[1] and not kernel.auto_waits then
    sync.wait "scalar"
  end
  for _, argument in ipairs(kernel.arguments) do
    if argument.size < 4 then
      local extract = argument.type:find "^i" and s_bfe_i32 or s_bfe_u32
      extract(argument.registers, argument.registers, 8 * argument.size << 16 | 8 * (argument.offset % 4))
    end
  end
end

---A wave's end does not flush the scalar cache, so in a kernel with scalar stores each s_endpgm gets a write-back.
---@param stream tideasm.std.Stream
---@return tideasm.std.Stream
function entry.with_write_back(stream)
  local stores = false ---@type any
  for _, item in ipairs(target.has "s_dcache_wb" and stream or {}) do
    local access = item.class == "smem" and item.memory
    stores = stores or access and access.direction ~= "load"
  end
  if not stores then
    return stream
  end
  local result = {}
  for index, item in ipairs(stream) do
    if item.mnemonic == "s_endpgm" and (stream[index - 1] or item).mnemonic ~= "s_dcache_wb" then
      result[#result + 1] = capture(s_dcache_wb)[1]
    end
    result[#result + 1] = item
  end
  return result
end

---The bytes in a line of the instruction cache.
entry.CACHE_LINE = features.long_cache_line and 128 or 64

---Instructions are fetched ahead, so whole lines of them must follow the last.
function entry.pad()
  local lines = features.fetches_16_lines and 16 or features.fetches_3_lines and 3
  if lines then
    local word = target.has "s_code_end" and 0xbf9f0000 or 0xbf800000 -- or s_nop
    asm((".p2alignl %d, %#x"):format(machine.log2(entry.CACHE_LINE), word))
    asm((".fill %d, 4, %#x"):format(lines * entry.CACHE_LINE // 4, word))
  end
end

return entry
