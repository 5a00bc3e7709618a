-- The code around a kernel's body: what brings its arguments and ids into place, and what ends it.

local machine = require "tideasm.std.machine"
local memory = require "tideasm.std.ops.memory"
local mov = require "tideasm.std.ops.move"
local sync = require "tideasm.std.ops.sync"
local values = require "tideasm.std.values"
local features = target.features

local entry = { ARGUMENTS_ADDRESS = s(0, 1), FIRST_PRELOADED = 2 }

---The SGPR in which the hardware gives the first of the workgroup's ids, which follow the user SGPRs.
---@param kernel tideasm.std.Kernel
---@return integer
function entry.user_sgprs(kernel)
  return features.user_sgpr_init16_bug and machine.wave_size == 32 and 16 - #kernel.group_size
    or entry.FIRST_PRELOADED + kernel.preloaded
end

---@param offset integer
---@param size integer
---@return tideasm.Range  the SGPRs in which these bytes of the arguments come if they are preloaded
function entry.preloaded(offset, size)
  return s(entry.FIRST_PRELOADED + offset // 4, entry.FIRST_PRELOADED + (offset + size - 1) // 4)
end

---The hidden arguments take 256 bytes after the others, in an order that the code object's version 5 has fixed.
---@param kernel tideasm.std.Kernel
---@return integer offset  of the one with the size of the dynamic LDS
---@return integer size  of all arguments
function entry.hidden_arguments(kernel)
  local start = kernel.arguments_size + -kernel.arguments_size % 8
  return start + 120, start + 256
end

---@param first integer
---@param count integer
---@return integer  the operand with which s_bfe takes those bits
local function bits(first, count)
  return count << 16 | first
end

---In a launch with clusters the ids are the cluster's. TTMP6 then has its sizes less one, and the workgroup's place in
---it; otherwise that register holds anything.
---@param ids tideasm.Range
local function add_place_in_cluster(ids)
  local cluster, part = values.temporary "s", values.temporary "s"
  s_getreg_b32(cluster, "hwreg(HW_REG_IB_STS2, 6, 4)")
  s_cmp_eq_u32(cluster, 0)
  s_cselect_b32(cluster, 0, ttmp[6])
  for axis, id in pairs(ids) do
    s_bfe_u32(part, cluster, bits(12 + 4 * axis, 4))
    s_add_i32(part, part, 1)
    s_mul_i32(id, id, part)
    s_bfe_u32(part, cluster, bits(4 * axis, 4))
    s_add_i32(id, id, part)
  end
end

---@param kernel tideasm.std.Kernel
local function place_group_ids(kernel)
  local given, first = entry.user_sgprs(kernel), entry.FIRST_PRELOADED + kernel.preloaded
  local ids = s(first, first + #kernel.group_size - 1)
  for axis, id in pairs(ids) do
    if features.ids_in_ttmps and axis > 0 then
      s_bfe_u32(id, ttmp[7], bits(16 * (axis - 1), 16))
    elseif features.ids_in_ttmps or given ~= first then
      s_mov_b32(id, features.ids_in_ttmps and ttmp[9] or s[given + axis])
    end
  end
  if features.clusters then
    add_place_in_cluster(ids)
  end
end

---Whole dwords that are loaded, or a short number that is taken out of one.
---@class tideasm.std.Transfer
---@field offset integer
---@field registers tideasm.Range
---@field short tideasm.std.Type?
---@field source tideasm.Range?  of a short number

---@param loads tideasm.std.Transfer[]
local function load_all(loads)
  local index = 1
  while loads[index] do
    -- Those that follow each other both in memory and in registers are loaded as one.
    local start, first, count = loads[index].offset // 4, loads[index].registers.first, 0
    repeat
      count, index = count + #loads[index].registers, index + 1
      local after = loads[index]
    until not (after and after.offset // 4 == start + count and after.registers.first == first + count)
    memory.load(s(first, first + count - 1), entry.ARGUMENTS_ADDRESS, 4 * start)()
  end
end

---Moves the preloaded arguments that cannot stay where they are, and lists what remains to be done.
---@param kernel tideasm.std.Kernel
---@return tideasm.std.Transfer[] loads
---@return tideasm.std.Transfer[] shorts
local function plan_arguments(kernel)
  local loads, shorts = {}, {}
  local function add_short(member, short, offset, register)
    local last = loads[#loads]
    local source = member.is_preloaded and entry.preloaded(offset, 1)
      or last and last.offset // 4 == offset // 4 and last.registers
    shorts[#shorts + 1] = { offset = offset, registers = register, short = short, source = source or register }
    loads[#loads + 1] = not source and shorts[#shorts] or nil
  end
  for _, argument in ipairs(kernel.arguments) do
    for _, member in ipairs(argument) do
      local element, range = member.type.element or member.type, member.registers ---@cast range -nil
      if element.size < 4 then
        for index, register in pairs(range) do
          add_short(member, element, member.offset + index * element.size, register)
        end
      elseif member.is_preloaded then
        mov(range, entry.preloaded(member.offset, member.type.size))
      else
        loads[#loads + 1] = { offset = member.offset, registers = range }
      end
    end
  end
  return loads, shorts
end

---@param kernel tideasm.std.Kernel
function entry.prologue(kernel)
  local dimensions = #kernel.group_size
  if features.replay_mode then
    s_setreg_imm32_b32("hwreg(HW_REG_WAVE_MODE, 25, 1)", 1) -- The rules of xcnt are those of several groups.
  end
  place_group_ids(kernel) -- First, as the arguments may go where the ids have come.
  local loads, shorts = plan_arguments(kernel)
  load_all(loads)
  if kernel.dynamic_lds_size then
    memory.load(kernel.dynamic_lds_size, entry.ARGUMENTS_ADDRESS, (entry.hidden_arguments(kernel)))()
  end
  for axis = features.packed_ids and dimensions > 1 and dimensions or 0, 1, -1 do
    v_bfe_u32(v[axis - 1], v[0], 10 * (axis - 1), 10)
  end
  if kernel.after_entry then
    kernel.after_entry()
  end
  if features.lds_limit_in_m0 and kernel.pool.lds[1] then
    s_mov_b32(m0, -1)
  end
  if (loads[1] or kernel.dynamic_lds_size) and not kernel.auto_waits then
    sync.wait "scalar"
  end
  -- The first number of a dword holds it for the others, so it goes last.
  for index = #shorts, 1, -1 do
    local transfer = shorts[index]
    local extract = transfer.short.scalar:find "^i" and s_bfe_i32 or s_bfe_u32
    extract(transfer.registers, transfer.source, bits(8 * (transfer.offset % 4), 8 * transfer.short.size))
  end
end

---Firmware that preloads arguments starts a wave 256 bytes in. Older firmware runs these bytes, which load the same.
---@param kernel tideasm.std.Kernel
function entry.preload_prologue(kernel)
  if features.preload_prologue and kernel.preloaded > 0 then
    local body = label()
    memory.load(entry.preloaded(0, 4 * kernel.preloaded), entry.ARGUMENTS_ADDRESS)()
    sync.wait "scalar"
    s_branch(body)
    align(256)
    place(body)
  end
end

---The passes take a register's number for the register, which holds only in the first bank of VGPRs.
---@param stream tideasm.std.Stream
function entry.expect_first_bank(stream)
  for _, position in ipairs(features.vgpr_banks and ir.find(stream, "vgpr_msb") or {}) do
    local item = stream[position]
    if item.class == "control" and item.operands[1] & 0xff ~= 0 then
      error_at(item, "a kernel of tideasm.std has v0 to v255, so it cannot choose another bank of VGPRs")
    end
  end
end

---A wave's end does not flush the scalar cache, so in a kernel with scalar stores each s_endpgm gets a write-back.
---@param stream tideasm.std.Stream
---@return tideasm.std.Stream
function entry.with_write_back(stream)
  local stores = false ---@type any
  for _, position in ipairs(target.has "s_dcache_wb" and ir.find(stream, "smem") or {}) do
    local access = stream[position].memory
    stores = stores or access and access.direction ~= "load"
  end
  if not stores then
    return stream
  end
  local result = {}
  for index, item in ipairs(stream) do
    if item.mnemonic == "s_endpgm" and (stream[index - 1] or item).mnemonic ~= "s_dcache_wb" then
      result[#result + 1] = capture(ir.from, ir.origin(item), s_dcache_wb)[1]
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
