---Whether a whole name matches a pattern, in which * is any text and ? any character.
---Each piece between stars takes its first place, so no number of stars makes this backtrack.
---@param glob string
---@param name string
---@return boolean
return function(glob, name)
  local at, anchor = 1, "^"
  for piece, star in (glob:gsub("[^%w*?]", "%%%0"):gsub("%?", ".") .. "$"):gmatch "([^*]*)(%*?)" do
    local _, last = name:find(anchor .. piece, at)
    if not last or star == "" then
      return last ~= nil
    end
    at, anchor = last + 1, ""
  end
  return false
end
