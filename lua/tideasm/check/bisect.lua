---How many items come before the first for which `holds` is false. It must be false for all after that one.
---@generic T
---@param list T[]
---@param holds fun(item: T): boolean
---@return integer
return function(list, holds)
  local low, high = 0, #list
  while low < high do
    local middle = (low + high + 1) // 2
    if holds(list[middle]) then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end
