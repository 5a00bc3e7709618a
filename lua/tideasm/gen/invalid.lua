-- Bytes that are no instruction: one of each format, with each opcode that the target does not assign.

local binary = require "tideasm.binary"
local cases = require "tideasm.gen.cases"
local description = require "tideasm.description"
local disputes = require "tideasm.gen.disputes"

---How the words of a format are told from others.
---@class tideasm.gen.Space
---@field format string
---@field sample string  an instruction's bytes
---@field form tideasm.gen.Form  of that
---@field encoding tideasm.Field
---@field op tideasm.Field
---@field assigned table<integer, true>

---@param field tideasm.Field
---@param bytes string
---@param value integer
---@return string
local function with_field(field, bytes, value)
  local values = { bytes:byte(1, -1) }
  for i, bit in ipairs(field) do
    values[bit // 8 + 1] = values[bit // 8 + 1] & ~(1 << bit % 8) | (value >> i - 1 & 1) << bit % 8
  end
  return string.char(table.unpack(values))
end

---@param catalog tideasm.gen.Catalog
---@return tideasm.gen.Space[]
local function spaces_of(catalog)
  local spaces, by_format = {}, {}
  for _, form in ipairs(catalog.forms) do
    local shape, space = catalog:shape(form), by_format[form.format] or { format = form.format, assigned = {} }
    by_format[form.format], space.assigned[form.opcode] = space, true
    local case = not (space.sample or form.half)
      and shape.op
      and cases.iterate(catalog, { kind = "encodings", forms = { form } })()
    for _, field in ipairs(case and description.fields(shape.format, catalog.target.name) or {}) do
      if field.name == "encoding" then
        space.sample, space.form, space.encoding, space.op = case.bytes, form, field, shape.op
        spaces[#spaces + 1] = space
      end
    end
  end
  return spaces
end

---False too if the opcode makes the bytes those of another format.
---@param spaces tideasm.gen.Space[]
---@param own tideasm.gen.Space
---@param bytes string
---@return boolean
local function is_unassigned(spaces, own, bytes)
  bytes = bytes .. ("\0"):rep(16)
  for _, space in ipairs(spaces) do
    local is_of_it = cases.read_field(space.encoding, bytes) == cases.read_field(space.encoding, space.sample)
    if is_of_it and (#space.encoding > #own.encoding or space.assigned[cases.read_field(space.op, bytes)]) then
      return false
    end
  end
  return true
end

---@param catalog tideasm.gen.Catalog
---@param request tideasm.gen.Request
---@return fun(): tideasm.gen.Case?
return function(catalog, request)
  local spaces, is_wanted, found = spaces_of(catalog), {}, {}
  local find_dispute = disputes.finder(catalog.target, "invalid")
  for _, form in ipairs(request.forms) do
    is_wanted[form.format] = true
  end
  for _, space in ipairs(spaces) do
    for opcode = 0, is_wanted[space.format] and (1 << #space.op) - 1 or -1 do
      local bytes = with_field(space.op, space.sample, opcode)
      if is_unassigned(spaces, space, bytes) and not binary.decode(catalog.unit, bytes, 0, #bytes) then
        local reason = ("%s has no opcode %d"):format(space.format, opcode)
        local case = { format = space.format, bytes = bytes, encoding = cases.listed(bytes), reason = reason }
        case.dispute = find_dispute(case, space.form)
        found[#found + 1] = (request.disputed or not case.dispute) and case or nil
      end
    end
  end
  local random, index = request.random and require "tideasm.gen.random"(request.seed or 1), 0
  return function()
    index = index + 1
    return not random and found[index] or random and found[1] and index <= request.random and random:pick(found) or nil
  end
end
