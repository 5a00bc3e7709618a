-- "Did you mean": the known name that is nearest to a misspelt one.

---How many letters must be added, dropped, changed or swapped to make one word the other; or, once that is sure
---to be more than `most`, any number that is.
---@param a string
---@param b string
---@param most integer
---@return integer
local function distance(a, b, most)
  local before, previous = {}, {}
  for j = 0, #b do
    previous[j] = j
  end
  for i = 1, #a do
    local row = { [0] = i }
    for j = 1, #b do
      row[j] = math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], before[j - 2] + 1)
      end
    end
    if math.min(table.unpack(row, math.max(i - most, 0), math.min(i + most, #b))) > most then
      return most + 1
    end
    before, previous = previous, row
  end
  return previous[#b]
end

---Returns "; did you mean 'NAME'?", or "" if no name is near.
---@param word string
---@param names string[]
---@return string
return function(word, names)
  local nearest, least = nil, math.min(#word // 3, 3) + 1
  for _, name in ipairs(names) do
    local away = math.abs(#name - #word) <= least and distance(word:lower(), name:lower(), least) or math.maxinteger
    if away < least or away == least and nearest and name < nearest then
      nearest, least = name, away
    end
  end
  return nearest and ("; did you mean '%s'?"):format(nearest) or ""
end
