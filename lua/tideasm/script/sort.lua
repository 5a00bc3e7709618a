-- table.sort for scripts: a merge sort, which keeps ties in their order. Lua's own picks pivots by the clock.

local function less(left, right)
  return left < right
end

---Merges each pair of neighbouring runs of that width.
local function merge_runs(from, into, count, width, before)
  for start = 1, count, 2 * width do
    local middle, past = math.min(start + width, count + 1), math.min(start + 2 * width, count + 1)
    local left, right = start, middle
    for index = start, past - 1 do
      if left == middle or right < past and before(from[right], from[left]) then
        into[index], right = from[right], right + 1
      else
        into[index], left = from[left], left + 1
      end
    end
  end
end

---@param list any[]
---@param before (fun(left: any, right: any): boolean)?
return function(list, before)
  if type(list) ~= "table" or before ~= nil and type(before) ~= "function" then
    error("table.sort takes a table, and perhaps a function that compares two of its values", 0)
  end
  local from, into, count, width = {}, {}, #list, 1
  for index = 1, count do
    from[index] = list[index]
  end
  while width < count do
    merge_runs(from, into, count, width, before or less)
    from, into, width = into, from, 2 * width
  end
  table.move(from, 1, count, 1, list)
end
