-- A profile as text: a summary that names the bound, and then each loop's instructions, the hottest loop first.

local find_loops = require "tideasm.sim.loops"
local new_source_reader = require "tideasm.sim.source"
local numerals = require "tideasm.numerals"
local program = require "tideasm.sim.program"
local sorted_keys = require "tideasm.sorted_keys"

local counted, grouped = numerals.counted, numerals.grouped

local BOUNDS = {
  salu = "the scalar ALU",
  valu = "the vector ALU",
  trans = "the transcendental unit",
  matrix = "the matrix core",
  lds = "the LDS",
  memory = "the path to memory",
  dependence = "the results of earlier instructions",
  ["lds latency"] = "accesses to the LDS to land",
  ["memory latency"] = "accesses to memory to land",
  barrier = "each other at barriers",
}

local LIMITS = { vgprs = "VGPRs", sgprs = "SGPRs", lds = "LDS", group_size = "group size", groups = "the grid's size" }

local HEADINGS = { "Time", "Hits", "Issue", "Stall", "Cause", "Conflicts", "Unaligned", "Lines", "Where", "" }
local IS_LEFT = { Cause = true, Where = true }

-- ---- Numbers

---@param share number
---@return string
local function percent(share)
  return share < 0.01 and "<1%" or ("%.0f%%"):format(100 * share)
end

---For one hit. Nothing for none, so that what matters stands out.
---@param sum integer
---@param hits integer
---@return string
local function mean(sum, hits)
  if sum % hits == 0 or sum >= 10 * hits then
    return sum > 0 and grouped((sum + hits // 2) // hits) or ""
  end
  return 10 * sum < hits and "<0.1" or (("%.1f"):format(sum / hits):gsub(",", "."))
end

---@param amounts table<string, number>
---@return string[] names  the largest first
local function ranked(amounts)
  local names = sorted_keys(amounts)
  table.sort(names, function(a, b)
    return amounts[a] > amounts[b] or amounts[a] == amounts[b] and a < b
  end)
  return names
end

---@param amounts table<string, number>
---@param whole number
---@return string
local function shares(amounts, whole)
  local parts = {}
  for _, name in ipairs(ranked(amounts)) do
    parts[#parts + 1] = amounts[name] > 0 and ("%s %s"):format(name, percent(amounts[name] / whole)) or nil
  end
  return parts[1] and table.concat(parts, ", ") or "none"
end

---The cycles that waves spend on these, stalled or issuing.
---@param rows tideasm.sim.Row[]
---@return integer
local function time_of(rows)
  local sum = 0
  for _, row in ipairs(rows) do
    sum = sum + row.issue + row.stalled
  end
  return sum
end

-- ---- The summary

---@param counts tideasm.sim.Counts
---@param whole integer  the waves' time
---@return string
local function bound_of(counts, whole)
  local bound = counts.bound
  if counts.busy[bound] then
    return ("%s: %s is busy %s of the time"):format(bound, BOUNDS[bound], percent(counts.busy[bound]))
  elseif counts.stalls[bound] then
    local share = percent(counts.stalls[bound] / whole)
    return ("%s: waves spend %s of their time waiting for %s"):format(bound, share, BOUNDS[bound])
  end
  return bound .. ": no engine is full, and no stall costs more than issuing; try fewer instructions or more waves"
end

---@param occupancy tideasm.sim.Occupancy
---@return string
local function occupancy_of(occupancy)
  local text = ("%s a SIMD, in %s"):format(counted(occupancy.waves, "wave"), counted(occupancy.groups, "workgroup"))
  if not occupancy.fits then
    return text .. "; a GPU has too few registers for that, and would not launch it"
  end
  return occupancy.bound_by and ("%s; limited by %s"):format(text, LIMITS[occupancy.bound_by]) or text
end

---@param run tideasm.sim.Profiled
---@param whole integer
---@return string[]
local function summary_of(run, whole)
  local counts, groups = run.counts, run.groups
  local lines = {
    ("%s on %s: an estimated %s for %s on one %s"):format(
      run.kernel.name,
      run.loaded.file.processor,
      counted(counts.cycles, "cycle"),
      counted(groups[1] * groups[2] * groups[3], "workgroup"),
      run.is_wgp_mode and "workgroup processor" or "compute unit"
    ),
    "  Bound by   " .. bound_of(counts, whole),
    "  Occupancy  " .. occupancy_of(counts.occupancy),
    "  Busy       " .. shares(counts.busy, 1),
    "  Stalls     " .. shares(counts.stalls, whole),
  }
  if counts.lds_conflicts > 0 then
    lines[#lines + 1] = ("  Conflicts  the LDS loses %s to them"):format(counted(counts.lds_conflicts, "cycle"))
  end
  return lines
end

-- ---- The listing

---A line that starts with the instruction stands for it. Any other, such as a macro's call, heads its instructions.
---@param source string
---@param text string
---@return boolean
local function spells(source, text)
  local word = (source .. " "):gsub("^[%w_.$]+: ?", ""):match "^(%a+_[%w_]+) "
  return word ~= nil and text:sub(1, #word) == word
end

---@param row tideasm.sim.Row
---@return string
local function short_place(row)
  return row.file and ("%s:%d"):format(row.file:match "^.*/(.*)" or row.file, row.line)
    or ("%s0x%x"):format(row.offset < 0 and "-" or "+", math.abs(row.offset))
end

---@class tideasm.sim.Listing
---@field whole integer  the waves' time
---@field read_source fun(path: string, number: integer): string?
---@field before table<tideasm.sim.Row, tideasm.sim.Row>  the row before each in the profile
---@field at table<integer, tideasm.sim.Row>  by offset

---@alias tideasm.sim.Cells string[]  under HEADINGS

---A line with no figures.
---@param place string
---@param text string
---@return tideasm.sim.Cells
local function remark(place, text)
  return { "", "", "", "", "", "", "", "", place, text }
end

---@param listing tideasm.sim.Listing
---@param rows tideasm.sim.Row[]
---@return tideasm.sim.Cells[]
local function cells_of(listing, rows)
  local lines, last_place, is_headed = {}, nil, false
  for i, row in ipairs(rows) do
    if i > 1 and listing.before[row] ~= rows[i - 1] then
      lines[#lines + 1], last_place = remark("...", ""), nil
    end
    local place = short_place(row)
    local text, is_new = row.text, place ~= last_place or row.file ~= rows[i - 1].file
    if is_new then
      local source = row.file and listing.read_source(row.file, row.line)
      local is_alone = not rows[i + 1] or rows[i + 1].line ~= row.line
      is_headed = source ~= nil and not (is_alone and spells(source, text))
      text = not is_headed and source or text
      lines[#lines + 1] = is_headed and remark(place, source --[[@as string]]) or nil
    end
    if row.target and text == row.text then
      text = ("%s  ; taken %s, to %s"):format(text, percent(row.taken / row.hits), short_place(listing.at[row.target]))
    end
    local time = ("%.1f%%"):format(100 * (row.issue + row.stalled) / listing.whole):gsub(",", ".")
    lines[#lines + 1] = {
      time,
      grouped(row.hits),
      mean(row.issue, row.hits),
      mean(row.stalled, row.hits),
      ranked(row.stalls)[1] or "",
      mean(row.conflicts, row.hits),
      mean(row.unaligned, row.hits),
      mean(row.cache_lines, row.hits),
      is_new and not is_headed and place or "",
      is_headed and "  " .. text or text,
    }
    last_place = place
  end
  return lines
end

---Appends a table, without the columns that are empty.
---@param lines string[]
---@param cells tideasm.sim.Cells[]
local function add_table(lines, cells)
  local widths = {}
  for _, line in ipairs(cells) do
    for column, cell in ipairs(line) do
      widths[column] = cell ~= "" and math.max(widths[column] or #HEADINGS[column], utf8.len(cell) or #cell)
        or widths[column]
    end
  end
  for i = 0, #cells do
    local parts = {}
    for column, cell in ipairs(cells[i] or HEADINGS) do
      if widths[column] then
        local padding = column < #HEADINGS and (" "):rep(widths[column] - (utf8.len(cell) or #cell)) or ""
        parts[#parts + 1] = IS_LEFT[HEADINGS[column]] and cell .. padding or padding .. cell
      end
    end
    lines[#lines + 1] = ("  " .. table.concat(parts, "  ")):match "^.*%S"
  end
end

---@param run tideasm.sim.Profiled
---@param row tideasm.sim.Row
---@return string
local function place_of(run, row)
  local location = program.location(run.loaded, run.kernel, row.offset)
  return row.file and ("%s:%d (%s)"):format(row.file, row.line, location) or location
end

---@param run tideasm.sim.Profiled
---@param loop tideasm.sim.Loop
---@param whole integer
---@return string
local function title_of(run, loop, whole)
  local time = time_of(loop.rows)
  return ("Loop at %s: %s of the waves' time, in %s of %s cycles%s"):format(
    place_of(run, loop.head),
    percent(time / whole),
    counted(loop.head.hits, "round"),
    mean(time, loop.head.hits),
    loop.outer and ", inside the loop at " .. place_of(run, loop.outer.head) or ""
  )
end

---@param run tideasm.sim.Profiled
---@return string
return function(run)
  local rows = run.rows
  local whole, loops, rest = math.max(time_of(rows), 1), find_loops(rows)
  local listing = { whole = whole, read_source = new_source_reader(), before = {}, at = {} }
  for i, row in ipairs(rows) do
    listing.before[row], listing.at[row.offset] = rows[i - 1], row
  end
  local times = {}
  for _, loop in ipairs(loops) do
    times[loop] = time_of(loop.rows)
  end
  table.sort(loops, function(a, b)
    return times[a] > times[b] or times[a] == times[b] and a.head.offset < b.head.offset
  end)

  local lines = summary_of(run, whole)
  local function add_section(title, own)
    table.move({ "", title }, 1, 2, #lines + 1, lines)
    add_table(lines, cells_of(listing, own))
  end
  for _, loop in ipairs(loops) do
    add_section(title_of(run, loop, whole), loop.rows)
  end
  add_section(("Outside loops: %s of the waves' time"):format(percent(time_of(rest) / whole)), rest)
  for i, line in ipairs(lines) do
    lines[i] = line:gsub("%c", "?")
  end
  return table.concat(lines, "\n") .. "\n"
end
