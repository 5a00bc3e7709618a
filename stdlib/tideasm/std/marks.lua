-- The words with which the library marks the origins of its own instructions, for the passes to read.
--
--   scc, vcc    what the instruction does with that flag is the library's own matter, and the user's value is kept
--   keep        it saves the user's VCC or SCC, or restores it
--   exec        it changes EXEC only as the three words below say, or for a moment
--   diverge     after it some lanes are off, and wait for the next of these two at its level
--   otherwise   after it those lanes are on, and the others wait
--   converge    it turns them all on again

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
