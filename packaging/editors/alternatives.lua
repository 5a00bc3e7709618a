-- A regular expression for any word of a list, for Oniguruma and JavaScript. Words share their common beginnings, so
-- that a search reads each letter once and does not try thousands of mnemonics in turn.

local sorted_keys = require "tideasm.sorted_keys"

---@param words string[]
---@return string
local function alternatives(words)
  local rests, may_end = {}, false
  for _, word in ipairs(words) do
    local first = word:sub(1, 1)
    if first == "" then
      may_end = true
    else
      rests[first] = rests[first] or {}
      table.insert(rests[first], word:sub(2))
    end
  end
  local branches = sorted_keys(rests)
  for index, first in ipairs(branches) do
    branches[index] = first:gsub("[^%w_]", "\\%0") .. alternatives(rests[first])
  end
  if #branches == 0 or #branches == 1 and not may_end then
    return branches[1] or ""
  end
  return ("(?:%s)%s"):format(table.concat(branches, "|"), may_end and "?" or "")
end

return alternatives
