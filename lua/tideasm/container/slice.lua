-- A part of a string or of an open file, which is read only when it is asked for. A library may have gigabytes.

local command = require "tideasm.cli.command"

---It has a string's `#`, and its `sub` for positions from 1 on.
---@class tideasm.Slice
---@field whole string|file*
---@field path string?  of the file
---@field offset integer
---@field size integer
---@operator len: integer
local Slice = {}
Slice.__index = Slice

---@alias tideasm.Bytes string|tideasm.Slice

function Slice:__len()
  return self.size
end

---@param file file*
---@param path string
---@param size integer
---@return tideasm.Slice
function Slice.of_file(file, path, size)
  return setmetatable({ whole = file, path = path, offset = 0, size = size }, Slice)
end

---@param bytes tideasm.Bytes
---@param offset integer  from 0
---@param size integer
---@return tideasm.Slice?  nil unless all of it lies in the bytes
function Slice.of(bytes, offset, size)
  if offset < 0 or size < 0 or size > #bytes - offset then
    return nil
  elseif type(bytes) == "string" then
    return setmetatable({ whole = bytes, offset = offset, size = size }, Slice)
  end
  return setmetatable({ whole = bytes.whole, path = bytes.path, offset = bytes.offset + offset, size = size }, Slice)
end

---@param self any  as callers hold either kind of tideasm.Bytes
---@param first integer
---@param last integer?
---@return string
function Slice.sub(self, first, last)
  local whole, from, to = self.whole, self.offset + first - 1, self.offset + math.min(last or self.size, self.size)
  if to <= from then
    return ""
  elseif type(whole) == "string" then
    return whole:sub(from + 1, to)
  end
  whole:seek("set", from)
  local bytes, problem = whole:read(to - from)
  return command.check_read(self.path, bytes and #bytes == to - from and bytes or nil, problem or "it ends early")
end

return Slice
