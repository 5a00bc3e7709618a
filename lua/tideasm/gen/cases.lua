-- Makes cases of lines: the encoder sorts them into encodings and refusals.

local binary = require "tideasm.binary"
local description = require "tideasm.description"
local disputes = require "tideasm.gen.disputes"
local lines = require "tideasm.gen.lines"

local cases = {}

---@class tideasm.gen.Case
---@field text string?  nil for invalid bytes, as is the mnemonic
---@field mnemonic string?  as it is printed
---@field format string
---@field varied string?  what sets it apart from the ordinary line
---@field bytes string?  nil for a refusal
---@field encoding string?  the bytes as llvm-mc lists them, without the brackets
---@field fields table<string, integer>?
---@field reason string?  for a refusal, and for invalid bytes
---@field cpu string?  among several
---@field dispute string?  how llvm-mc 22 differs on it

---@class tideasm.gen.Request
---@field kind "encodings"|"refusals"|"disassembly"|"invalid"
---@field forms tideasm.gen.Form[]
---@field random integer?  how many to draw, in place of the sweep
---@field seed integer?
---@field disputed boolean?  with the lines on which llvm-mc differs

-- So many draws in a row without a case mean that there is none to find, as for refusals of s_barrier.
local FRUITLESS_DRAWS = 10000

-- Each byte as llvm-mc lists it, after a comma.
local HEX = {}
for byte = 0, 255 do
  HEX[string.char(byte)] = (",0x%02x"):format(byte)
end

---@param bytes string
---@return string
local function listed(bytes)
  return bytes:gsub(".", HEX):sub(2)
end
cases.listed = listed

---@param field tideasm.Field
---@param bytes string
---@return integer
local function read_field(field, bytes)
  local value = 0
  for i, bit in ipairs(field) do
    value = value | (bytes:byte(bit // 8 + 1) >> bit % 8 & 1) << i - 1
  end
  return value
end
cases.read_field = read_field

---The fields that a form uses, and those others of its format that have their bits to themselves.
---@param catalog tideasm.gen.Catalog
---@param form tideasm.gen.Form
---@return tideasm.Field[]
local function fields_of(catalog, form)
  local shape = catalog:shape(form)
  local fields, taken = {}, {}
  local function add(field)
    for _, bit in ipairs(field or {}) do
      taken[bit] = true
    end
    fields[#fields + 1] = field
  end
  add(shape.op)
  for _, slots in ipairs { shape.operands, shape.options } do
    for _, slot in ipairs(slots) do
      add(slot.field)
      for _, field in ipairs(slot.list or {}) do
        add(field)
      end
    end
  end
  for _, field in ipairs(description.fields(shape.format, catalog.target.name)) do
    local is_free = true
    for _, bit in ipairs(field) do
      is_free = is_free and not taken[bit] and bit < 8 * shape.size
    end
    add(is_free and field or nil)
  end
  return fields
end

---The metatable of cases, which works out the fields only for a reader who asks.
---@param catalog tideasm.gen.Catalog
---@return table
local function case_metatable(catalog)
  local function read_fields(bytes, text)
    local values, size = {}, nil
    for _, id in ipairs { select(2, catalog.unit.trial:try_line(text)) } do
      local form = catalog.form_with_id[id]
      for _, field in ipairs(catalog:once("fields " .. form.shape, fields_of, form)) do
        local half = form.half and field.name ~= "encoding" and form.half:lower() or ""
        values[field.name .. half] = read_field(field, bytes)
      end
      size = catalog:shape(form).size
    end
    values.literal = #bytes > size and string.unpack("<I" .. #bytes - size, bytes, size + 1) or nil
    return values
  end
  return {
    __metatable = false,
    __index = function(case, key)
      return key == "fields" and rawget(case, "bytes") and read_fields(case.bytes, case.text) or nil
    end,
  }
end

---A function that makes a case of a line, if it is of the kind that is asked for, and gives the case's form too.
---@param catalog tideasm.gen.Catalog
---@param request tideasm.gen.Request
---@return fun(text: string, form: tideasm.gen.Form, only_if_refused: boolean?): table?, tideasm.gen.Form
local function judge(catalog, request)
  local trial, form_with_id, is_disassembly = catalog.unit.trial, catalog.form_with_id, request.kind == "disassembly"
  if request.kind == "refusals" then
    return function(text, form)
      local reason = not trial:try_line(text) and catalog:refusal(text)
      return reason and { text = text, mnemonic = form.name, format = form.format, reason = reason } or nil, form
    end
  end
  local is_wanted = {}
  for _, form in ipairs(request.forms) do
    is_wanted[form] = true
  end
  return function(text, form, only_if_refused)
    if only_if_refused then
      return nil, form
    end
    local bytes, id, y_id = trial:try_line(text)
    form = form_with_id[form.half == "Y" and y_id or id]
    local shown = bytes and is_wanted[form] and text
    if bytes and shown and is_disassembly then
      local line, size = binary.decode(catalog.unit, bytes, 0, #bytes)
      shown = size == #bytes and line and line:match "^\t(.*)"
    end
    if not (bytes and shown) then
      return nil, form
    end
    return { text = shown, mnemonic = form.name, format = form.format, bytes = bytes, encoding = listed(bytes) }, form
  end
end

---Ends the iteration, from however deep inside its coroutine.
local function stop()
  while true do
    coroutine.yield(nil)
  end
end

---@param catalog tideasm.gen.Catalog
---@param request tideasm.gen.Request
---@return fun(): tideasm.gen.Case?
function cases.iterate(catalog, request)
  if request.kind == "invalid" then
    return require "tideasm.gen.invalid"(catalog, request)
  end
  local make, metatable = judge(catalog, request), case_metatable(catalog)
  local find_dispute = disputes.finder(catalog.target, request.kind)
  local left, keeps_disputed = request.random, request.disputed
  local seen, seen_for, fruitless = {}, nil, 0
  local function visit(text, form, varied, only_if_refused)
    local case, taken = make(text, form, only_if_refused)
    fruitless = fruitless + 1
    if case then
      if form.name ~= seen_for or left then
        seen, seen_for = {}, form.name
      end
      local dispute = find_dispute(case, taken)
      if not seen[case.text] and (keeps_disputed or not dispute) then
        case.varied, case.dispute = varied, dispute
        seen[case.text], fruitless, left = true, 0, left and left - 1
        coroutine.yield(setmetatable(case, metatable))
      end
    end
    if left and (left == 0 or fruitless > FRUITLESS_DRAWS) then
      stop()
    end
  end
  return coroutine.wrap(function()
    if not left then
      lines.sweep(catalog, request.forms, visit)
    elseif left > 0 then
      lines.draw(catalog, request.forms, request.seed or 1, visit)
    end
    stop()
  end)
end

return cases
