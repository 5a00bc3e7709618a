-- Compares, for `std.compare` and for control flow.

local arithmetic = require "tideasm.std.arithmetic"
local lower = require "tideasm.std.lower"
local machine = require "tideasm.std.machine"
local operation = require "tideasm.std.operation"
local registers = require "tideasm.std.registers"
local fail, file, size = machine.fail, machine.file, machine.size

local compare = {}

local RELATIONS =
  { ["=="] = "eq", ["~="] = "ne", ["!="] = "ne", ["<"] = "lt", ["<="] = "le", [">"] = "gt", [">="] = "ge" }
local MIRRORED = { lt = "gt", le = "ge", gt = "lt", ge = "le" }
local TYPES = { [""] = "u", s = "i", f = "f" }

---@class tideasm.std.Test
---@field x tideasm.std.Source
---@field y tideasm.std.Source
---@field relation string  as a mnemonic has it
---@field type string  likewise: "u32", "f64"
---@field is_uniform boolean

---@param name string
---@param x any
---@param condition any
---@param y any
---@return tideasm.std.Test
function compare.test(name, x, condition, y)
  local symbol, suffix = tostring(condition):match "^([=~!<>]+)(%a?)$"
  local relation, kind = RELATIONS[symbol], TYPES[suffix]
  if not (relation and kind) then
    fail(
      "%s takes a condition of ==, ~=, <, <=, > and >=, with s after it for signed or f for float, not %s",
      name,
      condition
    )
  end
  if type(x) == "number" then
    x, y, relation = y, x, MIRRORED[relation] or relation
  end
  x = type(x) == "number" and fail("%s compares two constants; Lua's own if can do that", name)
    or operation.range(name, x)
  if type(y) ~= "number" then
    y = operation.range(name, y)
  elseif kind == "f" then
    y = y + 0.0
  else
    y = operation.source(name, x, y)
  end
  if kind ~= "u" and size(y) > 0 and size(y) ~= #x then
    fail(
      "%s needs a %s compare's operands to be of one size, not %s and %s",
      name,
      kind == "f" and "float" or "signed",
      x,
      y
    )
  end
  return {
    x = x,
    y = y,
    relation = relation == "ne" and kind == "f" and "neq" or relation,
    type = kind .. 32 * math.max(#x, size(y)),
    is_uniform = file(x) ~= "v" and file(y) ~= "v",
  }
end

---@param test tideasm.std.Test
---@return tideasm.std.Source, tideasm.std.Source
local function operands(test)
  local x, y = test.x, test.y
  if not test.type:find "64" then
    return x, y
  elseif math.type(y) == "float" and not lower.is_inline(y) then
    y = registers.temporary("s", 2)
    arithmetic.mov(y, (("<i8"):unpack(("<d"):pack(test.y))))
  end
  return arithmetic.as_pair(x), arithmetic.as_pair(y)
end

---Gives each active lane its bit of a mask, and the others 0.
---@param mask tideasm.Range
---@param test tideasm.std.Test
function compare.to_mask(mask, test)
  local sources, relation = { operands(test) }, test.relation
  if file(sources[1]) == "v" and file(sources[2]) ~= "v" then
    sources, relation = { sources[2], sources[1] }, MIRRORED[relation] or relation
  end
  lower.fit({ long = mask ~= machine.vcc }, sources)
  _ENV[("v_cmp_%s_%s"):format(relation, test.type)](mask, sources[1], sources[2])
end

---Works out a uniform test.
---@param test tideasm.std.Test
---@return "scc"|"vcc"  which of the two is not zero if it holds
function compare.to_flag(test)
  local is_equality = test.relation == "eq" or test.relation == "ne"
  local name = ("s_cmp_%s_%s"):format(test.relation == "ne" and "lg" or test.relation, test.type)
  name = is_equality and name:gsub("i64", "u64") or name
  if not target.has(name) then
    compare.to_mask(machine.vcc, test)
    return "vcc"
  end
  _ENV[name](operands(test))
  return "scc"
end

---@param d tideasm.Range  a lane mask, or SCC
---@param x tideasm.std.Source
---@param condition string
---@param y tideasm.std.Source
function compare.into(d, x, condition, y)
  local test = compare.test("compare", x, condition, y)
  if d ~= scc then
    d = operation.range("compare", d)
    if file(d) ~= "s" or #d ~= machine.mask_size then
      fail("compare writes scc, or a lane mask of %d SGPRs in wave%d, not %s", machine.mask_size, machine.wave_size, d)
    end
    compare.to_mask(d, test)
  elseif not test.is_uniform then
    fail "compare cannot put into scc what differs from lane to lane; give it a lane mask"
  elseif compare.to_flag(test) == "vcc" then
    machine.on_masks("and", machine.vcc, machine.vcc, machine.exec)
  end
end

return compare
