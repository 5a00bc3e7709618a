-- VOPC: compares, which give a bit for each lane. A v_cmpx writes those to EXEC, and before gfx10 to its mask too.
local dsl = require "isa.tools.dsl"
local operands = require "isa.operands"
local valu = require "isa.formats.valu"
local bits, by, renamed, src, with, writes = dsl.bits, dsl.by, dsl.renamed, dsl.src, dsl.with, dsl.writes

local vopc = require "isa.formats.short"("VOPC", {
  src0 = bits(0, 8),
  vsrc1 = bits(9, 16),
  op = bits(17, 24),
  encoding = bits(25, 31):is(0x3e),
}, 0)

local EXEC_LO = 126

---The shapes of a compare and of its v_cmpx.
---@param first isa.Operand
---@param second isa.Operand
---@param details table
---@return table[]
local function shapes(first, second, details)
  details = with(details, { dpp = operands.count(first) == 1 })
  local to_mask = with({ valu.mask_out, first, second }, details)
  local to_exec = with({ first, second, writes "exec", fixed = { vdst = EXEC_LO }, unused = "vdst" }, details)
  return { to_mask, by { gfx6 = with(to_mask, { writes "exec" }), gfx10 = to_exec } }
end

---Adds a compare and its v_cmpx, which lies 0x10 further, and from gfx11 on 0x80.
---@param name string with % for the x
---@param pair table[]
---@param opcodes table
---@param details { gfx8_step: integer?, renamed: string?, alias: string? }
local function compare(name, pair, opcodes, details)
  for x, letter in pairs { [0] = "", "x" } do
    local row = { alias = details.alias and by { gfx11 = details.alias:gsub("%%", letter) .. "" } }
    for set, opcode in pairs(opcodes) do
      local step = set == "gfx11" and 0x80 or set == "gfx8" and details.gfx8_step or 0x10
      row[set] = opcode and opcode + x * step
    end
    if details.renamed then
      row.gfx11 = renamed(details.renamed:gsub("%%", letter) .. "", opcodes.gfx11 + x * 0x80)
    end
    vopc(name:gsub("%%", letter) .. "", pair[x + 1], row)
  end
end

---A compare for each condition, at consecutive opcodes. The first and the last, never and always, end at `constant_to`.
---@param prefix string
---@param type string
---@param conditions string[]
---@param firsts table<string, integer|false>
---@param constant_to string
local function family(prefix, type, conditions, firsts, constant_to)
  local pair = shapes(src(type), src(type), {})
  for i, condition in ipairs(conditions) do
    local opcodes, details = {}, {}
    for set, first in pairs(firsts) do
      -- On gfx10 the second eight of the f16 compares lie apart from the first.
      opcodes[set] = first and first + i - 1 + (set == "gfx10" and type == "f16" and i > 8 and 0x18 or 0)
    end
    if i == 1 or i == #conditions then
      opcodes[constant_to] = false
      opcodes.gfx11 = constant_to == "gfx12" and opcodes.gfx11
      details.renamed = condition == "tru" and opcodes.gfx11 and prefix .. "t_" .. type or nil
      details.alias = condition == "t" and prefix .. "tru_" .. type or nil
    end
    compare(prefix .. condition .. "_" .. type, pair, opcodes, details)
  end
end

-- stylua: ignore start
local floats = { "f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru" }
family("v_cmp%_",  "f16", floats, {              gfx8 = 0x20, gfx10 = 0xc8, gfx11 = 0x00 }, "gfx12")
family("v_cmp%_",  "f32", floats, { gfx6 = 0x00, gfx8 = 0x40, gfx10 = 0x00, gfx11 = 0x10 }, "gfx12")
family("v_cmp%_",  "f64", floats, { gfx6 = 0x20, gfx8 = 0x60, gfx10 = 0x20, gfx11 = 0x20 }, "gfx12")
family("v_cmps%_", "f32", floats, { gfx6 = 0x40, gfx8 = false }, "gfx8")
family("v_cmps%_", "f64", floats, { gfx6 = 0x60, gfx8 = false }, "gfx8")

local integers = { "f", "lt", "eq", "le", "gt", "ne", "ge", "t" }
family("v_cmp%_", "i16", integers, {              gfx8 = 0xa0, gfx10 = 0x88, gfx11 = 0x30 }, "gfx10")
family("v_cmp%_", "u16", integers, {              gfx8 = 0xa8, gfx10 = 0xa8, gfx11 = 0x38 }, "gfx10")
family("v_cmp%_", "i32", integers, { gfx6 = 0x80, gfx8 = 0xc0, gfx10 = 0x80, gfx11 = 0x40 }, "gfx12")
family("v_cmp%_", "u32", integers, { gfx6 = 0xc0, gfx8 = 0xc8, gfx10 = 0xc0, gfx11 = 0x48 }, "gfx12")
family("v_cmp%_", "i64", integers, { gfx6 = 0xa0, gfx8 = 0xe0, gfx10 = 0xa0, gfx11 = 0x50 }, "gfx12")
family("v_cmp%_", "u64", integers, { gfx6 = 0xe0, gfx8 = 0xe8, gfx10 = 0xe0, gfx11 = 0x58 }, "gfx12")

-- The second source has a bit for each class of float.
local function class(type, mask, opcodes)
  compare("v_cmp%_class_" .. type, shapes(src(type), mask, { clamp = false }), opcodes, { gfx8_step = 1 })
end
local half_mask = by { gfx8 = src "b32", gfx11 = src("raw16", { modifiers = true }) }
class("f16", half_mask, {              gfx8 = 0x14, gfx10 = 0x8f, gfx11 = 0x7d })
class("f32", src "b32", { gfx6 = 0x88, gfx8 = 0x10, gfx10 = 0x88, gfx11 = 0x7e })
class("f64", src "b32", { gfx6 = 0xa8, gfx8 = 0x12, gfx10 = 0xa8, gfx11 = 0x7f })
-- stylua: ignore end
