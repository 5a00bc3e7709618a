-- The memory of a step that loads, stores or does an atomic. It gets a stretch of its own, with a place for each lane.
-- The way there is split at random among the base, the registers and the instruction's offset.

local registers = require "tideasm.gen.registers"
local resources = require "tideasm.gen.programs.resources"

---What the making of an access's addresses works with.
---@class tideasm.programs.Placing
---@field kernel tideasm.programs.Kernel
---@field random tideasm.gen.Random
---@field access tideasm.programs.Access
---@field operands table<string, tideasm.programs.Operand>  those that are registers, by name
---@field places integer[]  for each lane, from 0

local CACHE_LINE = 128

---@param count integer
---@param random tideasm.gen.Random?  nil to leave them in order
---@return integer[]  the numbers below the count
local function shuffled(count, random)
  local list = {}
  for last = 1, count do
    local other = random and random:integer(1, last) or last
    list[last] = list[other]
    list[other] = last - 1
  end
  return list
end

---What memory holds at first. A lane's place has its value of a row, which some of its operands will equal.
---@param self tideasm.programs.Placing
---@param bytes integer
---@return integer[]
local function contents(self, bytes)
  local dwords = {}
  while 4 * #dwords < bytes do
    local row, start = self.kernel:next_row(self.access.type), #dwords
    for lane = 1, self.kernel.lanes do
      for part = 1, #row do
        dwords[start + self.places[lane] * #row + part] = row[part][lane]
      end
    end
  end
  return { table.unpack(dwords, 1, (bytes + 3) // 4) }
end

---Gives a VGPR the offset of each lane's place.
---@param self tideasm.programs.Placing
---@param register string
---@param start integer
---@param stride integer
local function load_places(self, register, start, stride)
  local offsets = {}
  for lane, place in ipairs(self.places) do
    offsets[lane] = start + place * stride
  end
  self.kernel:load_list(register, offsets)
end

---@param self tideasm.programs.Placing
---@param name string
---@return tideasm.programs.Operand?  if the instruction has it in registers; it is now the caller's to set
local function claim(self, name)
  local operand = self.operands[name]
  if operand then
    operand.is_set = true
  end
  return operand
end

---@param self tideasm.programs.Placing
---@return integer
local function draw_distance(self)
  return 16 * self.random:integer(0, 6)
end

---Fills rows of the LDS or of scratch. After the instruction, a load reads each back.
---@param self tideasm.programs.Placing
---@param space "lds"|"scratch"
---@param start integer
---@param count integer  of rows
---@param is_changed boolean
---@return fun()
local function fill(self, space, start, count, is_changed)
  local kernel, is_lds = self.kernel, space == "lds"
  local passing, step = kernel.PASSING, is_lds and 4 * kernel.lanes or 4
  local dwords = contents(self, 4 * kernel.lanes * count)
  start = start // 4 * 4
  local function move(direction, row)
    local offset = start + step * row
    if is_lds and kernel.features.lds_limit_in_m0 and row == 0 then
      kernel:add("s_mov_b32", "m0, -1")
    end
    if is_lds and direction == "store" then
      kernel:add("ds_write_b32", "%s, %s offset:%d", kernel.LANE_OFFSET, passing, offset)
    elseif is_lds then
      kernel:add("ds_read_b32", "%s, %s offset:%d", passing, kernel.LANE_OFFSET, offset)
    else
      kernel:add("s_mov_b32", "s%d, %d", kernel.PAIR, offset)
      local mnemonic = direction == "store" and "scratch_store_dword" or "scratch_load_dword"
      kernel:add(mnemonic, direction == "store" and "off, %s, s%d" or "%s, off, s%d", passing, kernel.PAIR)
    end
  end
  kernel.uses[space] = true
  for row = 0, count - 1 do
    kernel:load_list(passing, { table.unpack(dwords, row * kernel.lanes + 1, (row + 1) * kernel.lanes) })
    move("store", row)
  end
  return function()
    for row = 0, is_changed and count - 1 or -1 do
      move("load", row)
      kernel:keep(passing, ("%s at %d"):format(is_lds and "the LDS" or "scratch", start + step * row))
    end
  end
end

---@param self tideasm.programs.Placing
---@return fun()
local function place_in_lds(self)
  local memory, stride, lanes = self.access.memory, self.access.stride, self.kernel.lanes
  local address, second = claim(self, "addr"), self.access.second or 0
  local rest = (address or memory.by_lane) and draw_distance(self) or 0
  local rows = -(-(math.abs(second) + lanes * stride) // (4 * lanes))
  local read_back = fill(self, "lds", self.access.offset + rest, rows, memory.direction ~= "load")
  if address then
    local above = self.access.is_second_in_address and second // 4 << 17 & 0xffffffff or 0
    load_places(self, "v" .. address.first, above + rest + math.max(-second, 0), stride)
  else
    self.kernel:add("s_mov_b32", "m0, %d", rest)
  end
  return read_back
end

---Scratch is each lane's own, so there are just two places.
---@param self tideasm.programs.Placing
---@return fun()
local function place_in_scratch(self)
  local stride, vector, scalar = self.access.stride, claim(self, "vaddr"), claim(self, "saddr")
  local in_vector, in_scalar =
    vector and draw_distance(self) // 32 * 16 or 0, scalar and draw_distance(self) // 32 * 16 or 0
  local start = self.access.offset + in_vector + in_scalar
  local is_changed = self.access.memory.direction ~= "load"
  local read_back = fill(self, "scratch", start, (2 * stride + 3) // 4, is_changed)
  if vector then
    for lane, place in ipairs(self.places) do
      self.places[lane] = place % 2
    end
    load_places(self, "v" .. vector.first, in_vector, stride)
  end
  if scalar then
    self.kernel:add("s_mov_b32", "s%d, %d", scalar.first, in_scalar)
  end
  return read_back
end

---A load reads the input, and anything else changes the output. Scalar and vector caches get lines of their own.
---@param self tideasm.programs.Placing
---@return integer pointer  the SGPRs with the address of the buffer
---@return integer start
local function reserve_global(self)
  local kernel, stride = self.kernel, self.access.stride
  local dwords = contents(self, self.access.is_scalar and CACHE_LINE or kernel.lanes * stride)
  if self.access.memory.direction == "load" then
    return kernel.POINTERS.input, kernel:append("input", dwords, CACHE_LINE)
  end
  kernel.uses.scalar_stores = kernel.uses.scalar_stores or self.access.is_scalar or nil
  return kernel.POINTERS.output, kernel:result("memory", dwords, CACHE_LINE)
end

---@param self tideasm.programs.Placing
---@param vector tideasm.programs.Operand
---@param start integer
local function load_buffer_places(self, vector, start)
  local resource = assert(self.access.resource)
  if resource.has_index then
    load_places(self, "v" .. vector.first, 0, 1)
  end
  if self.access.modifiers.offen then
    local stride = (resource.has_index or resource.adds_lane) and 0 or self.access.stride
    load_places(self, "v" .. vector.first + vector.count - 1, start, stride)
  end
end

---@param self tideasm.programs.Placing
local function place_in_global(self)
  local kernel, resource = self.kernel, self.access.resource
  local pointer, start = reserve_global(self)
  local base = claim(self, "saddr") or claim(self, "sbase") or claim(self, "srsrc")
  local vector, scalar = claim(self, "vaddr"), claim(self, "soffset") or claim(self, "offset_register")
  local in_vector = vector and (not resource or self.access.modifiers.offen) and draw_distance(self) or 0
  local in_scalar = scalar and draw_distance(self) or 0
  local rest = start - in_vector - in_scalar - self.access.offset
  if resource and resource.interleaved then -- Only the scalar offset is outside the record.
    in_vector, rest = in_vector // 64 * 4, start - in_scalar
  end
  local first = base and base.first or kernel.PAIR
  kernel:add("s_add_u32", "s%d, s%d, 0x%x", first, pointer, rest & 0xffffffff)
  kernel:add("s_addc_u32", "s%d, s%d, %d", first + 1, pointer + 1, rest < 0 and -1 or 0)
  if scalar then
    kernel:add("s_mov_b32", "s%d, %d", scalar.first, in_scalar)
  end
  if resource then
    resources.finish(kernel, first, resource, self.access.stride)
  end
  if vector and resource then
    load_buffer_places(self, vector, in_vector)
  elseif vector then
    load_places(self, base and "v" .. vector.first or kernel.PASSING, in_vector, self.access.stride)
  end
  if vector and not base then
    local carry, pair = kernel.lanes == 32 and "vcc_lo" or "vcc", registers.range("s", first, 2)
    kernel:add("v_mad_u64_u32", "%s, %s, %s, 1, %s", vector.text, carry, kernel.PASSING, pair)
  end
end

---Writes the code that makes the addresses, and fills what they lead to.
---@param kernel tideasm.programs.Kernel
---@param instruction tideasm.programs.Instruction
---@param random tideasm.gen.Random
---@return fun()[]  each keeps a part of memory, after the instruction
return function(kernel, instruction, random)
  local accessed = assert(instruction.access)
  local memory = accessed.memory
  local is_in_order = memory.by_lane or accessed.is_scalar or accessed.resource and accessed.resource.adds_lane
  local places = shuffled(kernel.lanes, not is_in_order and random or nil)
  local self = { kernel = kernel, random = random, access = accessed, operands = {}, places = places }
  for _, operand in ipairs(instruction.operands) do
    self.operands[operand.slot.name], operand.type = operand.file and operand, accessed.type
  end
  local keepers = {}
  if memory.lds then
    local rest = draw_distance(self)
    keepers[1] = fill(self, "lds", accessed.offset + rest, memory.size > 4 and not memory.format and 4 or 1, true)
    kernel:add("s_mov_b32", "m0, %d", rest)
  end
  if memory.space == "lds" then
    table.insert(keepers, place_in_lds(self))
  elseif memory.space == "scratch" then
    table.insert(keepers, place_in_scratch(self))
  else
    place_in_global(self)
  end
  return keepers
end
