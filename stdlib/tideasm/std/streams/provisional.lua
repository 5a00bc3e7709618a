-- Merges and schedules that are made again when their kernel ends, as only then is it known which blocks of the LDS
-- they access, and whether a wait counts them.
--
-- What an address register holds before the streams cannot be told earlier: the result may be emitted anywhere, and a
-- loop may change the register further down. The first order assumes nothing of it, so it is right as it stands.

local blocks = require "tideasm.std.blocks"
local lds_blocks = require "tideasm.std.lds_blocks"

local provisional = {}

---Gives a result anew, from its items as they were emitted and the blocks of those by position; or nil to keep it.
---@alias tideasm.std.Redo fun(items: tideasm.std.Stream, names: table<integer, string>): tideasm.std.Stream?

---The results in the open kernel that may gain so, as a tree. An emitted item is a copy, so the path to a result is the
---key of each item.
---@class tideasm.std.Merges
---@field [integer] tideasm.std.Merges
---@field redo tideasm.std.Redo?  of the one that ends here

---@class tideasm.std.Kernel
---@field merges tideasm.std.Merges?

---@param result tideasm.std.Stream
---@param redo tideasm.std.Redo
function provisional.note(result, redo)
  local kernel = blocks.open[1] --[[@as tideasm.std.Kernel]]
  kernel.merges = kernel.merges or {}
  local tree = kernel.merges --[[@as tideasm.std.Merges]]
  for index = 1, #result do
    local key = result[index].key
    tree[key] = tree[key] or {}
    tree = tree[key]
  end
  tree.redo = redo
end

---Makes again each provisional result that is still in one piece in a kernel's code, with the blocks that this shows.
---@param merges tideasm.std.Merges
---@param code tideasm.std.Stream
---@param at_entry table<tideasm.Range, tideasm.std.Interval>
---@return tideasm.std.Stream
function provisional.refine(merges, code, at_entry)
  local names, refined, first, copied = lds_blocks.find(code, at_entry), {}, 1, 0
  while code[first] do
    local tree, past, redo, last = merges, first, nil, first
    while tree and code[past] do
      tree, past = tree[code[past].key], past + 1
      if tree and tree.redo then
        redo, last = tree.redo, past - 1
      end
    end
    local items = redo and redo(table.move(code, first, last, 1, {}), table.move(names, first, last, 1, {}))
    if items then
      table.move(code, copied + 1, first - 1, #refined + 1, refined)
      table.move(items, 1, #items, #refined + 1, refined)
      copied = last
    end
    first = last + 1
  end
  return table.move(code, copied + 1, #code, #refined + 1, refined)
end

return provisional
