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

---Adds a compare and its v_cmpx.
---@param names string
---@param pair table[]
---@param opcodes table
---@param distance any of the v_cmpx
local function compare(names, pair, opcodes, distance)
  for i, name in ipairs(dsl.words(names)) do
    vopc(name, pair[i], dsl.sibling(opcodes, i, i == 2 and distance or 0))
  end
end

---The compares PREFIX_CONDITION_TYPE and PREFIXx_CONDITION_TYPE, such as v_cmp_lt_f32 and v_cmpx_lt_f32. The conditions
---have consecutive opcodes. The first and the last, never and always, end at `constant_to`.
---@param prefix string
---@param type string
---@param conditions string[]
---@param firsts table<string, integer|false>
---@param constant_to string
local function family(prefix, type, conditions, firsts, constant_to)
  local pair = shapes(src(type), src(type), {})
  local function names(condition)
    return ("%s_%s_%s %sx_%s_%s"):format(prefix, condition, type, prefix, condition, type)
  end
  for i, condition in ipairs(conditions) do
    -- On gfx10 the second eight of the f16 compares lie apart from the first.
    local apart = type == "f16" and i > 8 and 0x18 or 0
    local opcodes = dsl.sibling(firsts, 1, by { gfx6 = i - 1, gfx10 = i - 1 + apart, gfx11 = i - 1 })
    if i == 1 or i == #conditions then
      local gfx11 = constant_to == "gfx12" and opcodes.gfx11
      opcodes[constant_to], opcodes.gfx11 = false, gfx11 and condition == "tru" and renamed(names "t", gfx11) or gfx11
      opcodes.alias = condition == "t" and by { gfx11 = names "tru" } or nil
    end
    compare(names(condition), pair, opcodes, by { gfx6 = 0x10, gfx11 = 0x80 })
  end
end

-- stylua: ignore start
local floats = { "f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru" }
family("v_cmp",  "f16", floats, {              gfx8 = 0x20, gfx10 = 0xc8, gfx11 = 0x00 }, "gfx12")
family("v_cmp",  "f32", floats, { gfx6 = 0x00, gfx8 = 0x40, gfx10 = 0x00, gfx11 = 0x10 }, "gfx12")
family("v_cmp",  "f64", floats, { gfx6 = 0x20, gfx8 = 0x60, gfx10 = 0x20, gfx11 = 0x20 }, "gfx12")
family("v_cmps", "f32", floats, { gfx6 = 0x40, gfx8 = false }, "gfx8")
family("v_cmps", "f64", floats, { gfx6 = 0x60, gfx8 = false }, "gfx8")

local integers = { "f", "lt", "eq", "le", "gt", "ne", "ge", "t" }
family("v_cmp", "i16", integers, {              gfx8 = 0xa0, gfx10 = 0x88, gfx11 = 0x30 }, "gfx10")
family("v_cmp", "u16", integers, {              gfx8 = 0xa8, gfx10 = 0xa8, gfx11 = 0x38 }, "gfx10")
family("v_cmp", "i32", integers, { gfx6 = 0x80, gfx8 = 0xc0, gfx10 = 0x80, gfx11 = 0x40 }, "gfx12")
family("v_cmp", "u32", integers, { gfx6 = 0xc0, gfx8 = 0xc8, gfx10 = 0xc0, gfx11 = 0x48 }, "gfx12")
family("v_cmp", "i64", integers, { gfx6 = 0xa0, gfx8 = 0xe0, gfx10 = 0xa0, gfx11 = 0x50 }, "gfx12")
family("v_cmp", "u64", integers, { gfx6 = 0xe0, gfx8 = 0xe8, gfx10 = 0xe0, gfx11 = 0x58 }, "gfx12")

-- The second source has a bit for each class of float.
local function class(type, mask) return shapes(src(type), mask, { clamp = false }) end
local half_mask = by { gfx8 = src "b32", gfx11 = src("raw16", { modifiers = true }) }
local f16, f32, f64 = class("f16", half_mask), class("f32", src "b32"), class("f64", src "b32")
local to_x = by { gfx6 = 0x10, gfx8 = 1, gfx10 = 0x10, gfx11 = 0x80 }
compare("v_cmp_class_f16 v_cmpx_class_f16", f16, {              gfx8 = 0x14, gfx10 = 0x8f, gfx11 = 0x7d }, to_x)
compare("v_cmp_class_f32 v_cmpx_class_f32", f32, { gfx6 = 0x88, gfx8 = 0x10, gfx10 = 0x88, gfx11 = 0x7e }, to_x)
compare("v_cmp_class_f64 v_cmpx_class_f64", f64, { gfx6 = 0xa8, gfx8 = 0x12, gfx10 = 0xa8, gfx11 = 0x7f }, to_x)
-- stylua: ignore end
