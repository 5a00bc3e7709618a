-- The register files, the special registers and the inline constants, with the codes that name them in a source
-- field. Codes 0 and up are SGPRs, 128 to 208 are the integers 0 to 64 and -1 to -16, and 256 and up are VGPRs.
local by = require("isa.tools.dsl").by

local files = {
  sgprs = by { gfx6 = 104, gfx8 = 102, gfx10 = 106 },
  ttmps = by { gfx6 = 12, gfx9 = 16 },
  first_ttmp = by { gfx6 = 112, gfx9 = 108 },
}

---@class isa.Special
---@field name string
---@field class string the words by which an operand accepts it
---@field widths integer[] the operand widths that it fills, in registers; none means any
---@field codes table its code on each set, with `needs` for a feature that it takes
---@field alias string?

---@type isa.Special[]
local specials = {}

---@param name string
---@param class string
---@param widths integer[]
---@param codes table
---@param alias string?
local function special(name, class, widths, codes, alias)
  table.insert(specials, { name = name, class = class, widths = widths, codes = codes, alias = alias })
end

---A 64-bit register, followed by its halves.
---@param name string
---@param class string
---@param codes table
---@param high_class string?
local function pair(name, class, codes, high_class)
  local high = {}
  for key, code in pairs(codes) do
    high[key] = math.type(code) == "integer" and code + 1 or code
  end
  special(name, class, { 2 }, codes)
  special(name .. "_lo", class, { 1 }, codes)
  special(name .. "_hi", high_class or class, { 1 }, high)
end

---A value that the hardware supplies, which can only be read.
---@param name string
---@param codes table
local function supplied(name, codes)
  special("src_" .. name, "supplied", { 1, 2 }, codes, name)
end

---One of those that tells of the wave, and can stand for an SGPR in a few more places than an address can.
---@param name string
---@param codes table
local function status(name, codes)
  special("src_" .. name, "supplied status", { 1, 2 }, codes, name)
end

-- stylua: ignore start
pair("vcc",          "vcc",     { gfx6 = 106 }, "special")
pair("exec",         "exec",    { gfx6 = 126 }, "exec_hi")
pair("flat_scratch", "special", { gfx7 = 104, gfx8 = 102, gfx10 = false })
pair("xnack_mask",   "special", { gfx8 = 104, needs = "xnack_mask" })
pair("tba",          "special", { gfx6 = 108, gfx9 = false })
pair("tma",          "special", { gfx6 = 110, gfx9 = false })
special("m0",   "m0",   { 1 }, { gfx6 = 124, gfx11 = 125 })
special("null", "null", {},    { gfx10 = 125, gfx11 = 124 })

supplied("shared_base",          { gfx9 = 235 })
supplied("shared_limit",         { gfx9 = 236 })
supplied("private_base",         { gfx9 = 237 })
supplied("private_limit",        { gfx9 = 238 })
status("pops_exiting_wave_id",   { gfx9 = 239, gfx11 = false })
status("vccz",                   { gfx6 = 251, gfx11 = false })
status("execz",                  { gfx6 = 252, gfx11 = false })
status("scc",                    { gfx6 = 253 })
special("src_flat_scratch_base_lo", "supplied status", { 1, 2 }, { gfx125 = 230 })
special("src_flat_scratch_base_hi", "supplied status", { 1, 2 }, { gfx125 = 231 })
special("src_lds_direct",           "lds_direct", { 1 },    { gfx6 = 254, gfx90a = false }, "lds_direct")
special("off",                      "off",        {},       {}) -- no register at all

-- The floating constants, from code 240 on. The last is 1/(2 pi), which needs the feature inv_2pi.
local floats = {
  { text = "0.5",  f16 = 0x3800, bf16 = 0x3f00, f32 = 0x3f000000, f64 = 0x3fe0000000000000 },
  { text = "-0.5", f16 = 0xb800, bf16 = 0xbf00, f32 = 0xbf000000, f64 = 0xbfe0000000000000 },
  { text = "1.0",  f16 = 0x3c00, bf16 = 0x3f80, f32 = 0x3f800000, f64 = 0x3ff0000000000000 },
  { text = "-1.0", f16 = 0xbc00, bf16 = 0xbf80, f32 = 0xbf800000, f64 = 0xbff0000000000000 },
  { text = "2.0",  f16 = 0x4000, bf16 = 0x4000, f32 = 0x40000000, f64 = 0x4000000000000000 },
  { text = "-2.0", f16 = 0xc000, bf16 = 0xc000, f32 = 0xc0000000, f64 = 0xc000000000000000 },
  { text = "4.0",  f16 = 0x4400, bf16 = 0x4080, f32 = 0x40800000, f64 = 0x4010000000000000 },
  { text = "-4.0", f16 = 0xc400, bf16 = 0xc080, f32 = 0xc0800000, f64 = 0xc010000000000000 },
  { text = "0.15915494", wide_text = "0.15915494309189532",
                   f16 = 0x3118, bf16 = 0x3e22, f32 = 0x3e22f983, f64 = 0x3fc45f306dc9c882 },
}
-- stylua: ignore end

return { files = files, specials = specials, floats = floats }
