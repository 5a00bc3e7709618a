-- Holds a kernel's options against clang and llc: the cache hints, the layout of structures, preloaded arguments with
-- their prologue, the dynamic LDS, and the entry of gfx1250.
local tideasm = require "tideasm"

local compared, failed = 0, 0

local function expect(what, found, expected)
  compared = compared + 1
  if found ~= expected or expected == nil then
    failed = failed + 1
    print(("%s is %s, and LLVM has %s"):format(what, found, expected))
  end
end

local function compiled(command, source)
  local path = os.tmpname()
  assert(assert(io.open(path, "w")):write(source)):close()
  local pipe = assert(io.popen(command .. " -o - " .. path))
  local text = pipe:read "a"
  assert(pipe:close(), command .. " failed")
  os.remove(path)
  return text
end

local function llc(cpu, attribute, source)
  return compiled(("llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=%s -mattr=%s"):format(cpu, attribute or ""), source)
end

local function clang(cpu, flags, source)
  return compiled(
    ("clang-22 -x cl -target amdgcn-amd-amdhsa -nogpulib -w -O2 -S -mcpu=%s %s"):format(cpu, flags),
    source
  )
end

local function ours(cpu, attribute, options, body)
  options.name, options.group_size = "k", 64
  local unit = tideasm.new { cpu = cpu, attributes = { attribute }, warnings = { "all", "extra", "error" } }
  unit:script(function(env)
    local std = env.require "tideasm.std"
    std.kernel(options, function(k)
      body(std, k)
    end)
  end)
  return unit:output "asm"
end

-- Hints --------------------------------------------------------------------------------------------------------------

-- The hints, and what stands before and after the operands in LLVM's IR.
local HINTS = {
  { {}, "", "" },
  { { nt = true }, "", ", !nontemporal !0" },
  { { volatile = true }, "volatile", "" },
  { { volatile = true, nt = true }, "volatile", ", !nontemporal !0" },
  { { coherent = "workgroup" }, "atomic", 'syncscope("workgroup") monotonic, align 4' },
  { { coherent = "device" }, "atomic", 'syncscope("agent") monotonic, align 4' },
  { { coherent = "system" }, "atomic", "monotonic, align 4" },
}

local ACCESSES = [[
define void @load%d(ptr addrspace(1) %%p) {
  %%x = load %s i32, ptr addrspace(1) %%p %s
  call void asm sideeffect "", "v"(i32 %%x)
  ret void
}
define void @store%d(ptr addrspace(1) %%p, i32 %%x) {
  store %s i32 %%x, ptr addrspace(1) %%p %s
  ret void
}
]]

---The modifiers of the first global or flat access in that direction.
local function modifiers_of(text, direction)
  local last = text:match("[bl]a[lt]_" .. direction .. "_[^\n]*, ([^\n]*)")
  return last:match "^%S+%s*(.-)%s*$"
end

local function compare_hints(cpu, attribute)
  local source = { "!0 = !{i32 1}\n" }
  for index, hint in ipairs(HINTS) do
    source[#source + 1] = ACCESSES:format(index, hint[2], hint[3], index, hint[2], hint[3])
  end
  local text = llc(cpu, attribute, table.concat(source))
  for index, hint in ipairs(HINTS) do
    for _, direction in ipairs { "load", "store" } do
      local mine = ours(cpu, attribute, {}, function(std, k)
        std[direction](k.item_id_x, std.vgpr("address", 2), hint[1])
      end)
      local what = ("%s %s: a %s %s%s"):format(cpu, attribute or "", hint[2], direction, hint[3])
      expect(
        what,
        modifiers_of(mine, direction),
        modifiers_of(text:match("\n" .. direction .. index .. ":.*"), direction)
      )
    end
  end
end

local seen = {}
for _, processor in ipairs(dofile("lua/isa/targets.lua").processors) do
  local cpu, set, version = processor.name, processor.set, tonumber(processor.version:match "^%d+%.%d")
  if version >= 8 and not seen[set] and set ~= "gfx940" then -- LLVM 22 has dropped that set
    seen[set] = true
    compare_hints(cpu)
    if version >= 10 or set == "gfx90a" or set == "gfx942" then
      compare_hints(cpu, version >= 10 and "+cumode" or "+tgsplit")
    end
  end
end

-- Arguments ----------------------------------------------------------------------------------------------------------

---The offset, the size and the kind of each argument that a pattern finds in the metadata.
local function layout_of(text, kinds)
  local list = {}
  for item in (text:match "%.args:(.-)\n%s*%.[gk][re][or]" .. "- "):gmatch "(.-)%- " do
    local kind = item:match("%.value_kind:%s*(" .. kinds .. ")")
    list[#list + 1] = kind and ("%s+%s %s"):format(item:match "%.offset:%s*(%d+)", item:match "%.size:%s*(%d+)", kind)
  end
  return table.concat(list, ", ")
end

---A listing as the disassembler gives it back, so that both sides have one spelling.
local function normal(cpu, text)
  return tideasm.disassemble(tideasm.new({ cpu = cpu, warnings = {} }):asm(text):output "hsaco")
end

local function field(text, name)
  return tonumber(text:match("%.amdhsa_" .. name .. " (%d+)") or 0)
end

local SCALARS =
  { u8 = "uchar", i16 = "short", u32 = "uint", f32 = "float", i64 = "long", f64 = "double", ["*u8"] = "global uchar *" }
local NAMES = { "u8", "i16", "u32", "f32", "i64", "f64", "*u8" }

---A random type, and the declaration in C of a name that has it.
local function random_type(name, depth)
  local type = NAMES[math.random(#NAMES)]
  local c = SCALARS[type]
  if depth == 0 or depth < 3 and math.random(4) == 1 then
    local fields, declarations = {}, {}
    for index = 1, math.random(4) do
      local inner, declaration = random_type("f" .. index, depth + 1)
      fields[index], declarations[index] = ("f%d: %s"):format(index, inner), declaration .. ";"
    end
    type, c = ("{ %s }"):format(table.concat(fields, ", ")), ("struct { %s }"):format(table.concat(declarations, " "))
  end
  local counts = ("[%d]"):format(math.random(3)):rep(depth > 0 and math.random(0, 4) // 2 or 0)
  return type .. counts, ("%s %s%s"):format(c, name, counts)
end

math.randomseed(1)
do
  local args, typedefs, parameters = {}, {}, {}
  for index = 1, 100 do
    local type, declaration = random_type("T" .. index, 0)
    typedefs[index], parameters[index] =
      ("typedef %s;"):format(declaration), ("uchar c%d, T%d a%d"):format(index, index, index)
    table.insert(args, ("c%d: &u8"):format(index))
    table.insert(args, ("a%d: &%s"):format(index, type))
  end
  local source = ("%s kernel void k(%s) {}"):format(table.concat(typedefs), table.concat(parameters, ", "))
  local theirs, mine = clang("gfx942", "-cl-std=CL2.0", source), ours("gfx942", nil, { args = args }, function() end)
  assert(layout_of(theirs, "by_value"):find "by_value", "no argument was read")
  -- clang passes a structure that is one pointer as that pointer, in the same place.
  theirs = theirs:gsub("global_buffer", "by_value")
  expect("the layout of 100 structures", layout_of(mine, "by_value"), layout_of(theirs, "by_value"))
  expect("their size", field(mine, "kernarg_size"), field(theirs, "kernarg_size"))
end

---The dwords of the arguments that a prologue loads, each with its SGPR counted from the first, and how it ends.
local function prologue_of(text)
  local prologue, ending = text:match "\nk:(.-)(s_waitcnt lgkmcnt%(0%)%s+s_branch) %S+%s+%.p2align%s8"
  local list, base = {}, nil
  for range, offset in (prologue or ""):gmatch "s_load_%w+ (%S+), %S+, (%w+)" do
    local first, last = tonumber(range:match "%d+"), tonumber(range:match "(%d+)%]?$")
    base = base or first
    for register = first, last do
      list[#list + 1] = ("%d:%d"):format(register - base, tonumber(offset) // 4 + register - first)
    end
  end
  return table.concat(list, " ") .. (ending and " and a branch" or "")
end

for _, cpu in ipairs { "gfx900", "gfx90a", "gfx942", "gfx950", "gfx1201", "gfx1250" } do
  -- On gfx90a clang gives four user SGPRs to the buffer of scratch, so fewer arguments fit.
  for _, count in ipairs(cpu == "gfx90a" and { 1, 3, 4 } or { 1, 3, 4, 9, 40 }) do
    local args, parameters, uses = { "out: *u8" }, { "volatile global uchar *out" }, {}
    for index = 1, 24 do
      local type = NAMES[math.random(6)]
      args[index + 1], parameters[index + 1] = ("a%d: %s"):format(index, type), ("%s a%d"):format(SCALARS[type], index)
      uses[index] = ("*out = a%d;"):format(index)
    end
    local source = ("kernel void k(%s) { %s }"):format(table.concat(parameters, ", "), table.concat(uses))
    local theirs = clang(cpu, "-mllvm -amdgpu-kernarg-preload-count=" .. count, source)
    local mine, what =
      ours(cpu, nil, { args = args, preload = count }, function() end), ("%s, preload %d: "):format(cpu, count)
    for _, name in ipairs { "user_sgpr_kernarg_preload_length", "user_sgpr_kernarg_preload_offset", "kernarg_size" } do
      expect(what .. name, field(mine, name), field(theirs, name))
    end
    local buffer = 4 * field(theirs, "user_sgpr_private_segment_buffer")
    -- clang's directive says 0 for a count of 32, and its comment has the right one.
    expect(what .. "user_sgpr_count", field(mine, "user_sgpr_count"), theirs:match "USER_SGPR: (%d+)" - buffer)
    expect(what .. "the prologue", prologue_of(mine), prologue_of(theirs))
  end
end

-- The dynamic LDS ----------------------------------------------------------------------------------------------------

local DYNAMIC = [[
@dynamic = external addrspace(3) global [0 x i32], align %d
@fixed = addrspace(3) global [5 x i32] undef, align 4
define amdgpu_kernel void @k(i32 %%n) {
  store volatile i32 %%n, ptr addrspace(3) @dynamic
  store volatile i32 %%n, ptr addrspace(3) @fixed
  ret void
}
]]

for _, cpu in ipairs { "gfx803", "gfx942", "gfx1250" } do
  for _, align in ipairs { 4, 16, 256 } do
    local theirs, offset = llc(cpu, nil, DYNAMIC:format(align)), nil
    local mine = ours(cpu, nil, { args = { "n: u32" }, dynamic_lds = align }, function(std, k)
      std.lds("fixed", 20)
      offset = k.dynamic_lds
      std.mov(k.item_id_x, k.dynamic_lds_size)
    end)
    local what, hidden = ("%s, dynamic LDS by %d: "):format(cpu, align), "hidden_dynamic_lds_size"
    expect(what .. "the offset", offset, field(theirs, "group_segment_fixed_size"))
    for _, name in ipairs { "group_segment_fixed_size", "kernarg_size" } do
      expect(what .. name, field(mine, name), field(theirs, name))
    end
    expect(what .. hidden, layout_of(mine, hidden), assert(layout_of(theirs, hidden):match ".+"))
  end
end

-- The entry of gfx1250 -----------------------------------------------------------------------------------------------

---What an entry reads of the hardware's state, in no order.
local function state_of(text)
  local list = {}
  for line in text:gmatch "[^\n]+" do
    local place, mask = line:match "s_bfe_u32 %S+ %S+ (0x400%x%x)", line:match "s_and_b32 %S+ ttmp6, 15"
    list[#list + 1] = line:match "s_setreg.*%), 1" or line:match "hwreg%b()" or place or mask and "0x40000"
  end
  table.sort(list)
  return table.concat(list, "; ")
end

local IDS = [[
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  call void asm sideeffect "", "s,s,s"(i32 %x, i32 %y, i32 %z)
  ret void
}
]]

for _, cpu in ipairs { "gfx1250", "gfx1251" } do
  local mine = tideasm.new({ cpu = cpu }):asm '.include "tideasm/std.inc"\nkernel k, 4, 4, 4\nend_kernel'
  expect(cpu .. ": the entry", state_of(normal(cpu, mine:output "asm")), state_of(normal(cpu, llc(cpu, nil, IDS))))
end

print(("%d facts of hints, arguments and entries agree with LLVM's, and %d differ"):format(compared - failed, failed))
os.exit(failed == 0)
