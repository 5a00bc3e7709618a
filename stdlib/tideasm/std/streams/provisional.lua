-- Merges that are made again when their kernel ends, as only then is it known which blocks of the LDS they access.
--
-- What an address register holds before the streams cannot be told earlier: the result may be emitted anywhere, and a
-- loop may change the register further down. The first merge assumes nothing of it, so it is right as it stands.

local blocks = require "tideasm.std.blocks"
local lds_blocks = require "tideasm.std.lds_blocks"
local order = require "tideasm.std.streams.order"

local provisional = {}

---@class tideasm.std.Merge
---@field [integer] integer  the stream of each item
---@field blocks table<integer, string>  of the items for which that is known
---@field count integer  of the streams
---@field ratio integer[]?

---The merges of the open kernel that may gain so, as a tree. An emitted item is a copy, so the path to a merge is the
---serial of its first instruction, and then the text of each item.
---@class tideasm.std.Merges
---@field [integer|string] tideasm.std.Merges
---@field merge tideasm.std.Merge?  the one that ends here

---@class tideasm.std.Kernel
---@field merges tideasm.std.Merges?

---@param item tideasm.StreamItem
---@return string  with its mark of a block, and without the names of labels, which each `emit` makes anew
local function text_of(item)
  local flow = item.flow
  local block = flow == "next" and item.lds_block
  return block and ("%s in %s"):format(item, block)
    or flow == "next" and tostring(item)
    or flow and item.mnemonic
    or ":"
end

---@param steps tideasm.std.Step[]
---@param count integer  of the streams
---@param ratio integer[]?
function provisional.note(steps, count, ratio)
  local kernel = blocks.open[1] --[[@as tideasm.std.Kernel]]
  kernel.merges = kernel.merges or {}
  local tree = kernel.merges --[[@as tideasm.std.Merges]]
  local function descend(key)
    tree[key] = tree[key] or {}
    tree = tree[key]
  end
  descend(steps[1].item.mnemonic and steps[1].item.origin.serial or ":")
  local merge = { blocks = {}, count = count, ratio = ratio }
  for index, step in ipairs(steps) do
    descend(text_of(step.item))
    merge[index], merge.blocks[index] = step.chain, step.block
  end
  tree.merge = merge
end

---@param merge tideasm.std.Merge
---@param code tideasm.std.Stream
---@param before integer  the items before its result
---@param names table<integer, string>  the blocks, by position in the code
local function merge_again(merge, code, before, names)
  local list, found, knows_more = {}, {}, false
  for number = 1, merge.count do
    list[number], found[number] = {}, {}
  end
  for index, number in ipairs(merge) do
    local position, name = #list[number] + 1, names[before + index]
    list[number][position], found[number][position] = code[before + index], name or merge.blocks[index]
    knows_more = knows_more or name and not merge.blocks[index]
  end
  for index, step in ipairs(knows_more and order(list, merge.ratio, false, found) or {}) do
    code[before + index] = step.item
  end
end

---Merges again each provisional result that is still in one piece in a kernel's code, with the blocks that this shows.
---@param merges tideasm.std.Merges
---@param code tideasm.std.Stream  which is changed
---@param at_entry table<tideasm.Range, tideasm.std.Interval>
function provisional.refine(merges, code, at_entry)
  local names, first = lds_blocks.find(code, at_entry), 1
  while code[first] do
    local tree, past, longest = merges[code[first].mnemonic and code[first].origin.serial or ":"], first, nil
    while tree and code[past] do
      tree, past = tree[text_of(code[past])], past + 1
      longest = tree and tree.merge or longest
    end
    if longest then
      merge_again(longest, code, first - 1, names)
    end
    first = first + (longest and #longest or 1)
  end
end

return provisional
