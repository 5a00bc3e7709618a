-- The library marks the origins of its own instructions, for the passes to read. docs/passes.md explains the words.

---@type table<string|false, table<string, true>>  the set of a mark's words; false stands for no mark
return setmetatable({ [false] = {} }, {
  __index = function(known, mark)
    local words = {}
    for word in mark:gmatch "%S+" do
      words[word] = true
    end
    known[mark] = words
    return words
  end,
})
