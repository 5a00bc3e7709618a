-- Usage: lua5.4 tests/coverage/lines.lua reset|report BUILD
-- Clears the counts of a build for coverage, or prints the share of lines that ran. See hook.c for how Lua is counted.

local action, build = ...
local LUAC = os.getenv "LUAC" or arg[-1]:gsub("lua([^/]*)$", "luac%1")

local function output_of(format, ...)
  local pipe = assert(io.popen(format:format(...)))
  local text = pipe:read "a"
  assert(pipe:close())
  return text
end

local function read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

local function lua_sources()
  return output_of("find lua/tideasm.lua lua/tideasm stdlib -name '*.lua'"):gmatch "%S+"
end

---The files of marks of a source: under the name that it has when embedded, and when it is read from disk.
local function marks_of(path)
  local name = path:gsub("^lua/", "")
  return { build .. "/marks/" .. name:gsub("^[^/]+", "<%0>"), build .. "/marks/" .. name }
end

local function reset()
  output_of("rm -rf '%s/marks' && find '%s' -name '*.gcda' -delete", build, build)
  for path in lua_sources() do
    for _, marks in ipairs(marks_of(path)) do
      output_of("mkdir -p '%s'", marks:match "^.*/")
      local file <close> = assert(io.open(marks, "wb"))
      assert(file:write((read(path):gsub("[^\n]*\n", "\0"))))
    end
  end
end

---@alias Tally { run: integer, all: integer, missed: integer[] }

---@param tally Tally
local function count(tally, line, has_run)
  tally.all, tally.run = tally.all + 1, tally.run + (has_run and 1 or 0)
  tally.missed[#tally.missed + 1] = not has_run and line or nil
end

local function new_tally()
  return { run = 0, all = 0, missed = {} }
end

---A line counts if it has code, other than the return that Lua adds at the end of a function.
local function lua_tallies()
  local tallies = {}
  for path in lua_sources() do
    local has_code, tally, number = {}, new_tally(), 0
    for line, opcode in output_of("%s -p -l %s", LUAC, path):gmatch "\n\t%d+\t%[(%d+)%]\t(%w+)" do
      has_code[tonumber(line)] = has_code[tonumber(line)] or opcode ~= "VARARGPREP"
    end
    local embedded, on_disk = read(marks_of(path)[1]), read(marks_of(path)[2])
    for text in io.lines(path) do
      number = number + 1
      if has_code[number] and not text:find "^%s*end$" then
        count(tally, number, embedded:byte(number) + on_disk:byte(number) > 0)
      end
    end
    tallies[path] = tally
  end
  return tallies
end

---A header's line has run if it has in any of the files that include it.
local function c_tallies()
  local has_run, lines = {}, nil
  local listing = output_of("find '%s/src' -name '*.gcno' | xargs %s -t 2>/dev/null", build, os.getenv "GCOV" or "gcov")
  for times, number, text in listing:gmatch "\n? *([^:\n]*): *(%d+):([^\n]*)" do
    local path = number == "0" and text:match "^Source:(.*)"
    if path then
      lines = has_run[path] or {}
      has_run[path] = path:find "^src/" and lines or nil
    elseif times ~= "-" then
      lines[tonumber(number)] = lines[tonumber(number)] or times:find "^%d" ~= nil
    end
  end
  local tallies = {}
  for path, found in pairs(has_run) do
    tallies[path] = new_tally()
    for number = 1, select(2, read(path):gsub("\n", "")) do
      if found[number] ~= nil then
        count(tallies[path], number, found[number])
      end
    end
  end
  return tallies
end

local function show(name, tally)
  return ("%-44s %6d of %6d lines  %5.1f%%"):format(
    name,
    tally.run,
    tally.all,
    100 * tally.run / math.max(tally.all, 1)
  )
end

local function report()
  local details = {}
  for _, language in ipairs { { "C", c_tallies() }, { "Lua", lua_tallies() } } do
    local total = new_tally()
    for path, tally in pairs(language[2]) do
      total.run, total.all = total.run + tally.run, total.all + tally.all
      table.insert(details, show(path, tally) .. "  " .. table.concat(tally.missed, " ") .. "\n")
    end
    print(show(language[1], total))
  end
  table.sort(details)
  local file <close> = assert(io.open(build .. "/lines.txt", "w"))
  assert(file:write(table.concat(details)))
  print(("Each file, with its lines that did not run: %s/lines.txt"):format(build))
end

assert(({ reset = reset, report = report })[action], "the action is reset or report")()
