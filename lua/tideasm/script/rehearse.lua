-- Nothing can interrupt Lua's pattern matcher, and a pattern that backtracks can keep it busy for years. So a search
-- that might be long is first walked through here, step for step, where the time limit holds.

local find, sub = string.find, string.sub

---@class tideasm.PatternItem
---@field one string?  an anchored pattern for one occurrence
---@field run string?  and for as many as there are
---@field quantifier string?
---@field opens integer?  a capture
---@field closes integer?
---@field repeats integer?

---The index of the last character of the class that starts at `at`.
---@return integer
local function class_end(pattern, at)
  local first = sub(pattern, at, at)
  if first ~= "[" then
    return first == "%" and at + 1 or at
  end
  at = at + (sub(pattern, at + 1, at + 1) == "^" and 2 or 1)
  repeat
    at = at + (sub(pattern, at, at) == "%" and 2 or 1)
  until at > #pattern or sub(pattern, at, at) == "]"
  return at
end

---@return tideasm.PatternItem[]
local function parse(pattern, at)
  local items, open, captures = {}, {}, 0
  while at <= #pattern do
    local first, two, last, item = sub(pattern, at, at), sub(pattern, at, at + 1), at, {}
    if first == "(" then
      captures = captures + 1
      item.opens, open[#open + 1] = captures, captures
    elseif first == ")" then
      item.closes = table.remove(open) or 0
    elseif find(two, "^%%%d") then
      item.repeats, last = tonumber(sub(two, 2)), at + 1
    elseif two == "%b" or two == "%f" or two == "$" then
      last = two == "%b" and at + 3 or two == "%f" and class_end(pattern, at + 2) or at
      item.one = "^" .. sub(pattern, at, last)
    else
      last = class_end(pattern, at)
      item.one = "^" .. (first == "$" and "%$" or sub(pattern, at, last))
      if find(pattern, "^[*+?-]", last + 1) then
        last = last + 1
        item.run, item.quantifier = item.one .. "*", sub(pattern, last, last)
      end
    end
    items[#items + 1], at = item, last + 1
  end
  return items
end

---A function that matches the items from one of them on, at a position, and gives the position after the match.
---@return fun(index: integer, at: integer): integer?
local function matcher(subject, items)
  local starts, ends = {}, {}
  local function match(index, at)
    local item = items[index]
    if not item then
      return at
    elseif item.repeats then
      local text = sub(subject, starts[item.repeats] or 1, (ends[item.repeats] or 1) - 1)
      return sub(subject, at, at + #text - 1) == text and match(index + 1, at + #text) or nil
    elseif not item.one then
      (item.opens and starts or ends)[item.opens or item.closes] = at
      return match(index + 1, at)
    elseif item.quantifier == "-" then
      return match(index + 1, at) or find(subject, item.one, at) and match(index, at + 1)
    end
    local _, last = find(subject, item.quantifier ~= "?" and item.run or item.one, at)
    if not item.quantifier then
      return last and match(index + 1, last + 1)
    end
    for past = last and last + 1 or at, item.quantifier == "+" and at + 1 or at, -1 do
      local found = match(index + 1, past)
      if found then
        return found
      end
    end
  end
  return match
end

---Takes the steps that string.find, match, gmatch or gsub would.
---@param subject string
---@param pattern string
---@param at integer  where the search starts
---@param most integer  how many matches are wanted
---@param is_anchored boolean
---@param is_plain boolean
return function(subject, pattern, at, most, is_anchored, is_plain)
  local items = is_plain and {} or parse(pattern, is_anchored and 2 or 1)
  local match, previous = matcher(subject, items), nil
  while most > 0 and at <= #subject + 1 do
    local past = (not is_plain or sub(subject, at, at + #pattern - 1) == pattern) and match(1, at)
    if is_anchored then
      return
    elseif past and past ~= previous then
      at, previous, most = past, past, most - 1
    else
      at = at + 1
    end
  end
end
