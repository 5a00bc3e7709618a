-- `pairs` and `next` for scripts. Lua's own follow addresses and a hash seed, which change from run to run.

local order = {}

-- Keys come in four groups: numbers, strings, those with a rank, and the rest.
local GROUPS = { number = 1, string = 2 }
local RANKED, UNORDERED = 3, 4

local function no_more()
  return nil, nil
end

---@class tideasm.KeyOrder
---@field rank fun(value: any): integer?, integer?  orders registers, labels and the like; the second breaks a tie
---@field least_key fun(subject: table): number|string|nil

---@param core tideasm.KeyOrder|table
---@param is_strict boolean  keys that have no order are refused
---@return function pairs
---@return function next
function order.new(core, is_strict)
  ---False and true come before all that the core ranks.
  local function rank(key)
    if type(key) == "boolean" then
      return -1, key and 1 or 0
    elseif type(key) == "userdata" then
      return core.rank(key)
    end
  end

  local function before(left, right)
    local first, first_tie = rank(left)
    local second, second_tie = rank(right)
    return first < second or first == second and first_tie < second_tie
  end

  ---Sorts keys of any types.
  local function sort_mixed(all)
    local groups, ranks, ties = { {}, {}, {}, {} }, {}, {}
    for _, key in ipairs(all) do
      ranks[key], ties[key] = rank(key)
      local group = groups[GROUPS[type(key)] or ranks[key] and RANKED or UNORDERED]
      group[#group + 1] = key
    end
    local keys, strings, ranked, unordered = table.unpack(groups)
    if is_strict and unordered[2] then
      local format =
        "a %s as a key has no order that holds from run to run; keep such keys in a list too, and walk that"
      error(format:format(type(unordered[1])), 0)
    end
    table.sort(keys)
    table.sort(strings)
    table.sort(ranked, function(left, right)
      return ranks[left] < ranks[right] or ranks[left] == ranks[right] and ties[left] < ties[right]
    end)
    for index = 2, UNORDERED do
      table.move(groups[index], 1, #groups[index], #keys + 1, keys)
    end
    return keys
  end

  local function sorted_keys(subject)
    local keys, count, is_list, are_strings = {}, 0, true, true
    for key in next, subject do
      count = count + 1
      keys[count], is_list, are_strings = key, is_list and key == count, are_strings and type(key) == "string"
    end
    if is_list or count == 1 then
      return keys
    elseif are_strings then
      table.sort(keys)
      return keys
    end
    return sort_mixed(keys)
  end

  local function ordered_pairs(subject)
    local step, state, start = pairs(subject)
    if step ~= next then
      return step, state, start
    elseif next(state) == nil then
      return no_more
    end
    local keys, index = sorted_keys(state), 0
    return function()
      while index < #keys do
        index = index + 1
        local value = rawget(state, keys[index])
        if value ~= nil then
          return keys[index], value
        end
      end
      return nil, nil
    end
  end

  -- For each table that `next` is walking, its keys in order and the index of each.
  local walks = setmetatable({}, { __mode = "k" })

  ---Most calls only ask whether there is a key, so this does not sort.
  local function first_key(subject)
    local first = core.least_key(subject)
    if first or next(subject) == nil then
      return first
    end
    for key in next, subject do
      if rank(key) and (first == nil or before(key, first)) then
        first = key
      end
    end
    return first == nil and sorted_keys(subject)[1] or first
  end

  ---@param key any  it may have been cleared, as Lua allows during a walk
  local function new_walk(subject, key)
    local present = { [key] = true }
    for other in next, subject do
      present[other] = true
    end
    local walk = { keys = sorted_keys(present), indexes = {} }
    for index, other in ipairs(walk.keys) do
      walk.indexes[other] = index
    end
    return walk
  end

  local function ordered_next(subject, key)
    if type(subject) ~= "table" then
      error(("next takes a table, not %s"):format(subject == nil and "nil" or "a " .. type(subject)), 0)
    elseif key == nil then
      walks[subject], key = nil, first_key(subject)
      if key == nil then
        return nil
      end
      return key, rawget(subject, key)
    end
    local walk = walks[subject] and walks[subject].indexes[key] and walks[subject] or new_walk(subject, key)
    walks[subject] = walk
    for index = walk.indexes[key] + 1, #walk.keys do
      local value = rawget(subject, walk.keys[index])
      if value ~= nil then
        return walk.keys[index], value
      end
    end
    return nil
  end

  return ordered_pairs, ordered_next
end

return order
