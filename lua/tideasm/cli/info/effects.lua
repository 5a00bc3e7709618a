-- Puts what an instruction does into words.

local layouts = require "tideasm.cli.info.layouts"
local sorted_keys = require "tideasm.sorted_keys"

---@param memory tideasm.MemoryAccess
---@return string
local function access(memory)
  local parts = { ("%s %s%s"):format(memory.space, memory.direction, memory.atomic and " " .. memory.atomic or "") }
  parts[#parts + 1] = memory.size and memory.size .. (memory.size == 1 and " byte" or " bytes")
  parts[#parts + 1] = memory.element ~= "unsigned" and memory.element or nil
  parts[#parts + 1] = memory.transposed and ("transposes %d-bit elements"):format(memory.transposed)
  for _, key in ipairs(sorted_keys(memory)) do
    parts[#parts + 1] = memory[key] == true and key or nil
  end
  return table.concat(parts, ", ")
end

---@param rows string[][]
---@param matrix tideasm.Matrix
local function add_matrix(rows, matrix)
  local m, n, k = matrix.m, matrix.n, matrix.k
  local parts = { ("%dx%dx%d, %s = %s * %s + %s"):format(m, n, k, matrix.d, matrix.a, matrix.b, matrix.c) }
  parts[#parts + 1] = matrix.blocks > 1 and matrix.blocks .. " blocks" or nil
  parts[#parts + 1] = matrix.sparse and "sparse" or nil
  parts[#parts + 1] = matrix.passes and ("%d passes on %s"):format(matrix.passes, matrix.pipe)
  table.insert(rows, { "matrix", table.concat(parts, ", ") })
  for _, side in ipairs(layouts.sides(matrix)) do
    table.insert(rows, { side.title, layouts.formula(side) })
  end
end

---@param timing tideasm.Timing
---@return string
local function cycles(timing)
  local parts = { "issue " .. timing.issue }
  if timing.engine ~= "none" then
    parts[#parts + 1] = timing.engine ~= "valu" and timing.valu > 0 and "valu " .. timing.valu or nil
    parts[#parts + 1] = ("%s %d, latency %d"):format(timing.engine, timing.busy, timing.latency)
  end
  parts[#parts + 1] = timing.awaits_matrix and "not beside a matrix product"
  return table.concat(parts, ", ")
end

---@param does tideasm.Semantics
---@return string[][] rows  each a heading and a text
return function(does)
  local words = { does.class }
  for _, trait in ipairs(sorted_keys(does.is)) do
    words[#words + 1] = trait ~= does.class and trait or nil
  end
  local rows = { { "class", table.concat(words, ", ") } }
  rows[#rows + 1] = does.flow ~= "next" and { "flow", does.flow } or nil
  rows[#rows + 1] = does.memory and { "memory", access(does.memory) }
  rows[#rows + 1] = does.counters[1] and { "counters", table.concat(does.counters, ", ") }
  rows[#rows + 1] = next(does.waits) and { "waits for", table.concat(sorted_keys(does.waits), ", ") }
  rows[#rows + 1] = does.timing and { "cycles", cycles(does.timing) }
  if does.matrix then
    add_matrix(rows, does.matrix)
  end
  return rows
end
