-- Runs the examples of README.md and docs/*.md. The words after a fence say what is done with its block:
--
--   ```asm              it must assemble for gfx900, with no diagnostic
--   ```asm cpu=NAME     the same for that target; `lua cpu=NAME` is a generator
--   ```LANG file=NAME   it is a file for the blocks that follow on the page
--   ```console          each line after "$ " is run among those files. What it prints, to either stream, must be the
--                       lines below it, apart from the amount of white space
--
-- Any other block is left alone.

local command = require "tests.support.command"
local installed = require "tests.support.installed"

-- busted lies on Lua's own paths.
local function with_busted(lines, files)
  return installed.shell('LUA_PATH="$LUA_PATH;;" LUA_CPATH="$LUA_CPATH;;"\n' .. lines, files)
end

local SHELLS =
  { ["docs/library.md"] = installed.shell, ["docs/simulator.md"] = installed.shell, ["docs/tutorial.md"] = with_busted }

local function squeeze(text)
  return (("\n" .. text .. "\n"):gsub("[ \t]+", " "):gsub(" ?\n%s*", "\n"))
end

local function check_source(files, name, source, cpu)
  local all = { [name] = source }
  for path, text in pairs(files) do
    all[path] = all[path] or text
  end
  local run = command.run(("-mcpu=%s -filetype=null %s"):format(cpu, name), all)
  assert.equal("", run.stderr)
  assert.equal(0, run.status)
end

local function check_console(shell, files, transcript)
  local commands, printed = {}, {}
  for line in transcript:gmatch "[^\n]+" do
    local typed = line:match "^%$ (.*)"
    table.insert(typed and commands or printed, typed or line)
  end
  assert.is_true(#commands > 0)
  local run = shell(("{\n%s\n} 2>&1"):format(table.concat(commands, "\n")), files)
  assert.equal(squeeze(table.concat(printed, "\n")), squeeze(run.stdout))
end

local pages <close> = assert(io.popen "ls README.md docs/*.md")
for page in pages:lines() do
  describe(page, function()
    local file <close> = assert(io.open(page))
    local text, files = file:read "a", {}
    for at, language, words, block in text:gmatch "\n()```(%w*)([^\n]*)\n(.-\n)```" do
      local title = ("has a working example at line %d"):format(select(2, text:sub(1, at):gsub("\n", "")) + 1)
      local name, cpu = words:match "file=(%S+)", words:match "cpu=(%S+)"
      local known = files
      if name then
        files = { [name] = block }
        for path, earlier in pairs(known) do
          files[path] = files[path] or earlier
        end
      elseif language == "console" then
        it(title, function()
          check_console(SHELLS[page] or command.shell, known, block)
        end)
      elseif language == "asm" or cpu then
        it(title, function()
          check_source(known, language == "lua" and "example.lua" or "example.s", block, cpu or "gfx900")
        end)
      end
    end
  end)
end
