-- std.mma: the target's matrix instruction for a shape and a type, and where its fragments lie.

local layout = require "tideasm.std.tiles.layout"
local machine = require "tideasm.std.machine"
local fail = machine.fail

---Where one matrix of an instruction lies: its layout, and its `registers` in each lane.
---@class tideasm.std.MmaOperand: tideasm.MatrixLayout
---@field registers integer
---@field columns integer
local Operand = {}
Operand.__index = Operand

---@param lane integer
---@param item integer
---@return integer row
---@return integer column
function Operand:element(lane, item)
  if getmetatable(self) ~= Operand then
    fail "element is a method, so call it with a colon, as in x:element(...)"
  end
  lane, item =
    machine.whole("a lane", lane, 0, machine.wave_size - 1), machine.whole("an item", item, 0, self.items - 1)
  local number = layout.at(self.lane_steps, lane) + layout.at(self.item_steps, item)
  return number // self.columns, number % self.columns
end

---@class tideasm.std.Mma
---@field mnemonic string
---@field m integer
---@field n integer
---@field k integer
---@field type string  of A and B
---@field bits integer  of an element of those
---@field result string  the type of C and D
---@field a tideasm.std.MmaOperand
---@field b tideasm.std.MmaOperand
---@field c tideasm.std.MmaOperand
---@field a_scale tideasm.std.MmaOperand?
---@field b_scale tideasm.std.MmaOperand?
---@field modifiers table<string, any>  that make the instruction take the type
local Mma = {}

function Mma:__call(d, a, b, c, a_scale, b_scale)
  if not self.a_scale then
    return _ENV[self.mnemonic](d, a, b, c or d, self.modifiers)
  elseif not (a_scale and b_scale) then
    fail("a product of %s takes the scales of A and of B after C", self.type)
  end
  return _ENV[self.mnemonic](d, a, b, c or d, a_scale, b_scale, self.modifiers)
end

-- For each type, those of the ISA description that can be it, and the modifiers that say so.
-- stylua: ignore
local TYPES = {
  f32 = { f32 = {} },
  f16 = { f16 = {} },
  bf16 = { bf16 = {} },
  fp8 = { fp8 = {}, f8f6f4 = {} },
  bf8 = { bf8 = {}, f8f6f4 = { cbsz = 1, blgp = 1 } },
  i8 = { i8 = {}, iu8 = { neg_lo = { 1, 1, 0 } } },
  mxfp4 = { f8f6f4 = { cbsz = 4, blgp = 4 } },
}

---The dense and square products of a type with sums of 32 bits, the greatest first.
---@param name string
---@return tideasm.Matrix[]
local function choices_for(name)
  local list = {}
  for kind in pairs(TYPES[name] or {}) do
    -- Only MFMA picks a format by cbsz and blgp.
    for _, product in ipairs((kind ~= "f8f6f4" or target.features.agprs) and target.products(kind) or {}) do
      local is_plain = product.b == kind and product.m == product.n and product.blocks == 1 and not product.sparse
      local is_scaled = product.layouts.a_scale ~= nil
      if is_plain and layout.BITS[product.c] == 32 and product.d == product.c and is_scaled == (name == "mxfp4") then
        list[#list + 1] = product
      end
    end
  end
  table.sort(list, function(x, y)
    return x.m > y.m or x.m == y.m and (x.k > y.k or x.k == y.k and x.mnemonic < y.mnemonic)
  end)
  return list
end

---@param name any
local function refuse_type(name)
  local names = {}
  for other in pairs(TYPES) do
    names[#names + 1] = choices_for(other)[1] and other or nil
  end
  if not names[1] then
    fail("%s has no matrix instructions; gfx908 and gfx1100 are the first with them", target.name)
  end
  fail("%s has no matrix instruction for %s; it has them for %s", target.name, name, table.concat(names, ", "))
end

---@param product tideasm.Matrix
---@param wanted table<string, integer>
---@return number
local function distance(product, wanted)
  local sum = 0
  for _, key in ipairs { "m", "n", "k" } do
    sum = sum + (wanted[key] and math.abs(math.log(product[key] / wanted[key])) or 0)
  end
  return sum
end

---@param options any
---@return tideasm.std.Mma
return function(options)
  machine.options("mma", options, "m n k type")
  local name = options.type == "int8" and "i8" or options.type or fail "mma needs a type, such as f16"
  local wanted = {}
  for _, key in ipairs { "m", "n", "k" } do
    wanted[key] = options[key] and machine.whole("an mma's " .. key, options[key], 1, math.maxinteger)
  end
  local choices = choices_for(name)
  local best = choices[1] or refuse_type(name)
  for _, product in ipairs(choices) do
    best = distance(product, wanted) < distance(best, wanted) and product or best
  end
  local m, n, k = best.m, best.n, best.k
  if distance(best, wanted) > 0 then
    local shape = ("%sx%sx%s"):format(wanted.m or "M", wanted.n or "N", wanted.k or "K")
    fail("%s has no %s product of %s; the nearest is m = %d, n = %d, k = %d", target.name, shape, name, m, n, k)
  end

  local function operand(side, columns)
    local found = name == "mxfp4" and best.layouts[side .. "_narrow"] or best.layouts[side]
    if found then
      found.registers, found.columns = (found.items * found.stride + 31) // 32, columns
      return setmetatable(found, Operand)
    end
  end
  return setmetatable({
    mnemonic = best.mnemonic,
    modifiers = TYPES[name][best.a],
    m = m,
    n = n,
    k = k,
    type = name,
    bits = layout.BITS[name],
    result = best.d,
    a = operand("a", k),
    b = operand("b", n),
    c = operand("d", n),
    a_scale = operand("a_scale", k // layout.SCALED),
    b_scale = operand("b_scale", n),
  }, Mma)
end
