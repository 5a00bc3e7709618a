-- Reads a compressed offload bundle, of version 1, 2 or 3.

local binary = require "tideasm.binary"

local compressed = { MAGIC = "CCOB" }

local MOST_SIZE = 1 << 30
local METHODS = { [0] = "zlib", "zstd" }

-- After the magic, the version and the method: the size with this header, the size of the contents, and the start of
-- their MD5 hash. Version 1 lacks the first.
local PREFIX_SIZE, HEADERS = 8, { "<c0I4c8", "<I4I4c8", "<i8i8c8" }

---More than either method makes of so many bytes.
---@param size integer
---@return integer
local function bound(size)
  return size + size // 128 + 1024
end

---@param bytes tideasm.Bytes  which may go on after the bundle
---@return tideasm.container.Piece[]? contents  one piece
---@return integer|string size  or the problem, in words that follow the file's name
function compressed.read(bytes)
  local function damaged(format, ...)
    return nil, "is a truncated or damaged compressed bundle: " .. format:format(...)
  end
  if #bytes < PREFIX_SIZE then
    return damaged "it ends in its header"
  end
  local version, method = ("<I2I2"):unpack(bytes:sub(#compressed.MAGIC + 1, PREFIX_SIZE))
  if not HEADERS[version] then
    return nil, ("is a compressed bundle of version %d; versions 1 to %d are supported"):format(version, #HEADERS)
  elseif not METHODS[method] then
    return nil, ("is a bundle that is compressed by method %d, which is neither zlib nor zstd"):format(method)
  end
  local start = PREFIX_SIZE + HEADERS[version]:packsize()
  if #bytes < start then
    return damaged "it ends in its header"
  end
  local total, size, hash = HEADERS[version]:unpack(bytes:sub(PREFIX_SIZE + 1, start))
  if size < 0 or size > MOST_SIZE then
    return nil, ("is a compressed bundle that would take more than the limit of %d MiB"):format(MOST_SIZE >> 20)
  elseif version > 1 and (total < start or total > #bytes) then
    return damaged("it has %d bytes, and its header says %d", #bytes, total)
  end
  local stream = bytes:sub(start + 1, math.min(version > 1 and total or #bytes, start + bound(size)))
  local contents, taken = binary.decompress(METHODS[method], stream, size, version == 1)
  if not contents then
    return damaged("%s says: %s", METHODS[method], taken)
  elseif binary.md5(contents):sub(1, #hash) ~= hash then
    -- LLVM writes zstd without a checksum, so nothing else would notice.
    return damaged "its contents do not match its hash"
  end
  return { { bytes = contents } }, version > 1 and total or start + taken
end

return compressed
