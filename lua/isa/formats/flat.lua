-- FLAT, GLOBAL and SCRATCH: access by address. They are one encoding with three segments. The rows are in memory.lua.
local cache = require "isa.cache"
local dsl = require "isa.tools.dsl"
local operands = require "isa.operands"
local vocabulary = require "isa.tools.vocabulary"
local bits, by, with, src, reads = dsl.bits, dsl.by, dsl.with, dsl.src, dsl.reads

dsl.feature("flat", { gfx7 = true })
dsl.feature("flat_segments", { gfx9 = true }) -- and offsets
dsl.feature("flat_offset_bug", { gfx10 = true, gfx103 = false }) -- a flat access to global memory ignores its offset

vocabulary.keyword("inst_offset", { option = "offset", syntax = "flat_offset" })

local FLAT, SCRATCH, GLOBAL = 0, 1, 2

---@param segment integer
---@return table
local function fields_of(segment)
  -- A flat offset has no sign until gfx12, and lacks that bit.
  local sign = segment == FLAT and 0 or 1
  return by {
    gfx7 = {
      offset = by { gfx7 = bits(0, 11 + sign), gfx10 = bits(0, 10 + sign), gfx11 = bits(0, 11 + sign) },
      sign = segment == FLAT and by { gfx9 = bits(12), gfx10 = bits(11), gfx11 = bits(12) },
      dlc = by { gfx10 = bits(12), gfx11 = bits(13) },
      lds = by { gfx9 = bits(13), gfx94 = false, gfx11 = false },
      sve = by { gfx94 = bits(13), gfx11 = bits(55) },
      seg = by { gfx9 = bits(14, 15):is(segment), gfx11 = bits(16, 17):is(segment) },
      glc = by { gfx7 = bits(16), gfx11 = bits(14) },
      slc = by { gfx7 = bits(17), gfx11 = bits(15) },
      op = bits(18, 24),
      scc = by { gfx90a = bits(25) },
      encoding = bits(26, 31):is(0x37),
      vaddr = bits(32, 39),
      vdata = bits(40, 47),
      saddr = by { gfx9 = bits(48, 54) },
      tfe = by { gfx7 = bits(55), gfx9 = false },
      nv = by { gfx9 = bits(55), gfx90a = false, gfx10 = false },
      acc = by { gfx90a = bits(55) },
      vdst = bits(56, 63),
    },
    gfx12 = {
      saddr = bits(0, 6),
      nv = by { gfx125 = bits(7) },
      op = bits(14, 21),
      seg = bits(24, 25):is(segment),
      encoding = bits(26, 31):is(0x3b),
      vdst = bits(32, 39),
      scale_offset = by { gfx125 = bits(48) },
      sve = bits(49),
      scope = bits(50, 51),
      th = bits(52, 54),
      vdata = bits(55, 62),
      vaddr = bits(64, 71),
      offset = bits(72, 95),
    },
  }
end

local pointer = src("u64", { field = "vaddr", accepts = "vgpr" })
local index = src("u32", { field = "vaddr", accepts = "vgpr" })
local base = src("u64", { field = "saddr", accepts = "sgpr vcc special" })
local any_base = with(base, { accepts = operands.accepts.sdst })
local stack = src("u32", { field = "saddr", accepts = (operands.accepts.sdst:gsub("exec_hi", "")) })
local no_vaddr, no_saddr = with(index, { accepts = "off" }), with(stack, { accepts = "off" })

-- What saddr holds where there is none.
local NO_SADDR = by { gfx9 = 0x7f, gfx10 = 0x7d, gfx11 = 0x7c }

---@class isa.Addressing one way to give the address
---@field vaddr isa.Operand?
---@field saddr isa.Operand?
---@field fixed table<string, integer|any>?
---@field scales boolean? whether vaddr is an offset, which scale_offset multiplies by the size of the data
---@field where table<string, boolean>? the sets that have it, if not all
---@field lds_where table<string, boolean>? those that have it with the modifier `lds`, if others

local SVE = by { gfx94 = 1, gfx11 = 1 }

---@type table<string, isa.Addressing[]>
-- stylua: ignore
local MODES = {
  flat = {
    { vaddr = pointer, fixed = { saddr = by { gfx10 = NO_SADDR } } },
    { vaddr = index, saddr = base, scales = true, where = { gfx125 = true } },
  },
  global = {
    { vaddr = pointer, saddr = no_saddr, fixed = { saddr = NO_SADDR } },
    { vaddr = index,   saddr = base,     scales = true },
  },
  scratch = {
    { vaddr = index,    saddr = no_saddr, fixed = { saddr = NO_SADDR, sve = SVE }, scales = true },
    { vaddr = no_vaddr, saddr = no_saddr, fixed = { saddr = by { gfx9 = 0x7f, gfx11 = NO_SADDR } },
      where = { gfx94 = true, gfx103 = true }, lds_where = { gfx10 = true } },
    { vaddr = no_vaddr, saddr = stack },
    { vaddr = index,    saddr = stack,    fixed = { sve = SVE }, scales = true,
      where = { gfx94 = true, gfx11 = true } },
  },
  -- The lane's number takes the place of vaddr.
  by_lane = { { saddr = no_saddr, fixed = { saddr = NO_SADDR } }, { saddr = base } },
}

---@alias isa.Transfer { vdst: isa.Operand?, vdata: isa.Operand?, returns: boolean?, lds: boolean?, modes: string? }

---Whether the base may be exec or null. llvm-mc refuses those in ordinary loads and stores and in global atomics.
---@param shape isa.MemoryShape
---@param segment integer
---@param variant isa.Transfer
---@return boolean
local function takes_any_base(shape, segment, variant)
  if shape.kind == "atomic" then
    return segment == FLAT
  end
  return shape.async or shape.vaddr == false or not (variant.vdst or variant.vdata)
end

---@param shape isa.MemoryShape
---@param set isa.Set
---@param segment integer
---@param mode isa.Addressing
---@param variant isa.Transfer
---@return isa.Form
local function form_of(shape, set, segment, mode, variant)
  local either = set.features.memory_agprs and { accepts = "vgpr agpr", acc = "acc" } or { accepts = "vgpr" }
  local list, fixed = {}, {}
  local function data(operand, field)
    return operand and with(with(operand, either), { field = field })
  end
  list[#list + 1] = data(variant.vdst, "vdst")
  list[#list + 1] = mode.vaddr
  list[#list + 1] = data(variant.vdata, "vdata")
  list[#list + 1] = mode.saddr == base and takes_any_base(shape, segment, variant) and any_base or mode.saddr
  list[#list + 1] = reads "exec"
  list[#list + 1] = (shape.m0 or variant.lds) and reads "m0" or nil
  if segment ~= GLOBAL and dsl.choose({ gfx7 = true, gfx10 = false }, set) then
    list[#list + 1] = reads "flat_scratch"
  end
  for field, value in pairs(mode.fixed or {}) do
    fixed[field] = dsl.resolve(value, set)
  end

  local offset = { "offset", signed = segment ~= FLAT or set.features.temporal_hints }
  local form = { operands = list, options = { offset }, fixed = fixed, modes = variant.modes }
  form.unused = segment == FLAT and by { gfx9 = "saddr", gfx125 = false } or nil
  form.rules = not set.features.flat_segments and "no_offset" or nil
  local without = dsl.resolve(shape.without, set)
  cache.policy(form, set, shape.kind, { scales = mode.scales, returns = variant.returns, without = without })
  form.options[#form.options + 1] = variant.lds and { "lds", required = true } or nil
  return form
end

---What a shape moves in each of its forms, whatever the address.
---@param shape isa.MemoryShape
---@param set isa.Set
---@param segment integer
---@return isa.Transfer[]
local function variants_of(shape, set, segment)
  local data = shape[1]
  if shape.kind == "atomic" then
    local old = dsl.resolve(shape.returns, set)
    local plain = { vdata = data, returns = false }
    return old and { { vdst = dsl.dst(old), vdata = data, returns = true }, plain } or { plain }
  elseif shape.kind == "store" then
    return { { vdata = data } }
  elseif set.features.wave32_only and shape.memory and shape.memory.transposed then
    return { { vdst = data, modes = "wave32" } }
  elseif shape.wave64 then
    return { { vdst = data, modes = "wave32" }, { vdst = shape.wave64, modes = "wave64" } }
  end
  local has_lds = shape.lds == true
    and segment ~= FLAT
    and dsl.choose({ gfx9 = true, gfx94 = false, gfx11 = false }, set)
  return { { vdst = data }, has_lds and { lds = true } or nil }
end

---@param name string
---@param segment integer
---@return isa.Format
local function format(name, segment)
  return dsl.format(name:upper(), fields_of(segment), function(shape, set)
    if shape.kind == "tensor" then
      local form = { operands = { shape.saves and any_base or nil } }
      form.options = shape.saves and { { "offset", signed = true } } or {}
      form.fixed = not shape.saves and { saddr = dsl.resolve(NO_SADDR, set) } or nil
      return { cache.policy(form, set, "store") }
    elseif shape.kind == "control" then
      return { cache.policy({ operands = {}, fixed = { saddr = dsl.resolve(NO_SADDR, set) } }, set, "load") }
    end
    local forms = {}
    for _, variant in ipairs(variants_of(shape, set, segment)) do
      for _, mode in ipairs(MODES[shape.vaddr == false and "by_lane" or name]) do
        local where = variant.lds and mode.lds_where or mode.where
        if not where or dsl.choose(where, set) then
          table.insert(forms, form_of(shape, set, segment, mode, variant))
        end
      end
    end
    return forms
  end)
end

return { flat = format("flat", FLAT), global = format("global", GLOBAL), scratch = format("scratch", SCRATCH) }
