---How many items come before the first for which `is_before` is false. It must be false for all after that one.
---@generic T
---@param list T[]
---@param is_before fun(item: T): boolean
---@return integer
return function(list, is_before)
  local low, high = 0, #list
  while low < high do
    local middle = (low + high + 1) // 2
    if is_before(list[middle]) then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end
