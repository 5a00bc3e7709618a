-- Reads an offload binary, in which clang's new driver keeps one image with strings that describe it.

local Slice = require "tideasm.container.slice"

local offload = { MAGIC = "\x10\xff\x10\xad" }

local HEADER, ENTRY, PAIR = "<xxxxI4i8i8i8", "<xxxxxxxxi8i8i8i8", "<i8i8"
local MOST_STRINGS, MOST_LENGTH = 64, 256

---@param bytes tideasm.Bytes
---@param offset integer
---@return string
local function string_at(bytes, offset)
  return offset >= 0 and offset < #bytes and bytes:sub(offset + 1, offset + MOST_LENGTH):match "^[^\0]*" or ""
end

---@param bytes tideasm.Bytes  which may go on after the binary
---@return tideasm.container.Piece[]? image  one piece
---@return integer|string size  or the problem, in words that follow the file's name
function offload.read(bytes)
  if #bytes < HEADER:packsize() then
    return nil, "is a truncated offload binary: it ends in its header"
  end
  local version, size, entry_at = HEADER:unpack(bytes:sub(1, HEADER:packsize()))
  if version ~= 1 then
    return nil, ("is an offload binary of version %d; version 1 is supported"):format(version)
  end
  local whole = Slice.of(bytes, 0, size)
  local entry = whole and Slice.of(whole, entry_at, ENTRY:packsize())
  if not (whole and entry) then
    return nil, ("is a truncated or damaged offload binary: its header does not fit its %d bytes"):format(#bytes)
  end
  local pairs_at, count, image_at, image_size = ENTRY:unpack(entry:sub(1))
  local list = count >= 0 and count <= MOST_STRINGS and Slice.of(whole, pairs_at, count * PAIR:packsize())
  local image, strings = Slice.of(whole, image_at, image_size), {}
  if not (list and image) then
    return nil, "is a damaged offload binary: its image or its strings lie outside it"
  end
  for at = 1, #list, PAIR:packsize() do
    local key, value = PAIR:unpack(list:sub(at))
    strings[string_at(whole, key)] = string_at(whole, value)
  end
  return { { label = ("%s--%s"):format(strings.triple or "", strings.arch or ""), bytes = image } }, size
end

return offload
