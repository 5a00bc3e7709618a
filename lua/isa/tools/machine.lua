-- Turns the targets, their registers and their constants into C tables.
local c = require "isa.tools.ctables"
local dsl = require "isa.tools.dsl"
local operands = require "isa.operands"
local registers = require "isa.registers"
local sorted_keys = require "tideasm.sorted_keys"
local targets = require "isa.targets"

local features, feature_numbers = {}, {}

---A set of features as a C initialiser.
---@param words string
---@return string
local function feature_set(words)
  local bits = { 0, 0, 0 }
  for name in words:gmatch "%S+" do
    if not feature_numbers[name] then
      table.insert(features, name)
      feature_numbers[name] = #features - 1
    end
    local number = feature_numbers[name]
    bits[number // 64 + 1] = bits[number // 64 + 1] | 1 << number % 64
  end
  return ("{%#x, %#x, %#x}"):format(table.unpack(bits))
end

local sets = c.array("Isa", "sets")
for _, set in ipairs(targets.sets) do
  local codes = {}
  for i, special in ipairs(registers.specials) do
    codes[i] = dsl.choose(special.codes, set) or 0
  end
  -- stylua: ignore
  sets:add(c.struct(
    "name",          c.string(set.name),
    "sgprs",         dsl.resolve(registers.files.sgprs, set),
    "ttmps",         dsl.resolve(registers.files.ttmps, set),
    "first_ttmp",    dsl.resolve(registers.files.first_ttmp, set),
    "nop_states",    dsl.resolve(require("isa.counters").nop_states, set),
    "special_codes", c.list(codes)))
end

local processors = c.array("Processor", "processors")
for _, processor in ipairs(targets.processors) do
  local set = targets.set_named[processor.set]
  local inherited = table.concat(sorted_keys(set.features), " ")
  local major, minor, stepping = processor.version:match "(%d+)%.(%d+)%.(%d+)"
  for name in (processor.name .. " " .. processor.old_names):gmatch "%S+" do
    -- stylua: ignore
    processors:add(c.struct(
      "name", ("%q"):format(name), "canonical", ("%q"):format(processor.name),
      "major", major, "minor", minor, "stepping", stepping, "elf_machine", processor.machine,
      "generic_version", processor.features:find "generic" and 1, "isa", set.index,
      "features", feature_set(inherited .. " " .. processor.features)))
  end
end
c.enum("Feature", "FEATURE", features)
c.names("feature", features)

local classes = dsl.words(operands.classes)
c.enum("Class", "CLASS", classes, true)
c.names("class", classes)

local specials, special_names = c.array("Special", "specials"), {}
for i, special in ipairs(registers.specials) do
  local widths = special.widths
  special_names[i] = special.name
  -- stylua: ignore
  specials:add(c.struct(
    "name", c.string(special.name), "class", c.flags("CLASS", special.class),
    "least", widths[1] or 1, "most", widths[#widths] or 255))
end
c.enum("SpecialId", "SPECIAL", special_names)

local types, type_names = c.array("Type", "types"), {}
for i, type in ipairs(operands.types) do
  type_names[i] = type.name
  -- stylua: ignore
  types:add(c.struct(
    "name", c.string(type.name), "bits", type.bits,
    "kind", c.constant("KIND", type.kind), "floats", c.constant("FLOATS", type.floats)))
end
c.enum("TypeId", "TYPE", type_names)

local floats = c.array("InlineFloat", "floats")
for _, float in ipairs(registers.floats) do
  local bits = ("{0, %#x, %#x, %#x, %#x}"):format(float.f16, float.bf16, float.f32, float.f64)
  local text, wide_text = c.string(float.text), c.string(float.wide_text or float.text)
  floats:add(c.struct("text", text, "wide_text", wide_text, "real", float.text, "bits", bits))
end

local formats = {}
for i, format in ipairs(require("isa").formats) do
  formats[i] = format.name
end
c.enum("FormatId", "FORMAT", formats)
c.names("format", formats)
