-- Follows the links of the manual's pages, and runs their examples. The words after a fence say what is done with its
-- block:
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

local SHELLS = {
  ["docs/gemm.md"] = installed.shell,
  ["docs/library.md"] = installed.shell,
  ["README.md"] = installed.shell,
  ["docs/python.md"] = installed.shell,
  ["docs/simulator.md"] = installed.shell,
  ["docs/timing.md"] = installed.shell,
  ["docs/tutorial.md"] = with_busted,
}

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

local function read(path)
  local file <close> = assert(io.open(path))
  return file:read "a"
end

local function prose_of(page)
  return (("\n" .. read(page)):gsub("\n *```.-\n *```", ""))
end

-- As GitHub names a heading.
local function has_anchor(page, anchor)
  for heading in prose_of(page):gmatch "\n#+ ([^\n]+)" do
    if heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-") == anchor then
      return true
    end
  end
  return false
end

local function broken_links(page)
  local broken = {}
  for link in prose_of(page):gsub("`[^`\n]*`", ""):gmatch "%]%(([^)]*)%)" do
    if not link:find "^https?://" then
      local name, anchor = link:match "^([^#]*)#?(.*)"
      local path = name == "" and page or page:gsub("[^/]*$", "") .. name
      local file <close> = io.open(path)
      if not file or anchor ~= "" and not has_anchor(path, anchor) then
        broken[#broken + 1] = link
      end
    end
  end
  return broken
end

local pages <close> = assert(io.popen "ls *.md docs/*.md")
for page in pages:lines() do
  describe(page, function()
    it("has links that lead to files and headings", function()
      assert.same({}, broken_links(page))
    end)

    if page ~= "README.md" then
      it("has a link in the README", function()
        assert.is_truthy(read("README.md"):find("](" .. page .. ")", 1, true))
      end)
    end

    local text, files = read(page), {}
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
