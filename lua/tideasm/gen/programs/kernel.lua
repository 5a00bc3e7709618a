-- A program while it is written: its lines, its two buffers, and the code that moves data between those and registers.
--
-- It is one wave. Between steps all lanes are on, and only the registers that are named here hold anything.

local description = require "tideasm.description"
local new_random = require "tideasm.gen.random"
local registers = require "tideasm.gen.registers"
local values = require "tideasm.gen.programs.values"

---A value for each lane.
---@class tideasm.programs.Row
---@field [integer] integer[]  for each of its one or two dwords, those of all lanes
---@field offsets integer[]  of each in the input, once it is there

---@class tideasm.programs.Tolerance
---@field type string
---@field relative number
---@field absolute number

---A stretch of the output, and what goes there.
---@class tideasm.programs.Result
---@field first integer  in dwords
---@field count integer
---@field of string
---@field instruction string
---@field tolerance tideasm.programs.Tolerance?

---@class tideasm.programs.Kernel
---@field catalog tideasm.gen.Catalog
---@field features table<string, true>
---@field lanes integer
---@field lines string[]
---@field input integer[]
---@field output integer[]
---@field results tideasm.programs.Result[]
---@field uses table<"lds"|"scratch"|"scalar_stores", true>
---@field instruction string  whose results are being kept
---@field package seed integer
---@field package rows table<string, tideasm.programs.Row>
---@field package row_index integer
---@field package labels integer
---@field package window string?  what ADDRESS holds
local Kernel = {
  POINTERS = { input = 4, output = 6 }, -- the first of two SGPRs
  RESOURCES = { input = 8, output = 12 }, -- of four, where the target has no global instructions
  LOOP_COUNT = "s16",
  SAVED_MODE = "s17",
  PAIR = 18, -- two SGPRs for passing values
  LANE_OFFSET = "v1", -- 4 times the lane's number
  ADDRESS = "v2",
  PASSING = "v3",
  FREE = { v = { 4, 123 }, a = { 0, 123 }, s = { 20, 67 } }, -- the first and the last for the steps
}
Kernel.__index = Kernel

-- The offsets that every target's instructions can hold.
local WINDOW = 2048
local ROWS_OF_A_TYPE = 7

---@param catalog tideasm.gen.Catalog
---@param seed integer
---@return tideasm.programs.Kernel
function Kernel.new(catalog, seed)
  local self = { catalog = catalog, features = catalog.target.features, lanes = catalog.target.wave_size, seed = seed }
  self.lines, self.input, self.output, self.results, self.uses, self.rows, self.labels = {}, {}, {}, {}, {}, {}, 0
  return setmetatable(self, Kernel)
end

---The name that all its forms are printed with, if there is one.
---@param catalog tideasm.gen.Catalog
---@param mnemonic string
---@return string
local function own_name(catalog, mnemonic)
  local name
  for _, form in ipairs(description.forms(mnemonic) or {}) do
    if catalog:has(form) and name and name ~= form.name then
      return mnemonic
    end
    name = catalog:has(form) and form.name or name
  end
  return name or mnemonic
end

---Adds an instruction, under the name that the target has for it.
---@param mnemonic string
---@param operands string?  a format
function Kernel:add(mnemonic, operands, ...)
  local name = self.catalog:once("name of " .. mnemonic, own_name, mnemonic)
  self:add_line("  " .. name .. (operands and " " .. operands:format(...) or ""))
end

---@param line string
function Kernel:add_line(line)
  self.lines[#self.lines + 1] = line
  self.window = line:find "^  " and self.window or nil
end

---@return string
function Kernel:new_label()
  self.labels = self.labels + 1
  return ".L" .. self.labels
end

---@param buffer "input"|"output"
---@param dwords integer[]
---@param alignment integer?  in bytes
---@return integer offset  in bytes
function Kernel:append(buffer, dwords, alignment)
  local list = buffer == "input" and self.input or self.output
  while 4 * #list % (alignment or 4) ~= 0 do
    list[#list + 1] = 0
  end
  table.move(dwords, 1, #dwords, #list + 1, list)
  return 4 * (#list - #dwords)
end

---Begins a step or a block.
---@param random tideasm.gen.Random
function Kernel:begin(random)
  self:add_line ""
  self.row_index = random:integer(1, ROWS_OF_A_TYPE)
end

---The rows of a type agree in some lanes, so that values are equal and cancel more often than by chance.
---@package
---@param type string
---@param index integer
---@param period integer  after which the lanes repeat
---@return tideasm.programs.Row
function Kernel:row(type, index, period)
  local key = ("%s %d %d"):format(type, index, period)
  if not self.rows[key] then
    local seed = self.seed
    for at = 1, #key do
      seed = seed * 131 + key:byte(at)
    end
    local row, random = { offsets = {} }, new_random(seed)
    local first = index > 0 and self:row(type, 0, period)
    for lane = 1, self.lanes do
      local like = lane > period and row or random:one_in(4) and first
      for part, own in ipairs(values.draw(type, random)) do
        row[part] = row[part] or {}
        row[part][lane] = like and like[part][(lane - 1) % period + 1] or own
      end
    end
    self.rows[key] = row
  end
  return self.rows[key]
end

---Another than the last few of this step.
---@param type string
---@param period integer?
---@return tideasm.programs.Row
function Kernel:next_row(type, period)
  self.row_index = self.row_index + 1
  return self:row(type, self.row_index % ROWS_OF_A_TYPE, period or self.lanes)
end

---@param buffer "input"|"output"
---@param register string  a VGPR
---@param offset integer
---@param is_shared boolean?  all lanes have one address
function Kernel:transfer(buffer, register, offset, is_shared)
  local address, base = self.ADDRESS, offset // WINDOW * WINDOW
  local window = base .. (is_shared and " shared" or "")
  if base == 0 and not is_shared then
    address = self.LANE_OFFSET
  elseif window ~= self.window and is_shared then
    self:add("v_mov_b32", "%s, 0x%x", address, base)
  elseif window ~= self.window then
    self:add("v_or_b32", "%s, 0x%x, %s", address, base, self.LANE_OFFSET)
  end
  self.window = address == self.ADDRESS and window or self.window
  local pointer, rest = registers.range("s", self.POINTERS[buffer], 2), offset - base
  if not self.features.flat_segments then
    local mnemonic = buffer == "input" and "buffer_load_dword" or "buffer_store_dword"
    local resource = registers.range("s", self.RESOURCES[buffer], 4)
    self:add(mnemonic, "%s, %s, %s, 0 offen offset:%d", register, address, resource, rest)
  elseif buffer == "input" then
    self:add("global_load_dword", "%s, %s, %s offset:%d", register, address, pointer, rest)
  else
    self:add("global_store_dword", "%s, %s, %s offset:%d", address, register, pointer, rest)
  end
end

---@param register string  a VGPR or an AGPR
---@param row tideasm.programs.Row
---@param part integer?
function Kernel:load(register, row, part)
  part = part or 1
  row.offsets[part] = row.offsets[part] or self:append("input", row[part])
  local is_agpr = register:find "^a"
  self:transfer("input", is_agpr and self.PASSING or register, row.offsets[part])
  if is_agpr then
    self:add("v_accvgpr_write_b32", "%s, %s", register, self.PASSING)
  end
end

---Loads values that are no row of a type.
---@param register string
---@param dwords integer[]  one for each lane
function Kernel:load_list(register, dwords)
  self:load(register, { dwords, offsets = {} })
end

---Writes a special register in one go, as VCCZ follows only that.
---@param name string  of its 64 bits
---@param mask integer
---@param bits integer
function Kernel:set_mask(name, mask, bits)
  if bits == 32 then
    return self:add("s_mov_b32", "%s_lo, 0x%x", name, mask & 0xffffffff)
  end
  self:add("s_mov_b32", "s%d, 0x%x", self.PAIR, mask & 0xffffffff)
  self:add("s_mov_b32", "s%d, 0x%x", self.PAIR + 1, mask >> 32)
  self:add("s_mov_b64", "%s, %s", name, registers.range("s", self.PAIR, 2))
end

function Kernel:enable_all_lanes()
  self:add(self.lanes == 32 and "s_mov_b32" or "s_mov_b64", self.lanes == 32 and "exec_lo, -1" or "exec, -1")
end

---Makes room in the output for a result of the current instruction.
---@param of string
---@param dwords integer[]  what it holds at first
---@param alignment integer?
---@param tolerance tideasm.programs.Tolerance?
---@return integer offset
function Kernel:result(of, dwords, alignment, tolerance)
  local offset = self:append("output", dwords, alignment)
  local result =
    { first = offset // 4, count = #dwords, of = of, instruction = self.instruction, tolerance = tolerance }
  self.results[#self.results + 1] = result
  return offset
end

---Stores a register of one dword, for each lane if it is a vector.
---@param register string
---@param of string?  what it stands for
---@param tolerance tideasm.programs.Tolerance?
function Kernel:keep(register, of, tolerance)
  local file, zeros = register:match "^([av])%d", {}
  for lane = 1, file and self.lanes or 1 do
    zeros[lane] = 0
  end
  if file ~= "v" then
    self:add(file and "v_accvgpr_read_b32" or "v_mov_b32", "%s, %s", self.PASSING, register)
  end
  local offset = self:result(of or register, zeros, 4, tolerance)
  self:transfer("output", file == "v" and register or self.PASSING, offset, not file)
end

return Kernel
