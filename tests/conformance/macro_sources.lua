-- Random sources that lean on macros, repetitions and conditionals. Most are sound, and some have one fault put in.
-- Every name ends in the source's seed, so that sources can be joined. Nothing that docs/compatibility.md lists as a
-- deliberate difference is generated.

local random = math.random

local MOST_LINES = 400 -- roughly, that one call or repetition expands to
local MOST_DEPTH = 3 -- of blocks within one body

local function pick(list)
  return list[random(#list)]
end

local function one_in(count)
  return random(count) == 1
end

local function with(scope, changes)
  return setmetatable(changes, { __index = scope })
end

local function joined(first, second)
  return table.move(second, 1, #second, #first + 1, { table.unpack(first) })
end

-- A scope has `source`, which is shared: its lines, symbols, macros and cost so far. It also has `numbers`, the texts
-- that stand for a number there; `lists`, those for a vararg; `rounds`, how often it is run; `depth`; `rank`, below
-- which it may call macros; and `in_body`.

local function new_name(scope, stem)
  local source = scope.source
  source.names = source.names + 1
  return ("%s%d_%d"):format(stem, source.names, source.seed)
end

local COMMENTS = { " ; .endif", " // .endm \\x", " /* .endr */", " /* two\n.endm lines */", " ; it's /* open", "  " }

local function marks_block(text)
  for _, start in ipairs { ".if", ".else", ".end", ".macro", ".rept", ".irp" } do
    if text:lower():sub(1, #start) == start then
      return true
    end
  end
end

local function line(scope, text)
  local before = one_in(25) and pick { "/* .if 0\n.else */ ", "/**/", "\n", "# .rept 2\n" } or pick { "", "  ", "\t" }
  local after = one_in(8) and pick(COMMENTS) or ""
  -- In text that it skips or saves, llvm-mc overlooks a directive behind a block comment. It also refuses one after
  -- the end of a body, and takes one after .ifc for part of the text.
  before = marks_block(text) and before:find "^/" and "" or before
  after = (text:find "^%.end[mr]" or text:find "^%.ifn?c ") and after:find "^ /%*" and "" or after
  table.insert(scope.source.lines, before .. text .. after)
  scope.source.cost = scope.source.cost + scope.rounds
end

local function term(scope)
  local kind = random(4)
  return kind <= 2 and scope.numbers[1] and pick(scope.numbers)
    or kind == 3 and pick(scope.source.symbols)
    or tostring(random(0, 9))
end

local function expression(scope, blank)
  blank = blank or pick { "", " " }
  local kind = random(5)
  if kind <= 2 then
    return term(scope)
  end
  -- Under .altmacro, an & straight after a parameter would be dropped.
  local operator = pick { "+", "-", "*", " &", "|", "^", "==", "!=", "<", ">=", " &&" }
  return (kind == 3 and "(%s)" or "%s"):format(table.concat({ term(scope), operator, term(scope) }, blank))
end

local function argument(scope, is_alternate)
  local kind = random(8)
  if is_alternate and kind <= 3 then
    return kind == 1 and "<" .. term(scope) .. " + 1>" or "%(" .. expression(scope) .. ")&15"
  end
  return kind == 4 and '"' .. term(scope) .. ' + 2"' or kind == 5 and "(" .. expression(scope) .. ")" or term(scope)
end

local statements = {}

local function block(scope, most)
  for _ = 1, random(most) do
    local kinds = scope.depth < MOST_DEPTH and statements.any or statements.simple
    statements[pick(kinds)](scope)
  end
end

statements.simple = { "data", "data", "instruction", "assignment", "label", "call", "call", "call" }
statements.any = joined(statements.simple, { "conditional", "conditional", "dead", "rept", "irp", "exit", "inner" })

function statements.data(scope)
  local text = scope.lists[1] and one_in(2) and "0, " .. pick(scope.lists) or expression(scope)
  if text:find "^0, " then
    line(scope, ".ifnb " .. text:sub(4))
    line(scope, ".quad " .. text)
    return line(scope, ".endif")
  end
  line(scope, one_in(6) and ('.ascii "%s;/*"\n.p2align 2, 1'):format(term(scope)) or ".quad " .. text)
end

function statements.instruction(scope)
  local form = pick { "s_mov_b32 s%d, (%s)&255", "v_add_u32 v0, (%d+%s)&63, v1", "v_mov_b32 v[(%d+%s)&63], v2" }
  line(scope, form:format(random(0, 9), expression(scope)))
end

function statements.assignment(scope)
  line(scope, pick({ "%s = (%s)&1023", ".set %s, (%s)&1023" }):format(pick(scope.source.symbols), expression(scope)))
end

function statements.label(scope)
  local is_unique = scope.serial and one_in(2)
  local name = is_unique and new_name(scope, ".L") .. "_" .. scope.serial or "1"
  line(scope, name .. ": s_nop 0")
  line(scope, "s_cbranch_scc0 " .. (is_unique and name or "1b"))
end

local function arguments_for(scope, macro, is_alternate)
  local texts, by_keyword = {}, false
  for _, parameter in ipairs(macro.parameters) do
    if parameter.is_vararg then
      for _ = 1, by_keyword and 0 or random(0, 3) do
        table.insert(texts, term(scope))
      end
      return table.concat(texts, ", ")
    elseif parameter.has_default and one_in(3) then
      by_keyword = by_keyword or one_in(2)
      texts[#texts + 1] = not by_keyword and "" or nil
    else
      by_keyword = by_keyword or one_in(6)
      table.insert(texts, (by_keyword and parameter.name .. "=" or "") .. argument(scope, is_alternate))
    end
  end
  local text = table.concat(texts, ", ")
  return one_in(4) and not (", " .. text):find "[,=] ?[,%%<]" and text:gsub(", ", " ") or text
end

---Calls a macro, at times often enough for it to be compiled, and with the same arguments for them to be cached.
local function call(scope, macro)
  local is_alternate = macro.is_alternate or one_in(8)
  local count = math.min(pick { 1, 1, 2, 7 }, MOST_LINES // (scope.rounds * macro.cost))
  local text
  for _ = 1, count do
    text = text and not one_in(3) and text or macro.name .. " " .. arguments_for(scope, macro, is_alternate)
    line(scope, is_alternate and ".altmacro\n" .. text .. "\n.noaltmacro" or text)
    scope.source.cost = scope.source.cost + scope.rounds * macro.cost
    if one_in(4) then
      statements.assignment(scope)
    end
  end
end

function statements.call(scope)
  if scope.rank == 1 then
    return statements.data(scope)
  end
  call(scope, scope.source.macros[random(scope.rank - 1)])
end

local function condition(scope)
  local kind = random(8)
  if kind == 1 then
    return pick { ".ifdef ", ".ifndef " } .. (one_in(2) and pick(scope.source.symbols) or "never_defined")
  elseif kind == 2 then
    return pick { ".ifb ", ".ifnb " } .. (scope.lists[1] or one_in(2) and term(scope) or "")
  elseif kind == 3 then
    return pick({ ".ifc %s,%s", ".ifnc %s, %s", '.ifeqs "%s", "%s"', '.ifnes "%s","%s"' }):format(
      term(scope),
      term(scope)
    )
  end
  return pick { ".if ", ".if ", ".ifeq ", ".ifne ", ".ifgt ", ".ifle ", ".iflt ", ".ifge ", ".IF " }
    .. expression(scope)
end

function statements.conditional(scope)
  local inner = with(scope, { depth = scope.depth + 1 })
  line(scope, condition(scope))
  block(inner, 2)
  for _ = 1, random(0, 3) // 2 do
    line(scope, ".elseif " .. expression(scope))
    block(inner, 2)
  end
  if one_in(2) then
    line(scope, ".else")
    block(inner, 2)
  end
  line(scope, ".endif")
end

-- stylua: ignore
local JUNK = {
  "not an instruction", "v_add_f32 ,,, )(", ".unknown 1 2", '.error "dead"', ".err", "\\nothing \\() @ ?", "= 3",
  ".if undefined(\n.else\njunk\n.endif", ".purgem nothing", ".altmacro", '.ascii ".endif"', "/*\n.endif\n*/", ".end",
  ".rept -1\n.endr", ".macro 1 2\n.endm", '.include "nowhere"', ".ifc\n.elseif\n.endif", "0x 1e+ 09", ".exitm",
}

function statements.dead(scope)
  line(scope, pick { ".if 0", ".if 1\n.else", ".ifdef never_defined", ".if 1\n.elseif nonsense(" })
  for _ = 1, random(3) do
    line(scope, pick(JUNK))
  end
  line(scope, ".endif")
end

local function repetition(scope, head, rounds, numbers)
  line(scope, head)
  rounds = scope.rounds * math.max(rounds, 1)
  numbers = joined(scope.numbers, numbers)
  block(with(scope, { depth = scope.depth + 1, rounds = rounds, numbers = numbers, in_body = true, serial = false }), 3)
  line(scope, ".endr")
end

local function rounds_for(scope)
  return math.min(pick { 1, 2, 3, 9, 12 }, math.max(MOST_LINES // 8 // scope.rounds, 1))
end

function statements.rept(scope)
  local rounds = rounds_for(scope)
  local count = one_in(3) and ("(%s)&%d"):format(expression(scope), rounds) or rounds
  repetition(scope, ".rept " .. count, rounds, { "\\+" })
end

function statements.irp(scope)
  local name, values, by_character = new_name(scope, "i"), {}, one_in(3)
  for index = 1, rounds_for(scope) do
    values[index] = by_character and random(0, 9) or argument(scope, false)
  end
  local head = (by_character and ".irpc %s, %s" or ".irp %s, %s"):format(
    name,
    table.concat(values, by_character and "" or ", ")
  )
  if scope.lists[1] and one_in(2) then
    head = (".irp %s, 1, %s"):format(name, pick(scope.lists))
  end
  repetition(scope, head, math.max(#values, 4), { "\\" .. name, "\\" .. name })
end

function statements.exit(scope)
  if not scope.in_body then
    return statements.assignment(scope)
  end
  line(scope, condition(scope))
  line(scope, ".exitm")
  line(scope, ".endif")
end

local function new_macro(scope)
  local macro = { name = new_name(scope, pick { "m", ".m", "M" }), parameters = {}, is_alternate = one_in(6) }
  for index = 1, random(0, 4) do
    macro.parameters[index] = { name = new_name(scope, "p"), has_default = one_in(3) }
  end
  if one_in(4) then
    table.insert(macro.parameters, { name = new_name(scope, "rest"), is_vararg = true })
  end
  return macro
end

---Writes a definition. A macro that is defined again keeps its parameters, but not their defaults.
local function define(scope, macro)
  local texts, numbers, lists = {}, joined(scope.numbers, { "\\@", "\\+" }), {}
  for index, parameter in ipairs(macro.parameters) do
    local name = parameter.name
    local suffix = parameter.has_default and "=" .. argument(scope, false) or one_in(4) and ":req" or ""
    texts[index] = name .. (parameter.is_vararg and ":vararg" or suffix)
    if parameter.is_vararg then
      lists[1] = "\\" .. name
    else
      numbers = joined(
        numbers,
        { "\\" .. name, "\\" .. name .. "\\()", macro.is_alternate and name .. pick { "", "&" } or "\\" .. name }
      )
    end
  end
  line(scope, (".macro %s %s"):format(macro.name, table.concat(texts, pick { ", ", ",", " " })))
  local source, before = scope.source, scope.source.cost
  local serial = not scope.in_body and "\\@"
  local changes = { numbers = numbers, lists = lists, depth = scope.depth + 1, in_body = true, serial = serial }
  block(with(scope, changes), 5)
  macro.cost, source.cost = math.max((source.cost - before) // scope.rounds, macro.cost or 1), before
  line(scope, pick { ".endm", ".endm", ".endmacro" })
end

---A macro that lives for a few lines, perhaps within another.
function statements.inner(scope)
  local macro = new_macro(scope)
  define(scope, macro)
  call(scope, macro)
  line(scope, ".purgem " .. macro.name)
end

local function count_down(scope)
  local name = new_name(scope, "down")
  line(scope, (".macro %s n, sum=0\n.if \\n > 0\n%s (\\n-1), (\\sum+\\n)\n.exitm\n.endif"):format(name, name))
  line(scope, (".quad \\sum, \\@\n.endm\n%s %d"):format(name, random(0, 8)))
end

-- stylua: ignore
local FAULTS = {
  ".endm", ".endr", ".endif", ".else", ".exitm", ".purgem nothing", ".macro MACRO\n.endm", ".purgem MACRO\nMACRO",
  "MACRO nobody=1", "MACRO 1, 2, 3, 4, 5, 6", "MACRO", "MACRO (1", ".rept -1\n.endr", ".rept never_defined\n.endr",
  ".macro twice a, a\n.endm", ".macro late a:vararg, b\n.endm", ".macro odd a:maybe\n.endm", ".irp\n.endr",
  ".if 1\n.else\n.else\n.endif", ".if\n.endif", ".ifeqs a, b\n.endif", ".quad \\nothing", '.error "live"',
}
local UNCLOSED = { ".macro open", ".rept 2", ".if 1", ".if 0", ".irp x, 1", "/* open" }

---@param seed integer
---@return string
return function(seed)
  math.randomseed(seed)
  local source = { seed = seed, lines = {}, symbols = {}, macros = {}, names = 0, cost = 0 }
  local scope = { source = source, numbers = {}, lists = {}, rounds = 1, depth = 0, rank = 1 }
  for index = 1, 3 do
    source.symbols[index] = new_name(scope, "x")
    line(scope, source.symbols[index] .. " = " .. random(0, 9))
  end
  for rank = 1, random(2, 4) do
    source.macros[rank] = new_macro(scope)
    define(scope, source.macros[rank])
    scope.rank = rank + 1
  end
  for _ = 1, random(2, 5) do
    block(scope, 3)
    call(scope, pick(source.macros))
    if one_in(3) then
      local rank = random(#source.macros)
      line(scope, ".purgem " .. source.macros[rank].name)
      define(with(scope, { rank = rank }), source.macros[rank])
    elseif one_in(8) then
      count_down(scope)
    end
  end
  if one_in(40) then
    line(scope, pick(UNCLOSED))
  elseif one_in(8) then
    local fault = pick(FAULTS):gsub("MACRO", pick(source.macros).name)
    -- Within a block, a word that closes or divides one would pair with a directive of another body or branch.
    local is_loose = fault:find "^%.e[nl]" or fault:find "%.else"
    table.insert(source.lines, is_loose and #source.lines + 1 or random(#source.lines), fault)
  end
  return table.concat(source.lines, "\n") .. "\n"
end
