-- Reads the bundles of clang-offload-bundler: a table of entries, each with a label that ends in a target id.

local Slice = require "tideasm.container.slice"

local bundle = { MAGIC = "__CLANG_OFFLOAD_BUNDLE__" }

local HEADER_SIZE, ROW_SIZE = #bundle.MAGIC + 8, 24
local MOST_ENTRIES, MOST_LABEL = 1000, 1000

---What a reader finds in a container.
---@class tideasm.container.Piece
---@field label string?
---@field bytes tideasm.Bytes

---@param bytes tideasm.Bytes  which may go on after the bundle
---@return tideasm.container.Piece[]? entries
---@return integer|string size  or the problem, in words that follow the file's name
function bundle.read(bytes)
  if #bytes < HEADER_SIZE then
    return nil, "is a truncated offload bundle: it ends in its header"
  end
  local count = ("<i8"):unpack(bytes:sub(#bundle.MAGIC + 1, HEADER_SIZE))
  if count < 1 or count > MOST_ENTRIES then
    return nil, ("is a damaged offload bundle: it counts %d entries, and may have 1 to %d"):format(count, MOST_ENTRIES)
  end
  local entries, at, first, past, total = {}, HEADER_SIZE, math.maxinteger, 0, 0
  for i = 1, count do
    local row, offset, size, length = bytes:sub(at + 1, at + ROW_SIZE), 0, 0, 0
    if #row == ROW_SIZE then
      offset, size, length = ("<i8i8i8"):unpack(row)
    end
    local label = length > 0 and length <= MOST_LABEL and Slice.of(bytes, at + ROW_SIZE, length)
    if not label then
      return nil, ("is a truncated or damaged offload bundle: entry %d of its table is not whole"):format(i)
    end
    local contents = Slice.of(bytes, size == 0 and 0 or offset, size)
    if not contents then
      return nil, ("is a truncated or damaged offload bundle: entry %d lies past its %d bytes"):format(i, #bytes)
    end
    entries[i], at = { label = label:sub(1), bytes = contents }, at + ROW_SIZE + length
    if size > 0 then
      first, past, total = math.min(first, offset), math.max(past, offset + size), total + size
    end
  end
  -- Entries that share bytes would let a small file cause unbounded work.
  if total > 0 and (first < at or total > past - first) then
    return nil, "is a damaged offload bundle: its entries overlap"
  end
  return entries, math.max(at, past)
end

return bundle
