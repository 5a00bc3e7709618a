-- Sorts a test's cases, and takes out those that come twice. Neither crosses a label or a directive.

---A case with its checks, and the comments and blank lines around it.
---@class tideasm.gen.Block
---@field [integer] tideasm.gen.Line
---@field case tideasm.gen.Line
---@field key string
---@field index integer

---@param blocks tideasm.gen.Block[]
---@param given table
---@param into tideasm.gen.Line[]
local function add_blocks(blocks, given, into)
  if given.sort then
    table.sort(blocks, function(a, b)
      return a.key < b.key or a.key == b.key and a.index < b.index
    end)
  end
  local seen = {}
  for _, block in ipairs(blocks) do
    local code = block.case.code:gsub("%s+", " "):match "^ ?(.-) ?$"
    local is_repeat = given.unique and seen[code] and not block.case.text:find("%S", #block.case.code + 1)
    for _, line in ipairs(block) do
      into[#into + 1] = not (is_repeat and line.role ~= "comment") and line or nil
    end
    seen[code] = true
  end
end

---@param lines tideasm.gen.Line[]
---@param given table
---@return tideasm.gen.Line[]
return function(lines, given)
  local arranged, blocks, block_of, pending = {}, {}, {}, {}
  local function close()
    local last = blocks[#blocks]
    -- The last case may end the file without the blank line that sets the others apart.
    local gains_blank = last and blocks[2] and blocks[1][#blocks[1]].role == "blank" and last[#last].role ~= "blank"
    if gains_blank then
      table.insert(last, { text = "", role = "blank" })
    end
    add_blocks(blocks, given, arranged)
    if gains_blank and arranged[#arranged].role == "blank" then
      arranged[#arranged] = nil
    end
    table.move(pending, 1, #pending, #arranged + 1, arranged)
    blocks, block_of, pending = {}, {}, {}
  end
  for _, line in ipairs(lines) do
    local is_check = line.subject and line.subject.checks and not (line.check.leader or line.check).is_other
    local home = is_check and block_of[line.subject] or line.role == "blank" and not pending[1] and blocks[#blocks]
    if line.checks and line.key and not line.code:find "^%s*[%w_.$]+:" then
      local block = pending --[[@as tideasm.gen.Block]]
      block.case, block.key, block.index, block[#block + 1] = line, line.key, #blocks, line
      blocks[#blocks + 1], block_of[line], pending = block, block, {}
    elseif home and not line.checks then
      home[#home + 1] = line
    else
      pending[#pending + 1] = line
      if not (is_check and not line.checks or line.role == "comment") then
        close()
      end
    end
  end
  close()
  return arranged
end
