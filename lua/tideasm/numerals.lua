-- Counts as the reports write them: "1 wave", "12,288 cycles".

local numerals = {}

---@param count integer
---@return string
function numerals.grouped(count)
  return (tostring(count):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", ""))
end

---@param count integer
---@param noun string
---@return string
function numerals.counted(count, noun)
  return ("%s %s%s"):format(numerals.grouped(count), noun, count == 1 and "" or "s")
end

return numerals
