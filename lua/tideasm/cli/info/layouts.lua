-- Where the matrices of a product lie: as a formula of the bits of a lane's number and of an item's, and as a picture.

local layouts = {}

-- The most rows and columns that a picture shows. With the latter it stays within 120 characters.
local MOST_ROWS, MOST_COLUMNS = 32, 19

---One of a product's matrices.
---@class tideasm.info.Side
---@field title string
---@field layout tideasm.MatrixLayout
---@field height integer
---@field width integer
---@field blocks integer

---Neighbouring bits of a coordinate that come from neighbouring bits of one number.
---@alias tideasm.info.Run { name: "lane"|"item", high: integer, low: integer }

---@param matrix tideasm.Matrix
---@return tideasm.info.Side[]
function layouts.sides(matrix)
  local m, n, k, scales = matrix.m, matrix.n, matrix.k, matrix.layouts.a_scale
  local stored, blocks = matrix.sparse and k // 2 or k, scales and scales.lanes * scales.items // m
  local sides = {}
  -- stylua: ignore
  for _, side in ipairs {
    { "a", "A", m, stored }, { "a_narrow", "A, f6 or f4", m, k }, { "index", "A's indices", m, stored },
    { "a_scale", "A's scales", m, blocks },
    { "b", "B", k, n }, { "b_narrow", "B, f6 or f4", k, n }, { "b_scale", "B's scales", blocks, n },
    { "d", "C and D", m, n },
  } do
    local layout = matrix.layouts[side[1]]
    sides[#sides + 1] = layout
      and { title = side[2], layout = layout, height = side[3], width = side[4], blocks = matrix.blocks }
  end
  return sides
end

---@param layout tideasm.MatrixLayout
---@param step integer between elements that are neighbours in the coordinate
---@param count integer of its values
---@return tideasm.info.Run[]  that make the coordinate, from its highest bit
local function runs_of(layout, step, count)
  local sources, runs = {}, {}
  for name, steps in pairs { lane = layout.lane_steps, item = layout.item_steps } do
    for bit, each in ipairs(steps) do
      sources[each] = { name = name, high = bit - 1, low = bit - 1 }
    end
  end
  while count > 1 do
    count = count // 2
    local source, last = sources[step * count], runs[#runs]
    if last and last.name == source.name and last.low == source.high + 1 then
      last.low = source.low
    else
      table.insert(runs, source)
    end
  end
  return runs
end

---@param runs tideasm.info.Run[]
---@return string  such as "item[3:2] lane[5]"
local function spelled(runs)
  local words = {}
  for i, run in ipairs(runs) do
    words[i] = ("%s[%s]"):format(run.name, run.high == run.low and run.low or run.high .. ":" .. run.low)
  end
  return words[1] and table.concat(words, " ") or "0"
end

---@param side tideasm.info.Side
---@return string
function layouts.formula(side)
  local layout, height, width = side.layout, side.height, side.width
  local text = ("row %s, column %s"):format(spelled(runs_of(layout, width, height)), spelled(runs_of(layout, 1, width)))
  return side.blocks > 1 and ("block %s, %s"):format(spelled(runs_of(layout, height * width, side.blocks)), text)
    or text
end

---@param steps integer[]
---@param element integer
---@return integer  the lane or the item that holds it. Each step is one bit of an element's number.
local function holder(steps, element)
  local number = 0
  for bit, step in ipairs(steps) do
    number = number | (element & step ~= 0 and 1 << bit - 1 or 0)
  end
  return number
end

---The positions of a sequence to show: all of a short one, or else some at its start and its last. False is a gap.
---@param count integer
---@param most integer  entries, the gap among them
---@return (integer|false)[]
local function abridged(count, most)
  local list = {}
  for position = 0, count <= most and count - 1 or most - 3 do
    list[position + 1] = position
  end
  if count > most then
    list[most - 1], list[most] = false, count - 1
  end
  return list
end

---The rows or the columns to show, in bands through each of which one number counts up.
---@param runs tideasm.info.Run[]
---@param count integer
---@param most integer  entries
---@return (integer|false)[][]  a band with only a gap stands for those that are left out
local function bands_of(runs, count, most)
  local lowest = runs[#runs]
  local length = lowest and 2 << lowest.high - lowest.low or 1
  local within = abridged(length, length <= 4 and 4 or count // length * 4 <= most and 4 or 3)
  local bands, room = {}, count // length * #within <= most and count or (most - 1) // #within + 1
  for i, band in ipairs(abridged(count // length, room)) do
    bands[i] = {}
    for j, position in ipairs(band and within or { false }) do
      bands[i][j] = position and band * length + position
    end
  end
  return bands
end

---@param text string
---@param width integer
---@return string
local function padded(text, width)
  return (" "):rep(width - utf8.len(text)) .. text
end

---A grid of the first block, each of whose cells is "lane.item".
---@param side tideasm.info.Side
---@return string[] lines
function layouts.picture(side)
  local layout = side.layout
  local rows = bands_of(runs_of(layout, side.width, side.height), side.height, MOST_ROWS)
  local columns = bands_of(runs_of(layout, 1, side.width), side.width, MOST_COLUMNS)
  local item_width = #tostring(layout.items - 1)
  local cell_width, margin = #tostring(layout.lanes - 1) + 1 + item_width, #tostring(side.height - 1)

  ---@param label string
  ---@param border string
  ---@param text_of fun(column: integer|false): string
  local function line(label, border, text_of)
    local parts = {}
    for i, band in ipairs(columns) do
      local cells = {}
      for j, column in ipairs(band) do
        cells[j] = padded(text_of(column), column and cell_width or 1)
      end
      parts[i] = " " .. table.concat(cells, " ") .. " "
    end
    return padded(label, margin) .. " " .. border .. table.concat(parts, border) .. border
  end
  local function rule(left, middle, right)
    local blank = line("", "|", function()
      return ""
    end)
    return blank:sub(1, margin + 1)
      .. left
      .. blank:sub(margin + 3, -2):gsub(".", { [" "] = "─", ["|"] = middle })
      .. right
  end

  local lines = {}
  lines[1] = line("", " ", function(column)
    return column and padded(column .. (" "):rep(item_width), cell_width) or ""
  end):gsub(" +$", "")
  for i, band in ipairs(rows) do
    lines[#lines + 1] = i == 1 and rule("┌", "┬", "┐") or rule("├", "┼", "┤")
    for _, row in ipairs(band) do
      lines[#lines + 1] = line(row and tostring(row) or "", "│", function(column)
        if not (row and column) then
          return row and "…" or column and "⋮" .. (" "):rep(item_width) or ""
        end
        local element = row * side.width + column
        return ("%d.%-" .. item_width .. "d"):format(
          holder(layout.lane_steps, element),
          holder(layout.item_steps, element)
        )
      end)
    end
  end
  lines[#lines + 1] = rule("└", "┴", "┘")
  return lines
end

---@param side tideasm.info.Side
---@return string
function layouts.caption(side)
  local block = side.blocks > 1 and (", block 0 of %d"):format(side.blocks) or ""
  local layout = side.layout
  local items = layout.items == 1 and "1 item" or ("%d items"):format(layout.items)
  return ("%s: %d by %d%s, as lane.item; %s in each of %d lanes"):format(
    side.title,
    side.height,
    side.width,
    block,
    items,
    layout.lanes
  )
end

return layouts
