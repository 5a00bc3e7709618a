-- The formats of typed buffer access. Until gfx10 a format is a data format in four bits and a number format in three
-- more. From then on one number counts the pairs that exist.
local dsl = require "isa.tools.dsl"
local vocabulary = require "isa.tools.vocabulary"

dsl.feature("unified_formats", { gfx10 = true })

local NORMAL, INTEGER = "UNORM SNORM USCALED SSCALED ", "UINT SINT "
local FIXED, WIDE, ALL = NORMAL .. INTEGER, INTEGER .. "FLOAT", NORMAL .. INTEGER .. "FLOAT"

-- Each data format, from 0, with the number formats that it pairs with on gfx10 and, if others, from gfx11 on.
-- stylua: ignore
local DATA = {
  { "INVALID",     "" },
  { "8",           FIXED },
  { "16",          ALL },
  { "8_8",         FIXED },
  { "32",          WIDE },
  { "16_16",       ALL },
  { "10_11_11",    ALL,   "FLOAT" },
  { "11_11_10",    ALL,   "FLOAT" },
  { "10_10_10_2",  FIXED, "UNORM SNORM " .. INTEGER },
  { "2_10_10_10",  FIXED },
  { "8_8_8_8",     FIXED },
  { "32_32",       WIDE },
  { "16_16_16_16", ALL },
  { "32_32_32",    WIDE },
  { "32_32_32_32", WIDE },
  { "RESERVED_15", "" },
}

local data, unified, gfx10, gfx11 = {}, { { "BUF_FMT_INVALID", { gfx10 = 0 } } }, 0, 0
for i, format in ipairs(DATA) do
  data[i] = { "BUF_DATA_FORMAT_" .. format[1], i - 1 }
  for number in format[2]:gmatch "%S+" do
    local stays = (format[3] or format[2]):find(number) ~= nil
    gfx10, gfx11 = gfx10 + 1, gfx11 + (stays and 1 or 0)
    table.insert(unified, { ("BUF_FMT_%s_%s"):format(format[1], number), { gfx10 = gfx10, gfx11 = stays and gfx11 } })
  end
end

local numbers = {
  { "BUF_NUM_FORMAT_SNORM_OGL", { gfx6 = 6, gfx8 = false } },
  { "BUF_NUM_FORMAT_RESERVED_6", { gfx8 = 6, gfx10 = false } },
  { "BUF_NUM_FORMAT_FLOAT", 7 },
}

vocabulary.group("data_format", data)
vocabulary.group("number_format", dsl.with(numbers, vocabulary.counted(FIXED, "BUF_NUM_FORMAT_")))
vocabulary.group("unified_format", unified)
vocabulary.keyword("format", { syntax = "buffer_format" })

-- `dfmt:4, nfmt:7` is read as one modifier, whose value is the whole format above PAIRED. Alone, as a script gives
-- it, each leaves the other half at its default.
local PAIRED, split = { 0x100, 0x17f, 0 }, { gfx6 = true, gfx10 = false }
local nfmts = {}
for nfmt = 0, 7 do
  table.insert(nfmts, { nfmt, nfmt, nfmt << 4 | 1 })
end
for _, half in ipairs { { "dfmt", { { 0, 15, 0 } } }, { "nfmt", nfmts } } do
  local values = dsl.with(half[2], { PAIRED })
  vocabulary.keyword(half[1], { option = "format", syntax = "split_format", values = values, where = split })
end
