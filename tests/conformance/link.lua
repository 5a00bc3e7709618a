-- Usage: link.lua [COUNT]
-- Links random sets of objects and archives, and compares symbols, data and refusals with ld.lld's.

local shell = require "tests.bench.shell"

local TIDEASM = os.getenv "TIDEASM" or "build/tideasm"
local LLD, READELF = os.getenv "LD_LLD" or "ld.lld-22", os.getenv "LLVM_READELF" or "llvm-readelf-22"
local NAMES, FILES = 6, 5

local function pick(...)
  return (select(math.random(select("#", ...)), ...))
end

---Each name is left alone, used, or defined in one of the ways that there are.
local function random_source(number)
  local lines = { (".data\n.p2align %d\n.long %d"):format(math.random(2, 5), number) }
  for index = 1, NAMES do
    local label = (".type @, %%object\n@: .long %d\n.size @, 4"):format(100 * number + index)
    local text = pick(
      "",
      "",
      ".data\n.quad @",
      ".data\n.weak @\n.quad @",
      ".data\n.weak @\n" .. label,
      pick(".data\n.local @\n", ".data\n.weak @\n", ".data\n.globl @\n") .. label,
      ".comm @, " .. 4 * math.random(4) .. ", " .. math.random(2, 4),
      '.section .data.@,"awG",%progbits,@,comdat\n.weak @\n' .. label
    )
    local visibility = text ~= "" and pick("", "", "", "", "\n.hidden @", "\n.protected @") or ""
    lines[#lines + 1] = (text .. visibility):gsub("@", "n" .. index)
  end
  return table.concat(lines, "\n") .. "\n"
end

---What a loader sees. The order of symbols and of commons is free.
local FACTS = [[
facts() {
  READELF -W --dyn-syms $1 | awk '$1 ~ /^[1-9]/ { print $8, $3, $4, $5, $6, $7 == "UND" }' | sort
  READELF -W -r $1 | awk '/R_AMDGPU/ { print $3, $3 ~ /ABS/ ? $5 : "" }' | sort
  READELF -x .data $1 2>&1 | sed -n 's/^0x[0-9a-f]* //p'
}
]]

local folder, count = shell.output_of("mktemp -d"):match "[^\n]+", tonumber(arg[1]) or 150
local tally = { same = 0, refused = 0 }
for seed = 1, count do
  math.randomseed(seed)
  for number = 1, FILES do
    shell.write(("%s/f%d.s"):format(folder, number), random_source(number))
  end
  local inputs = pick("f1.o f2.o l.a", "f1.o l.a f2.o", "l.a f2.o f1.o", "f1.o f2.o f3.o")
  local lines = [[
    cd FOLDER && rm -f l.a *.co && TIDEASM -mcpu=gfx900 -w -filetype=obj -c f?.s && ar rc l.a f3.o f4.o f5.o || exit
    LLD -shared --no-undefined INPUTS -o want.co 2>/dev/null; TIDEASM -w INPUTS -o got.co 2>/dev/null
    if [ ! -e want.co ] && [ ! -e got.co ]; then echo refused
    elif [ "$(facts want.co 2>&1)" = "$(facts got.co 2>&1)" ]; then echo same; else echo differ; fi
  ]]
  local words =
    { FOLDER = shell.quote(folder), TIDEASM = shell.quote(TIDEASM), LLD = LLD, READELF = READELF, INPUTS = inputs }
  local verdict = shell.output_of(((FACTS .. lines):gsub("%u+", words))):match "%a+"
  if verdict == "differ" then
    print(("seed %d differs; its files are in %s, and the inputs are %s"):format(seed, folder, inputs))
    os.exit(false)
  end
  tally[verdict] = tally[verdict] + 1
end
shell.output_of("rm -r " .. shell.quote(folder))
print(("%d links are the same, and %d are refused by both"):format(tally.same, tally.refused))
os.exit(tally.same > 0)
