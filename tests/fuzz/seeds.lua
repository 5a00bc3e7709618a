-- Usage: lua5.4 tests/fuzz/seeds.lua FOLDER FILE...
-- Makes the fuzzers' first inputs in FOLDER/seeds, and their dictionary, from the sources and scripts that the files
-- are or quote, and from the cases of `tideasm gen`.

local tideasm = require "tideasm"

local gen = require "tideasm.gen"
local input = require "tests.fuzz.input"

local folder = arg[1]

local CPUS = { "gfx600", "gfx700", "gfx803", "gfx900", "gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250" }
local KERNEL_CPUS = { "gfx900", "gfx942", "gfx1100", "gfx1201" }
local BATCHES, BATCH_SIZE, LARGEST = 12, 8, 12000

local counts, known = {}, {}

local function write(path, bytes)
  local file <close> = assert(io.open(folder .. "/" .. path, "wb"))
  assert(file:write(bytes))
end

local function add(target, bytes)
  if not counts[target] then
    assert(os.execute(("rm -rf '%s/seeds/%s' && mkdir -p '%s/seeds/%s'"):format(folder, target, folder, target)))
  end
  if #bytes <= LARGEST and not known[target .. bytes] then
    counts[target], known[target .. bytes] = (counts[target] or 0) + 1, true
    write(("seeds/%s/%d"):format(target, counts[target]), bytes)
  end
end

local function add_code_object(bytes)
  add("elf", bytes)
  add("loader", bytes)
  for _, section in ipairs(assert(require("tideasm.binary").read_elf(bytes)).sections) do
    for _, note in ipairs(section.name == ".note" and require("tideasm.hsa").notes(section.bytes) or {}) do
      local value = require("tideasm.hsa.msgpack").decode(note.contents)
      add("msgpack", note.contents)
      add("metadata", value and require("tideasm.hsa.yaml").encode(value) or "")
    end
  end
end

local function build(text, is_script, cpu, filetype)
  local unit = tideasm.new { cpu = cpu, script_seconds = 0.1, script_memory = 16, print = function() end }
  local finished, output = pcall(unit.output, unit[is_script and "script" or "asm"](unit, text), filetype)
  return finished and output
end

local function add_text(text)
  local is_script = load(text) ~= nil
  local is_kernel = text:find "kernel" and #text < LARGEST
  for _, cpu in ipairs(is_kernel and KERNEL_CPUS or { "gfx900" }) do
    local object = not text:find "%d%d%d%d%d%d" and build(text, is_script, cpu, "obj")
    if object or cpu == "gfx900" then
      add(is_script and "script" or "source", input.join(cpu, text))
    end
    if object and not is_script then
      add("checker", input.join(cpu, text))
      add("elf", object)
    end
    local linked = object and is_kernel and build(text, is_script, cpu, "hsaco")
    if linked then
      add_code_object(linked)
      add("checker", input.join(cpu, tideasm.disassemble(linked)))
    end
  end
  if text:find "RUN:" then
    add("update", text)
  end
  add("metadata", text:match "%.amdgpu_metadata\n(.-)%.end_amdgpu_metadata" or "")
end

-- What a file quotes: the blocks of a page; the long strings of a spec, and its short ones that look like code.
local function add_quoted(text)
  for block in text:gmatch "\n```[al][su][ma][^\n]*\n(.-)```" do
    add_text(block)
  end
  for _, block in text:gmatch "%[(=*)%[(.-)%]%1%]" do
    add_text(block)
  end
  for literal in text:gmatch '"[^"\n]*"' do
    local quoted = (literal:find "\\n" or literal:find '^"[%a_.]+%b()"') and load("return " .. literal)
    if quoted then
      add_text(quoted())
    end
  end
end

-- A lit test of each kind, with and without its checks.
local function add_test(cpu, line, bytes)
  for flags, case in pairs {
    ["-show-encoding %s"] = line,
    ["%s 2>&1"] = line .. " v0",
    ["-disassemble %s"] = bytes:gsub(".", function(byte)
      return ("0x%02x,"):format(byte:byte())
    end),
  } do
    local run = "// RUN: %sllvm-mc -triple=amdgcn -mcpu=%s %s | FileCheck %%s\n%s\n"
    local text = run:format(flags:find "&" and "not " or "", cpu, flags, case)
    add("update", text)
    add("update", select(2, pcall(require "tideasm.gen.update", "in.s", text, {}, print)))
  end
end

local words = {}
for index = 2, #arg do
  local file <close> = assert(io.open(arg[index], "rb"))
  local path, text = arg[index], file:read "a"
  if path:find "^examples/" or path:find "%.inc$" then
    add_text(text)
  elseif path:find "%.md$" or path:find "_spec%.lua$" then
    add_quoted(text)
  end
  for word in text:gmatch(path:find "%.md$" and "`([%w_.@:=-]+)" or '[ "](%.%a[%w_]+)') do
    words[word] = true
  end
  for call in text:gmatch(path:find "%.md$" and "[`\n]([%a_][%w_.]*%()" or "(std%.[%w_]+%()") do
    words[call] = true
  end
end

for seed, cpu in ipairs(CPUS) do
  local lines, code = {}, {}
  for case in gen.encodings { cpu = cpu, random = BATCHES * BATCH_SIZE, seed = seed } do
    lines[#lines + 1], code[#code + 1] = case.text, case.bytes
    if #lines == BATCH_SIZE then
      add("source", input.join(cpu, table.concat(lines, "\n")))
      add("checker", input.join(cpu, table.concat(lines, "\n")))
      add("decoder", input.join(cpu, table.concat(code)))
      add_test(cpu, lines[1], code[1])
      lines, code = {}, {}
    end
  end
end

for _, samples in pairs(require "tests.fuzz.samples") do
  for _, bytes in ipairs(samples) do
    add("container", bytes)
  end
end

local dictionary = {}
for word in pairs(words) do
  dictionary[#dictionary + 1] = #word < 64 and ('"%s"\n'):format(word) or nil
end
table.sort(dictionary)
write("dictionary", table.concat(dictionary))
