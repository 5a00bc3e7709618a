-- Makes cases of lines: the encoder sorts them into encodings and refusals.

local description = require "tideasm.description"
local disputes = require "tideasm.gen.disputes"
local lines = require "tideasm.gen.lines"

local cases = {}

---@class tideasm.gen.Case
---@field text string
---@field mnemonic string  as it is printed
---@field format string
---@field varied string?  what sets it apart from the ordinary line
---@field bytes string?  nil for a refusal
---@field encoding string?  the bytes as llvm-mc lists them, without the brackets
---@field fields table<string, integer>?
---@field reason string?  for a refusal
---@field dispute string?  how llvm-mc 22 differs on it

---@class tideasm.gen.Request
---@field kind "encodings"|"refusals"|"disassembly"
---@field forms tideasm.gen.Form[]
---@field random integer?  how many to draw, in place of the sweep
---@field seed integer?
---@field disputed boolean?  with the lines on which llvm-mc differs

-- So many draws in a row without a case mean that there is none to find, as for refusals of s_barrier.
local FRUITLESS_DRAWS = 10000

local HEX = {}
for byte = 0, 255 do
  HEX[string.char(byte)] = ("0x%02x,"):format(byte)
end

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

---The fields that a form uses, and those others of its format that have their bits to themselves.
---@param catalog tideasm.gen.Catalog
---@param form tideasm.gen.Form
---@return { size: integer, [integer]: tideasm.Field }
local function fields_of(catalog, form)
  local shape = catalog:shape(form)
  local fields, taken = { size = shape.size }, {}
  local function add(field)
    for _, bit in ipairs(field or {}) do
      taken[bit] = true
    end
    fields[#fields + 1] = field
  end
  add(shape.op)
  for _, places in ipairs { shape.operands, shape.options } do
    for _, place in ipairs(places) do
      add(place.field)
      for _, field in ipairs(place.list or {}) do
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

---The metatable of cases, which works out what few readers want only when they ask.
---@param catalog tideasm.gen.Catalog
---@return table
local function case_metatable(catalog)
  local layouts, lazy = {}, {}
  function lazy.encoding(bytes)
    return bytes:gsub(".", HEX):sub(1, -2)
  end
  function lazy.fields(bytes, text)
    local values, size = {}, nil
    for _, id in ipairs { select(2, catalog.unit:try_line(text)) } do
      local form = catalog.form_with_id[id]
      layouts[form.shape] = layouts[form.shape] or fields_of(catalog, form)
      for _, field in ipairs(layouts[form.shape]) do
        local half = form.half and field.name ~= "encoding" and form.half:lower() or ""
        values[field.name .. half] = read_field(field, bytes)
      end
      size = layouts[form.shape].size
    end
    values.literal = #bytes > size and string.unpack("<I" .. #bytes - size, bytes, size + 1) or nil
    return values
  end
  return {
    __metatable = false,
    __index = function(case, key)
      local bytes = rawget(case, "bytes")
      return bytes and lazy[key] and lazy[key](bytes, case.text) or nil
    end,
  }
end

---@param catalog tideasm.gen.Catalog
---@param request tideasm.gen.Request
---@return fun(text: string, form: tideasm.gen.Form, only_if_refused: boolean?): table?
local function judge(catalog, request)
  local unit, kind, form_with_id = catalog.unit, request.kind, catalog.form_with_id
  local is_wanted = {}
  for _, form in ipairs(request.forms) do
    is_wanted[form] = true
  end
  return function(text, form, only_if_refused)
    local bytes, id, y_id = unit:try_line(text)
    if kind == "refusals" and not bytes then
      local reason = catalog:refusal(text)
      return reason and { text = text, mnemonic = form.name, format = form.format, reason = reason }
    elseif kind ~= "refusals" and bytes and not only_if_refused then
      local taken = form_with_id[form.half == "Y" and y_id or id]
      local shown = is_wanted[taken] and (kind ~= "disassembly" and text or unit:decode(bytes))
      return shown and { text = shown, mnemonic = taken.name, format = taken.format, bytes = bytes } or nil
    end
  end
end

---Hands each case to `take`, which may yield or raise to stop.
---@param catalog tideasm.gen.Catalog
---@param request tideasm.gen.Request
---@param take fun(case: tideasm.gen.Case)
local function produce(catalog, request, take)
  local make, metatable = judge(catalog, request), case_metatable(catalog)
  local dispute = disputes.finder(catalog.target, request.kind)
  local seen, seen_for, fruitless = {}, nil, 0
  local function visit(text, form, varied, only_if_refused)
    local case = make(text, form, only_if_refused)
    if case then
      case.varied, case.dispute = varied, dispute(case)
      if form.name ~= seen_for or request.random then
        seen, seen_for = {}, form.name
      end
      if not seen[case.text] and (request.disputed or not case.dispute) then
        seen[case.text], fruitless = true, 0
        return take(setmetatable(case, metatable))
      end
    end
    fruitless = fruitless + 1
    if request.random and fruitless > FRUITLESS_DRAWS then
      coroutine.yield()
    end
  end
  if request.random then
    lines.draw(catalog, request.forms, request.seed or 1, visit)
  else
    lines.sweep(catalog, request.forms, visit)
  end
end

---@param catalog tideasm.gen.Catalog
---@param request tideasm.gen.Request
---@return fun(): tideasm.gen.Case?
function cases.iterate(catalog, request)
  local left = request.random or math.maxinteger
  local resume = coroutine.wrap(function()
    produce(catalog, request, coroutine.yield)
  end)
  return function()
    local case = left > 0 and resume() or nil
    left = case and left - 1 or 0
    return case
  end
end

return cases
