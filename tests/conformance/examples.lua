-- Has llvm-mc and ld.lld build the listings of examples, and holds what a loader sees against tideasm's code object.

local support = require "tests.support.std"

local EXAMPLES = { "attention.lua", "hgemm.lua", "rmsnorm.s" }
local CPUS = { "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201" }

local LINK = "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=%s -filetype=obj %s -o %s && ld.lld-22 -shared %s -o %s"
local DUMP = "llvm-readelf-22 -x .note -x .dynsym -x .dynstr -x .rodata -x .text %s"

local function temporary(bytes)
  local path = os.tmpname()
  assert(assert(io.open(path, "wb")):write(bytes)):close()
  return path
end

local function dump(path)
  local pipe = assert(io.popen(DUMP:format(path)))
  local text = pipe:read "a"
  return assert(pipe:close()) and text
end

local failures = 0
for _, name in ipairs(EXAMPLES) do
  local file <close> = assert(io.open("examples/" .. name))
  local source = file:read "a"
  for _, cpu in ipairs(CPUS) do
    local unit = support.unit { cpu = cpu }
    unit[name:find "%.lua$" and "script" or "asm"](unit, source, name)
    local listing, ours, object, theirs =
      temporary(unit:output "asm"), temporary(unit:output "hsaco"), temporary "", temporary ""
    if not (os.execute(LINK:format(cpu, listing, object, object, theirs)) and dump(ours) == dump(theirs)) then
      failures = failures + 1
      print(("%s on %s: llvm-mc and ld.lld make another code object of its listing"):format(name, cpu))
    end
    for _, path in ipairs { listing, ours, object, theirs } do
      os.remove(path)
    end
  end
end
print(("examples: %d agree, %d differ"):format(#EXAMPLES * #CPUS - failures, failures))
os.exit(failures == 0)
