-- Turns what instructions do into C tables: Row and Matrix of src/isa/tables.h, and the tables of src/isa/semantics.h.
local c = require "isa.tools.ctables"
local conversions = require "isa.conversions"
local counters = require "isa.counters"
local dsl = require "isa.tools.dsl"
local layout = require "isa.tools.layout"
local matrix = require "isa.matrix"
local operations = require "isa.operations"
local semantics = require "isa.semantics"
local targets = require "isa.targets"

local meanings = {}

---@param list [string][]
---@return string[]
local function names_of(list)
  local names = { "none" }
  for i, entry in ipairs(list) do
    names[i + 1] = entry[1]
  end
  return names
end

local class = c.named_enum("InstClass", "INST", "inst_class", semantics.classes)
local flow = c.named_enum("Flow", "FLOW", "flow", semantics.flows)
local _, traits = c.named_enum("Trait", "TRAIT", "trait", semantics.traits)
local float_type = c.named_enum("FloatType", "FLOAT", "float_type", conversions.types)
local scale = c.named_enum("Scale", "SCALE", "scale", conversions.scales)
local space = c.named_enum("AddressSpace", "MEMORY", "space", semantics.spaces)
local direction = c.named_enum("Direction", "DIRECTION", "direction", semantics.directions)
local element = c.named_enum("AccessElement", "ELEMENT", "element", semantics.elements)
local atomic = c.named_enum("Atomic", "ATOMIC", "atomic", semantics.atomics)
local _, access_flags = c.named_enum("AccessFlag", "ACCESS", "access_flag", semantics.access_flags, true)
local counter = c.named_enum("Counter", "COUNTER", "counter", names_of(counters.counters))
local event, events = c.named_enum("Event", "EVENT", "event", names_of(counters.events))
local pipe = c.named_enum("MatrixPipe", "PIPE", "pipe", matrix.pipes)
local sum = c.named_enum("MatrixSum", "SUM", "sum", matrix.sums)
c.enum("Variation", "VARIATION", operations.variations, true)

---@param format isa.Format
local function shared_by(format)
  for length = #format.name, 1, -1 do
    local entry = semantics.formats[format.name:sub(1, length)]
    if entry then
      return entry
    end
  end
  error(format.name .. " has no class in semantics.lua")
end

local formats = c.array("FormatClass", "format_classes", true)
for _, format in ipairs(dsl.formats) do
  local shared = shared_by(format)
  formats:add(c.struct("class", class(shared.class), "traits", traits(format.name:find "_DPP" and "dpp" or shared.is)))
end

local counting = c.array("Counting", "countings", true)
for _, set in ipairs(targets.sets) do
  local limits, rules, has = { "0" }, { "{0}" }, {}
  for i, entry in ipairs(counters.counters) do
    local width = dsl.resolve(entry[2], set) or 0
    width = math.type(width) and width or #layout.positions(width)
    limits[i + 1], has[entry[1]] = tostring((1 << width) - 1), width > 0
  end
  for i, entry in ipairs(counters.events) do
    local name, queue = dsl.resolve(entry[2], set), dsl.resolve(entry.queue, set)
    -- stylua: ignore
    rules[i + 1] = not has[name] and "{0}" or c.struct(
      "counter", counter(name), "queue", queue ~= false and event(queue or entry[1]),
      "path", event(dsl.resolve(entry.path, set)), "is_ordered", not dsl.resolve(entry.unordered, set),
      "locks", entry.locks)
  end
  counting:add(c.struct("limits", c.list(limits), "events", c.list(rules)))
end

---The events of a vector memory access. One of an atomic that returns is a load, which src/isa/semantics.c sees to.
---@param access isa.MemoryAccess
---@param where string
---@return string
local function vector_events(access, where)
  local is_load = access.direction == "load"
  if access.flags:find "async" then
    return is_load and "async" or "async_store"
  end
  return (is_load and "load" or "store store_data") .. (where == "flat" and " flat_lds" or "") .. " translation"
end

---@param shape table
---@return boolean
local function takes_label(shape)
  for _, operand in ipairs(shape) do
    if type(operand.accepts) == "string" and operand.accepts:find "branch" then
      return true
    end
  end
  return false
end

---@param row isa.Row
---@return string?
local function traits_of(row)
  local words = row.opcodes.is or row.shape.is
  for _, operand in ipairs(shared_by(row.format).class == "valu" and row.shape or {}) do
    if operand.type == "f64" then
      return (words or "") .. " double"
    end
  end
  return words
end

---@param row isa.Row
---@return string class
---@return table<string, true> traits
function meanings.nature(row)
  local is = {}
  for word in (traits_of(row) or ""):gmatch "%S+" do
    is[word] = true
  end
  return shared_by(row.format).class, is
end

local rows = c.array("Row", "rows")

---@param row isa.Row
---@return integer index
function meanings.row(row)
  local shared, said, access = shared_by(row.format), row.opcodes, row.opcodes.memory or row.shape.memory
  local where, counted, waits = access and (access.space or shared.space), 0, {}
  for _, operand in ipairs(said.counts or {}) do
    counted = counted | 1 << operand
  end
  for name in (said.waits or ""):gmatch "%S+" do
    table.insert(waits, counter(name))
  end
  local raised = said.events or row.shape.events or shared.events or access and vector_events(access, assert(where))
  local operation, variations, condition = operations.of(row)
  local conversion = conversions.of(row)
  -- stylua: ignore
  return rows:add(c.struct(
    "name",       c.string(row.name),
    "traits",     traits(traits_of(row)),
    "operation",  c.hook("Operation", operation),
    "variations", c.flags("VARIATION", variations),
    "condition",  condition,
    "flow",       flow(said.flow or takes_label(row.shape) and "branch"),
    "events",     events(raised),
    "waits",      waits[1] and c.list(waits),
    "count_mask", said.counts and said.counts.mask,
    "counts",     counted,
    "conversion", conversion and c.struct(
      "to", float_type(conversion.to), "from", float_type(conversion.from), "count", conversion.count,
      "scale", scale(conversion.scale), "is_stochastic", conversion.is_stochastic),
    "access",     access and c.struct(
      "space", space(where), "direction", direction(access.direction), "atomic", atomic(access.atomic),
      "element", element(access.element), "size", access.size, "transposed", access.transposed,
      "gathers", access.gathers, "flags", access_flags(access.flags))))
end

---Whether src/isa/suspect.c has a rule for the row.
---@param row isa.Row
---@return boolean
function meanings.has_pitfall(row)
  local _, is = meanings.nature(row)
  return row.opcodes.counts ~= nil or is.packed_f32 or is.signed_by_neg or false
end

local matrices = c.array("Matrix", "matrices")
matrices:add "{0}"

---@param product isa.Matrix
---@param set isa.Set
---@param form isa.Form
---@return integer index
function meanings.matrix(product, set, form)
  local layouts, by_side = {}, matrix.layouts(product, set, (form.modes or ""):find "wave32" and 32 or 64)
  for i, side in ipairs(matrix.sides) do
    local each = by_side[side]
    -- stylua: ignore
    layouts[i] = each and c.struct("lanes", 1 << #each.lane_steps, "items", 1 << #each.item_steps,
      "stride", each.stride, "lane_steps", c.list(each.lane_steps), "item_steps", c.list(each.item_steps)) or "{0}"
  end
  local kind, step = matrix.sum(product, set)
  local unit, passes = matrix.timing(product, set)
  -- stylua: ignore
  return matrices:share { c.struct(
    "a", c.string(product.a), "b", c.string(product.b), "c", c.string(product.c), "d", c.string(product.d),
    "m", product.m, "n", product.n, "k", product.k, "blocks", product.blocks, "is_sparse", product.sparse,
    "pipe", pipe(unit), "passes", passes, "sum", sum(kind), "step", step, "layouts", c.list(layouts)) }
end

return meanings
