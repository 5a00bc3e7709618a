-- Writes the body of a random kernel as Lua source, with a statement on each line. It keeps to the manual, so the body
-- must build without a warning, and store what model.lua says.

local Scope = require "tests.property.scope"
local SOME, ON, ALL = Scope.SOME, Scope.ON, Scope.ALL
local random = math.random

local STATEMENTS, MOST_DEPTH = 14, 4

---@class tests.RandomKernel
---@field seed integer
---@field name string
---@field target tests.PropertyTarget
---@field group_size integer
---@field is_bare boolean  it stands outside std.kernel
---@field is_mended boolean  if it is bare, it goes through std.mend and is not emitted as it comes
---@field share_by_hand number  of the variables that std.vgpr and std.sgpr give
---@field lines string[]
---@field rows integer  of the output
---@field names integer
---@field budget integer  statements that are still to be written
---@field crosses table<string, boolean>  the registers with a write that also serves lanes that are off

local function pick(list)
  return list[random(#list)]
end

local function one_in(count)
  return random(count) == 1
end

local function any_file()
  return one_in(3) and "s" or "v"
end

local function constant(count)
  return pick { random(1, 64), random(1, 0x7fffffff), count == 2 and random(0) or 1 << random(0, 30) }
end

---A source of a pseudo-operation whose result is in that file.
local function operand(scope, file, count)
  return one_in(4) and constant(count) or scope:source(file == "v" and any_file() or "s", count)
end

local function mask_size(scope)
  return scope.kernel.target.wave_size // 32
end

local function mask_source(scope)
  return not one_in(3) and scope:flag "std.vcc" or scope:source("s", mask_size(scope), true)
end

local function mask_result(scope)
  return not one_in(3) and scope:flag("std.vcc", true) or scope:result("s", mask_size(scope), true)
end

local CONDITIONS = { "<", "<", "<=", ">", ">=", "<s", ">=s", ">s", "~=", "==" }

local function condition(scope, file)
  local count = one_in(4) and 2 or 1
  local x, y = scope:source(file, count), operand(scope, file, count)
  return ("%s, %q, %s"):format(x.text, pick(CONDITIONS), type(y) == "table" and y.text or y)
end

local function any_lane(scope)
  return random(0, (scope.kernel.group_size - 1) % scope.kernel.target.wave_size)
end

---Overwrites the lowest VGPRs that the library takes for dead: in the lanes that are on, and in one that may be off.
local function overwrite_dead(scope)
  local all = {}
  for index = 1, 3 do
    all[index] = scope:call("v_mov_b32", Scope.part(scope:declare("v", 1)), index)
  end
  for _, x in ipairs(all) do
    scope:call("v_writelane_b32", x, 0, any_lane(scope))
  end
end

-- Each kind of statement is a function of a scope. One that does not suit the scope writes nothing.
local simple, compound = {}, {}

local function kind(list, weight, write)
  for _ = 1, weight do
    list[#list + 1] = write
  end
end

local function statements(scope, count)
  for _ = 1, count do
    local kernel = scope.kernel
    local is_compound = kernel.budget > 0
      and scope.depth < MOST_DEPTH
      and not scope.is_straight
      and one_in(scope.depth == 0 and 2 or 3)
    local before = #kernel.lines
    kernel.budget = kernel.budget - 1
    repeat
      pick(is_compound and compound or simple)(scope)
    until #kernel.lines > before
  end
end

local function maybe_mended(text)
  return one_in(3) and ("std.mend(%s)"):format(text) or text
end

local function take_in(scope, stream)
  for key, level in pairs(stream.known) do
    scope.known[key] = math.max(scope.known[key] or SOME, level)
  end
end

local function emit(scope, stream)
  scope:line("emit(%s)", maybe_mended(stream.name))
  stream.is_emitted = true
  take_in(scope, stream)
end

local function emit_rest(scope, first)
  for index = first, #scope.streams do
    if not scope.streams[index].is_emitted then
      emit(scope, scope.streams[index])
    end
  end
end

---Fills a scope that `inner` has made.
local function block(scope)
  local first, first_stream = #scope.variables + 1, #scope.streams + 1
  scope.depth = scope.depth + 1
  statements(scope, random(scope.kernel.budget > 0 and 4 or 1))
  emit_rest(scope, first_stream)
  scope:store_from(first)
  return scope
end

-- Pseudo-operations ---------------------------------------------------------------------------------------------------

local WIDE = { "add", "add", "add", "sub", "sub", "mul", "bxor", "band", "bor" }
local NARROW = { "mul_hi", "smul_hi", "min", "max", "smin", "smax" }
local COMBINATIONS = { "add", "add", "bxor", "bor", "min", "max", "smin", "smax" }

kind(simple, 8, function(scope)
  local file, count = any_file(), random(2)
  local x, y = scope:source(file, count), operand(scope, file, random(count))
  scope:call("std." .. pick(count == 1 and one_in(4) and NARROW or WIDE), scope:result(file, count), x, y)
end)

kind(simple, 1, function(scope)
  local file, count = any_file(), random(2)
  local x, n = scope:source(file, count), one_in(2) and random(0, 31) or scope:source(file, 1)
  scope:call("std." .. pick { "shl", "shr", "sar" }, scope:result(file, count), x, n)
end)

kind(simple, 2, function(scope)
  local file = any_file()
  local x, y = scope:source(file, 1), operand(scope, file, 1)
  if type(y) == "table" then
    y = scope:call("std.bor", scope:result(file, 1), y, 1)
  end
  scope:call("std." .. pick { "div", "rem", "sdiv", "srem" }, scope:result(file, 1), x, y)
end)

kind(simple, 2, function(scope)
  local file, count = any_file(), random(3)
  local x = scope:source(file == "v" and any_file() or "s", count)
  scope:call("std.mov", scope:result(file, count), x)
end)

kind(simple, 2, function(scope)
  scope:load(scope:result(any_file(), pick { 1, 1, 2, 3, 4 }))
end)

kind(simple, 3, function(scope)
  local x = scope:source(any_file(), random(2), false, SOME)
  return x and scope:store(x)
end)

kind(simple, 3, function(scope)
  local x, name = scope:source("v", 1), pick { "std.reduce", "std.scan" }
  scope:call(name, scope:result(name == "std.scan" and "v" or any_file(), 1), x, ("%q"):format(pick(COMBINATIONS)))
end)

kind(simple, 3, function(scope)
  local scc = one_in(2) and scope:flag("scc", true)
  local test = condition(scope, scc and "s" or any_file())
  scope:call("std.compare", scc or mask_result(scope), test)
end)

-- Instructions --------------------------------------------------------------------------------------------------------

kind(simple, 3, function(scope)
  local x, y = scope:source(any_file(), 1), scope:source("v", 1)
  scope:call(pick { "v_xor_b32", "v_mul_lo_u32" }, scope:result("v", 1), x, y)
end)

kind(simple, 1, function(scope)
  local x = scope:source("v", 2, true)
  scope:call("v_lshlrev_b64", scope:result("v", 2, true), random(9), x)
end)

kind(simple, 1, function(scope)
  local x, y, z, carry = scope:source("v", 1), scope:source("v", 1), scope:source("v", 2, true), mask_result(scope)
  scope:call("v_mad_u64_u32", scope:show(scope:declare("v", 2)), carry, x, y, z)
  scope:wrote(carry)
end)

kind(simple, 2, function(scope)
  local x, y = scope:source("v", 1), scope:source("v", 1)
  scope:call("v_cmp_lt_u32", mask_result(scope), x, y)
end)

kind(simple, 4, function(scope)
  local x, y, mask = scope:source("v", 1), scope:source("v", 1), mask_source(scope)
  scope:call("v_cndmask_b32", scope:result("v", 1), x, y, mask)
end)

kind(simple, 3, function(scope)
  local scc = scope:flag("scc", true)
  if scc then
    local x, y = scope:source("s", 1), operand(scope, "s", 1)
    local name = pick { "s_cmp_lt_u32", "s_cmp_lt_u32", "s_add_u32", scope:flag "scc" and "s_addc_u32" or "s_xor_b32" }
    if name == "s_cmp_lt_u32" then
      scope:line("%s(%s, %s)", name, x, y)
    else
      scope:call(name, scope:result("s", 1), x, y)
    end
    scope:wrote(scc)
  end
end)

kind(simple, 4, function(scope)
  if scope:flag "scc" then
    local x = scope:source("s", 1)
    scope:store(scope:call("s_cselect_b32", scope:result("s", 1), x, constant(1)))
  end
end)

kind(simple, 1, function(scope)
  if scope.kernel.target.has_duals and scope.kernel.share_by_hand == 0 then
    local x, d, e = scope:source("v", 1), scope:show(scope:declare("v", 1)), scope:show(scope:declare("v", 1))
    scope:line("dual(v_dual_mov_b32(%s, %s), v_dual_mov_b32(%s, %d))", scope:wrote(d), x, scope:wrote(e), random(64))
  end
end)

-- Other lanes, and parts of a register --------------------------------------------------------------------------------

kind(simple, 3, function(scope)
  local x = not one_in(4) and scope:source("v", 1, true, ALL)
  if x then
    scope:call("v_readlane_b32", scope:result("s", 1), x, any_lane(scope))
  else
    x = scope:source("v", 1)
    scope:call("v_readfirstlane_b32", scope:result("s", 1), x)
  end
end)

---Has a function write a part of a register. Often that is all that keeps the rest of it live.
local function partly(scope, level, write)
  local d = scope:result("v", 1, true, level)
  if one_in(2) then
    overwrite_dead(scope)
  end
  write(scope:wrote(d, SOME))
  return one_in(2) and scope:store(d)
end

kind(simple, 2, function(scope)
  local x = scope:source("s", 1)
  partly(scope, one_in(2) and ON or nil, function(d)
    scope:line("v_writelane_b32(%s, %s, %d)", d, x, any_lane(scope))
    scope.kernel.crosses[d[1]] = true
  end)
end)

kind(simple, 3, function(scope)
  local kernel = scope.kernel
  local has_fi = kernel.target.has_fi and kernel.group_size % kernel.target.wave_size == 0
  local whole = has_fi and scope:source("v", 1, true, ALL)
  local x = whole or scope:source("v", 1)
  local how = pick { "quad_perm = { 1, 3, 0, 2 }", "row_shr = " .. random(15) } .. (whole and ", fi = 1" or "")
  partly(scope, one_in(2) and ON or nil, function(d)
    scope:line("v_mov_b32_dpp(%s, %s, { %s, row_mask = %d })", d, x, how, pick { 15, 15, 5, 10 })
  end)
end)

local function write_half(scope, d, half)
  local x = scope:source("v", 1)
  if scope.kernel.target.has_halves then
    scope:line("v_mov_b16(%s.%s, %s.%s)", d, half == 0 and "l" or "h", x, pick { "l", "h" })
  else
    scope:line('v_mov_b32_sdwa(%s, %s, { dst_sel = "WORD_%d", dst_unused = "UNUSED_PRESERVE" })', d, x, half)
  end
end

kind(simple, 2, function(scope)
  partly(scope, ON, function(d)
    write_half(scope, d, random(0, 1))
  end)
end)

kind(simple, 1, function(scope)
  local variable, half = scope:declare("v", 1), random(0, 1)
  write_half(scope, Scope.part(variable), half)
  statements(scope, random(0, 1))
  write_half(scope, Scope.part(variable), 1 - half)
  scope:wrote(scope:show(variable))
end)

-- Control flow --------------------------------------------------------------------------------------------------------

---Fills the two sides of a branch, often around a new variable that little else keeps live. It may be written before
---the branch, on either side, or both; and read on a side, by its own lanes or by others, or after the branch.
---`open`, `between` and `close` are the lines around the sides. Without `between` there is only one.
local function sides(scope, changes, open, between, close)
  local variable = not one_in(4) and scope:declare(one_in(5) and "s" or "v", pick { 1, 1, 2 })
  local x = variable and Scope.part(variable)
  local function side(inner)
    if x and one_in(2) then
      overwrite_dead(inner)
    end
    if x and not one_in(3) then
      inner:load(x)
    end
    if x and x.file == "v" and inner:level(x) == ALL and one_in(2) then
      local d = inner:declare("s", 2)
      for index = 0, 1 do
        inner:call("v_readlane_b32", Scope.part(d, index, 1), Scope.part(variable, 0, 1), any_lane(scope))
      end
      inner:store(Scope.part(d))
    elseif x and inner:level(x) >= SOME and one_in(2) then
      inner:store(x)
    end
    return block(inner)
  end
  if x and not one_in(3) then
    scope:load(x)
    overwrite_dead(scope)
  end
  scope:line("%s", open)
  local first, second = side(scope:inner(changes)), scope:inner(changes)
  if between then
    scope:line("%s", between)
    for key in pairs(second.runs_both and first.known or {}) do
      second.known[key] = second.known[key] or scope.kernel.crosses[key] and SOME or nil
    end
    side(second)
  end
  scope:line("%s", close)
  scope:join(first, second)
  if x and scope:level(x) >= SOME and one_in(2) then
    scope:store(x)
  end
  return x and one_in(3) and scope:show(variable)
end

kind(compound, 8, function(scope)
  local file = any_file()
  local test = one_in(3) and (file == "v" and mask_source(scope) or scope:flag "scc") or condition(scope, file)
  local leaves = file == "v" and scope.leaves == "s" and "" or scope.leaves
  local changes = { is_full = scope.is_full and file == "s", runs_both = file == "v", leaves = leaves }
  changes.is_widened = file == "s" and scope.is_widened or false
  local open = ("std.when(%s, function()"):format(type(test) == "table" and test.text or test)
  sides(scope, changes, open, not one_in(3) and "end, function()", "end)")
end)

-- `leaves` is "v" where any lanes may leave a loop, and "s" where only the whole wave may.
kind(simple, 6, function(scope)
  if scope.leaves == "v" or scope.leaves == "s" then
    scope:line("std.leave_if(%s)", condition(scope, scope.leaves == "v" and any_file() or "s"))
  end
end)

kind(compound, 4, function(scope)
  local file = any_file()
  local counter, carried = scope:declare(file, 1), one_in(2) and scope:declare(any_file(), 1)
  local limit = random(2, 3)
  if one_in(2) then
    local x = scope:source(file, 1)
    limit = scope:call("std.band", Scope.part(scope:declare(file, 1)), x, 3)
  end
  local inner = scope:inner { is_full = scope.is_full and file == "s", leaves = file }
  local is_counted = one_in(2)
  counter.is_constant = true
  local i = scope:wrote(inner:wrote(inner:show(counter), scope.is_full and ALL or nil))
  if is_counted then
    scope:line("std.for_each(%s, 0, %s, function()", i, limit)
  else
    scope:line("std.mov(%s, 0)", i)
    scope:line('std.loop_while(%s, "<", %s, function()', i, limit)
  end
  if carried then
    -- It is read before it is written, in all rounds but the first.
    statements(inner, random(0, 1))
    inner:line('std.when(%s, ">", 0, function()', i)
    local later = inner:inner { is_full = false, leaves = file }
    later:store(later:wrote(later:show(carried)))
    block(later)
    inner:line "end)"
  end
  block(inner)
  if carried then
    inner:call("std.add", Scope.part(carried), inner:source(carried.file, 1), 1)
    block(inner)
    scope:show(carried)
  end
  if not is_counted then
    inner:line("std.add(%s, %s, 1)", i, i)
  end
  scope:line "end)"
  scope:join(scope, inner)
  scope:show(counter)
end)

kind(compound, 1, function(scope)
  scope:line "std.scope(function()"
  scope.known = block(scope:inner {}).known
  scope:line "end)"
end)

kind(compound, 1, function(scope)
  local flag = pick { "scc", "std.vcc" }
  if scope:flag(flag) then
    local past = scope:name "past"
    scope:line("local %s = label()", past)
    scope:line("%s(%s)", flag == "scc" and "s_cbranch_scc0" or "s_cbranch_vccz", past)
    scope:line "std.scope(function()"
    scope:join(scope, block(scope:inner {}))
    scope:line("end) place(%s)", past)
  end
end)

-- EXEC by hand --------------------------------------------------------------------------------------------------------

local function on_masks(scope, name)
  return ("s_%s_b%d"):format(name, scope.kernel.target.wave_size)
end

local function save_exec(scope)
  return scope:call(on_masks(scope, "mov"), Scope.part(scope:declare("s", mask_size(scope))), "std.exec")
end

local function restoring(scope, saved)
  return ("end) %s(std.exec, %s)"):format(on_masks(scope, "mov"), saved.text)
end

-- Some operations need a lane, so where none would be left all stay on.
kind(compound, 5, function(scope)
  local scc = scope:flag("scc", true)
  if scc then
    local mask, saved = mask_source(scope), save_exec(scope)
    local function narrowing(name, x)
      local format = "%s(std.exec, std.exec, %s) %s(std.exec, std.exec, %s) std.scope(function()"
      return format:format(on_masks(scope, name), x.text, on_masks(scope, "cselect"), saved.text)
    end
    scope:wrote(scc)
    local changes = { is_full = false, runs_both = true, leaves = "" }
    local between = one_in(2) and "end) " .. narrowing("xor", saved)
    sides(scope, changes, narrowing("and", mask), between, restoring(scope, saved))
  end
end)

kind(compound, 3, function(scope)
  if not scope.is_full then
    local saved, inner = save_exec(scope), scope:inner { is_full = true, is_widened = true, leaves = "", streams = {} }
    for key, level in pairs(inner.known) do
      inner.known[key] = level == ON and SOME or level
    end
    scope:line("%s(std.exec, everyone) std.scope(function()", on_masks(scope, "mov"))
    scope:join(block(inner), inner)
    scope:line(restoring(scope, saved))
  end
end)

-- Streams -------------------------------------------------------------------------------------------------------------

---@return table stream  with the `known` at its end
local function capture(scope, changes)
  local name = scope:name "stream"
  changes.is_full, changes.leaves, changes.streams, changes.is_straight = false, "", {}, one_in(2)
  scope:line("local %s = std.capture(function()", name)
  local inner = block(scope:inner(changes))
  scope:line "end)"
  return { name = name, known = inner.known, may_repeat = changes.is_straight }
end

kind(compound, 3, function(scope)
  table.insert(scope.streams, capture(scope, {}))
end)

-- A label is placed once, so only a stream without any is emitted again.
kind(simple, 6, function(scope)
  local stream = scope.streams[1] and pick(scope.streams)
  if stream and (stream.may_repeat or not stream.is_emitted) then
    emit(scope, stream)
  end
end)

-- Each variable is one stream's own, or is only read. A stream reads its own flag only once it has written it.
kind(compound, 2, function(scope)
  local count, owners, streams, names, ratio = random(2, 3), {}, {}, {}, {}
  for index, variable in ipairs(scope.variables) do
    owners[index] = variable.is_constant and 0 or random(0, count)
  end
  for number = 1, count do
    local view = scope:inner { variables = {}, indent = scope.indent }
    for index, variable in ipairs(scope.variables) do
      if owners[index] == number or owners[index] == 0 then
        local part = view:show(setmetatable({ is_constant = owners[index] == 0 }, { __index = variable }))
        for _, key in ipairs(variable.is_flag and owners[index] == number and part or {}) do
          view.known[key] = nil
        end
      end
    end
    streams[number] = capture(view, {})
    names[number], ratio[number] = streams[number].name, random(3)
  end
  local counts = one_in(2) and (", { %s }"):format(table.concat(ratio, ", ")) or ""
  scope:line("emit(%s)", maybe_mended(("std.interleave({ %s }%s)"):format(table.concat(names, ", "), counts)))
  for _, stream in ipairs(streams) do
    take_in(scope, stream)
  end
end)

-- The whole -----------------------------------------------------------------------------------------------------------

---Low registers, which the library would like to have too. Those below them hold the arguments and the id.
local function add_numbered(scope, file, first)
  for _ = 1, random(0, 2) do
    local name, count = scope:name "n", random(2)
    local range = ("%s(%d, %d)"):format(file, first, first + count - 1)
    scope:line(
      "local %s = %s",
      name,
      scope.kernel.share_by_hand > 0 and ("std.fix(%q, %s)"):format(name, range) or range
    )
    scope:show { name = name, file = file, count = count }
    first = first + 2
  end
end

---@param seed integer
---@param target tests.PropertyTarget
---@return tests.RandomKernel
return function(seed, target)
  math.randomseed(seed)
  local size = target.wave_size
  local kernel = { target = target, lines = {}, rows = 0, names = 0, budget = STATEMENTS, crosses = {} }
  kernel.seed, kernel.name = seed, "k" .. seed
  kernel.group_size, kernel.is_bare = pick { size, size, random(5, size - 1), size + random(9) }, one_in(8)
  kernel.is_mended = one_in(2)
  kernel.share_by_hand = kernel.is_bare and 1 or pick { 0, 0, 0.3 }
  local scope = Scope.new(kernel)
  add_numbered(scope, "v", 2)
  add_numbered(scope, "s", 8)
  scope:line("local at, everyone = %s, %s", scope:declare("v", 1).name, scope:declare("s", size // 32).name)
  scope:line "std.shl(at, k.item_id_x, 4)"
  scope:line("%s(everyone, std.exec)", on_masks(scope, "mov"))
  scope:wrote(scope:show { name = "std.exec", file = "s", count = size // 32, is_constant = true, is_dull = true })
  scope:wrote(scope:show { name = "k.item_id_x", file = "v", count = 1, is_dull = true })
  local vcc = scope:show { name = "std.vcc", file = "s", count = size // 32, is_flag = true }
  local scc = scope:show { name = "scc", file = "scc", count = 1, is_flag = true }
  for _, file in ipairs { "v", "s", "v" } do
    scope:load(scope:result(file, random(2)))
  end
  -- Outside a kernel a flag is kept only from its first write on, which in a loop would be too late.
  if kernel.is_bare or one_in(2) then
    scope:call("std.compare", vcc, condition(scope, "v"))
    scope:call("std.compare", scc, condition(scope, "s"))
  end
  while kernel.budget > 0 do
    statements(scope, 1)
  end
  emit_rest(scope, 1)
  scope:store_from(1)
  return kernel
end
