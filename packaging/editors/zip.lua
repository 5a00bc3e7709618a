-- Makes a ZIP archive, uncompressed and with a fixed date, so that installing needs no further program.

local sorted_keys = require "tideasm.sorted_keys"

local VERSION, FIRST_OF_1980 = 10, 0x21

local STEPS = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do
    crc = crc >> 1 ~ (crc & 1) * 0xedb88320
  end
  STEPS[byte] = crc
end

---@param text string
---@return integer
local function crc32(text)
  local crc = 0xffffffff
  for at = 1, #text do
    crc = crc >> 8 ~ STEPS[(crc ~ text:byte(at)) & 0xff]
  end
  return crc ~ 0xffffffff
end

---@param files table<string, string>  text by path
---@return string
return function(files)
  local paths, members, directory = sorted_keys(files), "", ""
  for _, path in ipairs(paths) do
    local text = files[path]
    local header = ("<I2 xx xx xx I2 I4 I4 I4 I2 xx"):pack(VERSION, FIRST_OF_1980, crc32(text), #text, #text, #path)
    directory = directory .. "PK\1\2" .. ("<I2 c26 xx xx xx xxxx I4"):pack(VERSION, header, #members) .. path
    members = members .. "PK\3\4" .. header .. path .. text
  end
  return members .. directory .. "PK\5\6" .. ("<xx xx I2 I2 I4 I4 xx"):pack(#paths, #paths, #directory, #members)
end
