-- Holds the descriptor and the padding of std.kernel against those that clang gives the same kernel, on every processor
-- that the stdlib serves, in each wave size and mode.
local tideasm = require "tideasm"

local SIZES = { { 64 }, { 16, 4 }, { 4, 4, 4 } }
local AXES = { "x", "y", "z" }
local targets = dofile "lua/isa/targets.lua"

local function opencl(size)
  local sum = {}
  for axis = 1, #size do
    sum[axis] = ("__builtin_amdgcn_workitem_id_%s() * __builtin_amdgcn_workgroup_id_%s()"):format(
      AXES[axis],
      AXES[axis]
    )
  end
  local source = [[
    __attribute__((reqd_work_group_size(%d, %d, %d))) kernel void k%d(global unsigned *out, unsigned n) {
      local unsigned shared[16];
      ((volatile local unsigned *)shared)[n] = n;
      *out = %s;
    }
  ]]
  return source:format(size[1], size[2] or 1, size[3] or 1, #size, table.concat(sum, " + "))
end

local function theirs(cpu, flags)
  local path, source = os.tmpname(), opencl(SIZES[1]) .. opencl(SIZES[2]) .. opencl(SIZES[3])
  assert(assert(io.open(path, "w")):write(source)):close()
  local line = "clang-22 -x cl -target amdgcn-amd-amdhsa -nogpulib -w -O2 -S -o - -mcpu=%s %s %s"
  local pipe = assert(io.popen(line:format(cpu, flags, path)))
  local text = pipe:read "a"
  assert(pipe:close(), "clang failed")
  os.remove(path)
  return text
end

local function ours(cpu, attributes)
  local sizes = {}
  local unit = tideasm.new({ cpu = cpu, attributes = attributes }):script(function(env)
    local std = env.require "tideasm.std"
    local function measure(body)
      sizes[#sizes + 1] = 0
      for _, item in ipairs(body.stream) do
        sizes[#sizes] = sizes[#sizes] + item.size
      end
    end
    table.insert(std.passes, { name = "measure", run = measure })
    for _, size in ipairs(SIZES) do
      std.kernel({ name = "k" .. #size, group_size = size, args = { "out: *u32", "n: u32" } }, function(k)
        std.lds_store(k.item_id_x, std.lds("shared", 64))
        std.store(k.item_id_x, k.out)
      end)
    end
  end)
  return unit, sizes
end

-- The register counts follow each side's own code. Where a wave does not set scratch up itself, clang always asks for
-- its buffer. It flushes f32 denormals on gfx8, where they are slow.
local OWN = {
  next_free_vgpr = true,
  next_free_sgpr = true,
  accum_offset = true,
  user_sgpr_private_segment_buffer = true,
  float_denorm_mode_32 = true,
}

---Every field of every descriptor, as the disassembler reads them.
local function fields_of(unit)
  local fields = {}
  for name, block in tideasm.disassemble(unit:output "hsaco"):gmatch "%.amdhsa_kernel (%w+)(.-)%.end_amdhsa_kernel" do
    local buffer = 4 * tonumber(block:match "private_segment_buffer (%d)" or 0)
    for field, value in block:gmatch "%.amdhsa_(%S+) (%d+)" do
      fields[name .. " " .. field] = not OWN[field] and value - (field == "user_sgpr_count" and buffer or 0) or nil
    end
  end
  return fields
end

---The alignment and the words that follow the last instruction.
local function padding_of(text)
  local _, power, count, word = text:match "(.*)%.p2alignl%s(%d+), %S+%s+%.fill%s(%d+), 4, (%S+)"
  return power and ("%d %d %x"):format(power, count, tonumber(word)) or "none"
end

local compared, failed = 0, 0

local function compare(cpu, attributes, flags)
  local text, mine, sizes = theirs(cpu, flags), ours(cpu, attributes)
  local expected, found = fields_of(tideasm.new({ cpu = cpu, attributes = attributes }):asm(text)), fields_of(mine)
  expected.padding, found.padding = padding_of(text), padding_of(mine:output "asm")
  assert(expected["k3 kernarg_size"], "no descriptor was read")
  -- The prefetch is of each side's own code, so what counts is how far it is from the lines of that.
  for index, size in ipairs(sizes) do
    local key = ("k%d inst_pref_size"):format(index)
    local their_size = text:match("\nk" .. index .. ":.-codeLenInByte = (%d+)")
    expected[key] = expected[key] and expected[key] - (their_size + 127) // 128
    found[key] = found[key] and found[key] - (size + 127) // 128
  end
  for key, value in pairs(expected) do
    compared = compared + 1
    if found[key] ~= value then
      failed = failed + 1
      print(("%s %s: %s is %s, and clang has %s"):format(cpu, flags, key, found[key], value))
    end
  end
end

for _, processor in ipairs(targets.processors) do
  local version = tonumber(processor.version:match "^%d+%.%d")
  if version >= 8 and processor.set ~= "gfx940" then -- clang 22 has dropped that set
    compare(processor.name, {}, "")
    if version >= 10 and version <= 12 then
      compare(processor.name, { "+wavefrontsize64", "+cumode" }, "-mwavefrontsize64 -mcumode")
    end
  end
end
print(("%d fields agree with clang's, and %d differ"):format(compared - failed, failed))
os.exit(failed == 0)
