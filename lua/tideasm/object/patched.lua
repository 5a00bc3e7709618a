-- A section's bytes with the values of some relocations put in.

local sorted_keys = require "tideasm.sorted_keys"

---@param bytes string
---@param patches table<integer, string>  by offset. Those that overlap another or the end are left out.
---@return string
return function(bytes, patches)
  local pieces, copied = {}, 0
  for _, offset in ipairs(sorted_keys(patches)) do
    if offset >= copied and offset <= #bytes - #patches[offset] then
      pieces[#pieces + 1] = bytes:sub(copied + 1, offset) .. patches[offset]
      copied = offset + #patches[offset]
    end
  end
  return table.concat(pieces) .. bytes:sub(copied + 1)
end
