-- The memory of a step that loads, stores or does an atomic. It gets a stretch of its own, with a place for each lane.
-- The way there is split at random among the base, the registers and the instruction's offset.

local buffer_formats = require "tideasm.gen.programs.buffer_formats"
local registers = require "tideasm.gen.registers"

local access = {}

---@class tideasm.programs.Access
---@field memory tideasm.MemoryAccess
---@field is_scalar boolean
---@field stride integer  between the places of the lanes
---@field offset integer  that the instruction holds, in bytes
---@field operand integer  the same, as a scalar access has it among its operands
---@field modifiers table<string, string|false>
---@field format integer?  of a buffer
---@field type string  of the data

---What the making of an access's addresses works with.
---@class tideasm.programs.Placing
---@field kernel tideasm.programs.Kernel
---@field random tideasm.gen.Random
---@field access tideasm.programs.Access
---@field operands table<string, tideasm.programs.Operand>  those that are registers, by name
---@field places integer[]  for each lane, from 0

local CACHE_LINE = 128
local FLOAT_ELEMENTS = { ["2_f16"] = "f16", ["2_bf16"] = "bf16" }

-- An instruction with two addresses has the second so many places on.
local SECOND = 64

---@param memory tideasm.MemoryAccess
---@return string
local function type_of(memory)
  local bits = memory.size == 8 and 64 or 32
  return FLOAT_ELEMENTS[memory.element] or (memory.element == "float" and "f" or "b") .. bits
end

---@param self tideasm.programs.Access
---@param random tideasm.gen.Random
local function draw_two_offsets(self, random)
  local unit = self.memory.stride_64 and SECOND or 1
  local first = random:integer(0, self.memory.stride_64 and 3 or 100)
  local offsets = { first, first + SECOND // unit }
  local swapped = random:integer(0, 1)
  self.offset = first * unit * self.stride
  self.modifiers = { offset0 = "offset0:" .. offsets[1 + swapped], offset1 = "offset1:" .. offsets[2 - swapped] }
end

---@param self tideasm.programs.Access
---@param catalog tideasm.gen.Catalog
---@param random tideasm.gen.Random
local function draw_buffer(self, catalog, random)
  local format = buffer_formats.draw(catalog, self.memory, random)
  local has_index = not catalog.target.features.wide_resource and random:one_in(3)
  self.format, self.type = format.code, self.memory.format and format.type or self.type
  self.modifiers.format = "format:" .. format.in_instruction
  self.modifiers.idxen = has_index and "idxen"
  self.modifiers.offen = (not has_index or random:one_in(2)) and "offen"
end

---@param pattern tideasm.gen.Pattern
---@return boolean
local function has_offset(pattern)
  for _, list in ipairs { pattern.modifiers, pattern.slots } do
    for _, item in ipairs(list) do
      if item.name == "offset" or item.name == "unsigned_offset" then
        return true
      end
    end
  end
  return false
end

---The part of an access that its instruction shows.
---@param pattern tideasm.gen.Pattern
---@param does tideasm.Semantics
---@param random tideasm.gen.Random
---@return tideasm.programs.Access
function access.draw(pattern, does, random)
  local catalog, memory = pattern.catalog, assert(does.memory)
  local stride = (memory.format or memory.size == 12) and 16 or assert(memory.size)
  local offset = math.min(math.max(stride, memory.lds and 4 or 1), 16)
    * random:integer(0, memory.space == "scratch" and 6 or 15)
  if not has_offset(pattern) or memory.src2 or memory.space == "flat" and catalog.target.features.flat_offset_bug then
    offset = 0
  elseif memory.space == "global" and does.class == "vmem" and not memory.lds and random:one_in(3) then
    offset = -offset
  end
  local shown = memory.src2 and SECOND * stride // 4 or offset
  local self = { memory = memory, is_scalar = does.class == "smem", stride = stride, offset = offset }
  self.type, self.modifiers = type_of(memory), { offset = shown ~= 0 and "offset:" .. shown }
  self.operand = pattern.form.format:find "^smrd" and offset // 4 or offset
  if memory.two then
    draw_two_offsets(self, random)
  elseif memory.space == "buffer" then
    draw_buffer(self, catalog, random)
  end
  return self
end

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
  local address = claim(self, "addr")
  local rest = (address or memory.by_lane) and draw_distance(self) or 0
  local bytes = ((memory.two or memory.src2) and SECOND + lanes or lanes) * stride
  local read_back = fill(self, "lds", self.access.offset + rest, -(-bytes // (4 * lanes)), memory.direction ~= "load")
  if address then
    load_places(self, "v" .. address.first, rest, stride)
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
  local read_back = fill(self, "scratch", start, (start % 4 + 2 * stride + 3) // 4, is_changed)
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
  local modifiers = self.access.modifiers
  if modifiers.idxen then
    load_places(self, "v" .. vector.first, 0, 1)
  end
  if modifiers.offen then
    load_places(self, "v" .. vector.first + vector.count - 1, start, modifiers.idxen and 0 or self.access.stride)
  end
end

---@param self tideasm.programs.Placing
local function place_in_global(self)
  local kernel, modifiers, is_buffer = self.kernel, self.access.modifiers, self.access.memory.space == "buffer"
  local pointer, start = reserve_global(self)
  local base = claim(self, "saddr") or claim(self, "sbase") or claim(self, "srsrc")
  local vector, scalar = claim(self, "vaddr"), claim(self, "soffset") or claim(self, "offset_register")
  local in_vector = vector and (not is_buffer or modifiers.offen) and draw_distance(self) or 0
  local in_scalar = scalar and draw_distance(self) or 0
  local rest = start - in_vector - in_scalar - self.access.offset
  local first = base and base.first or kernel.PAIR
  kernel:add("s_add_u32", "s%d, s%d, 0x%x", first, pointer, rest & 0xffffffff)
  kernel:add("s_addc_u32", "s%d, s%d, %d", first + 1, pointer + 1, rest < 0 and -1 or 0)
  if scalar then
    kernel:add("s_mov_b32", "s%d, %d", scalar.first, in_scalar)
  end
  if is_buffer then
    kernel:finish_resource(first, vector and modifiers.idxen and self.access.stride or 0, self.access.format)
  end
  if vector and is_buffer then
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
function access.prepare(kernel, instruction, random)
  local accessed = assert(instruction.access)
  local memory = accessed.memory
  local places = shuffled(kernel.lanes, not memory.by_lane and not accessed.is_scalar and random or nil)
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
  keepers[#keepers + 1] = (({ lds = place_in_lds, scratch = place_in_scratch })[memory.space] or place_in_global)(self)
  return keepers
end

return access
