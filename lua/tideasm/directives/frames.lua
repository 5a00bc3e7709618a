-- .cfi_*

local Operands = require "tideasm.directives.operands"
local frames = require "tideasm.dwarf.frames"

local OMITTED, INDIRECT, PC_RELATIVE = 0xff, 0x80, 0x10

local NAMED_REGISTERS = { exec_lo = 1, pc = 16, exec = 17 }

---DWARF's number for a register. As in llvm-mc, vector registers have those of a wave of 64 lanes.
---@param name string
---@return integer?
local function register_number(name)
  local file, digits = name:match "^([sva])%[?(%d+)%]?$"
  local index = digits and math.tointeger(tonumber(digits))
  if not index then
    return NAMED_REGISTERS[name]
  elseif file == "s" then
    return index < 64 and 32 + index or index < 106 and 1024 + index or nil
  end
  return index < 256 and (file == "v" and 2560 or 3072) + index or nil
end

---@param reader tideasm.Operands
---@return integer
local function read_register(reader)
  local name = reader:take "^([%a_][^,%s]*)%s*()"
  local number = name and register_number(name)
  if name and not number then
    reader:fail(("DWARF has no number for '%s'; name one scalar or vector register, exec, or a number"):format(name))
  end
  number = number or reader:number()
  if number >> 32 ~= 0 then
    reader:fail(("%d is not the number of a register (0 to 4294967295)"):format(number))
  end
  return number
end

---Reads a value of each kind, or with no kinds any number of values. Nil after an error.
---@param unit tideasm.Unit
---@param kinds string[]?
---@param operands string
---@return integer[]?
local function read_operands(unit, kinds, operands)
  if kinds and not kinds[1] and operands == "" then
    return {}
  end
  local reader, values = Operands.new(unit, operands, "a value"), {}
  local more = not kinds or kinds[1] and reader:more()
  while more do
    values[#values + 1] = kinds and kinds[#values + 1] == "register" and read_register(reader) or reader:number()
    more = (not kinds or #values < #kinds) and reader:comma()
  end
  if reader.failed then
    return nil
  elseif reader:more() or kinds and #values < #kinds then
    local wanted = table.concat(kinds or { "byte", "..." }, ", ")
    return unit:error(("%s takes %s"):format(unit.statement:callee(), wanted == "" and "nothing" or wanted))
  end
  return values
end

---@type table<string, tideasm.Handler>
local handlers = {}

---@class tideasm.CallFrames
---@field [integer] tideasm.CallFrame  in the order of opening
---@field open table<tideasm.Section, tideasm.CallFrame>
---@field sections table<string, true>  that they go into

---@param driver tideasm.Driver
---@return tideasm.CallFrames
local function new_frames(driver)
  local all = { open = {}, sections = { [".eh_frame"] = true } }
  driver:at_end(function()
    local closed = {}
    for _, frame in ipairs(all) do
      if all.open[frame.section] ~= frame then
        closed[#closed + 1] = frame
      else
        driver:error_at(frame.location, "this .cfi_startproc is never closed with .cfi_endproc")
      end
    end
    frames.emit(driver.unit, closed, all.sections)
  end)
  return all
end

---@param unit tideasm.Unit
---@param frame tideasm.CallFrame
---@param instruction string?
local function add_step(unit, frame, instruction)
  local offset, _, gaps = unit.sections:position()
  table.insert(frame.steps, { offset = offset, gaps = gaps, instruction = instruction })
end

---Defines a directive that stands in a frame. Its action returns the operands to list, or nothing after an error.
---@param name string
---@param action fun(unit: tideasm.Unit, frame: tideasm.CallFrame, operands: string, open: table): table?
local function in_frame(name, action)
  handlers[name] = function(driver, operands)
    local unit, open = driver.unit, driver:once(new_frames).open
    local _, section = unit.sections:position()
    if not open[section] then
      return unit:error(("%s must stand between .cfi_startproc and .cfi_endproc, in their section"):format(name))
    end
    local listed = action(unit, open[section], operands, open)
    if listed and unit.listing:is_on() then
      unit.listing:add("\t", name, listed[1] and " " or "", table.concat(listed, ", "), "\n")
    end
  end
end

handlers[".cfi_sections"] = function(driver, operands)
  local chosen = {}
  for name in operands:gmatch "[^,%s]+" do
    if name ~= ".eh_frame" and name ~= ".debug_frame" then
      return driver.unit:error(("frames go into .eh_frame or .debug_frame, not '%s'"):format(name), 1, #operands)
    end
    chosen[name] = true
  end
  driver:once(new_frames).sections = chosen
  driver.unit.listing:add("\t.cfi_sections ", operands, "\n")
end

handlers[".cfi_startproc"] = function(driver, operands)
  local unit, all = driver.unit, driver:once(new_frames)
  local open = all.open
  local _, section = unit.sections:position()
  if operands ~= "" and operands ~= "simple" then
    unit:error("only the word 'simple' can follow .cfi_startproc", 1, #operands)
  end
  if open[section] then
    return unit:error "the frame before this one is still open; close it with .cfi_endproc"
  end
  open[section] = {
    section = section,
    steps = {},
    cfa_offset = 0,
    simple = operands == "simple",
    location = unit.diagnostics:keep_location(),
  }
  add_step(unit, open[section])
  table.insert(all, open[section])
  unit.listing:add("\t.cfi_startproc", operands == "" and "" or " simple", "\n")
end

in_frame(".cfi_endproc", function(unit, frame, operands, open)
  add_step(unit, frame)
  open[frame.section] = nil
  return read_operands(unit, {}, operands)
end)

for name, rule in pairs(frames.rules) do
  in_frame(".cfi_" .. name, function(unit, frame, operands)
    local values = read_operands(unit, rule.operands, operands)
    if values then
      add_step(unit, frame, frames.encode(frame, rule, values))
    end
    return values
  end)
end

in_frame(".cfi_escape", function(unit, frame, operands)
  local values, bytes = read_operands(unit, nil, operands), {}
  for index, value in ipairs(values or {}) do
    if value < -128 or value > 255 then
      return unit:error(("%d does not fit in 8 bits (-128 to 255)"):format(value))
    end
    bytes[index] = string.char(value & 0xff)
  end
  add_step(unit, frame, table.concat(bytes))
  return values
end)

in_frame(".cfi_signal_frame", function(unit, frame, operands)
  frame.signal = true
  return read_operands(unit, {}, operands)
end)

in_frame(".cfi_return_column", function(unit, frame, operands)
  local values = read_operands(unit, { "register" }, operands)
  frame.return_column = values and values[1]
  return values
end)

for _, field in ipairs { "personality", "lsda" } do
  in_frame(".cfi_" .. field, function(unit, frame, operands)
    local reader = Operands.new(unit, operands, (".cfi_%s ENCODING, SYMBOL"):format(field))
    local encoding = reader:number()
    if reader.failed or encoding == OMITTED then
      return not reader.failed and { encoding } or nil
    end
    local name = operands:match("^,%s*([%a_.$][%w_.$?]*)$", reader.at)
    if encoding & ~(INDIRECT | PC_RELATIVE | 0xf) ~= 0 or not frames.POINTER_SIZES[encoding & 7] then
      return unit:error(("%#x is not the encoding of an absolute or pc-relative pointer"):format(encoding))
    elseif not name then
      return unit:error("expected " .. reader.usage)
    end
    frame[field] = { name = name, encoding = encoding, location = unit.diagnostics:keep_location() }
    return { encoding, name }
  end)
end

return handlers
