local installed = require "tests.support.installed"
local script = require "tests.support.script"

local function run_example(name, flags)
  local file <close> = assert(io.open("examples/" .. name))
  local run = script.run({ [name] = file:read "a" }, ("-show-encoding %s %s"):format(flags, name))
  assert.equal("", run.stderr)
  return run.instructions
end

describe("examples/tile_address.s", function()
  it("finds the first row by multiplying, and each later one by adding the pitch", function()
    assert.same({
      "s_mul_hi_u32 s7, s2, s3",
      "s_mul_i32 s6, s2, s3",
      "s_add_u32 s8, s0, s6",
      "s_addc_u32 s9, s1, s7",
      "s_lshl_b32 s6, s4, 2",
      "s_add_u32 s8, s8, s6",
      "s_addc_u32 s9, s9, 0",
      "s_add_u32 s10, s8, s2",
      "s_addc_u32 s11, s9, 0",
      "s_endpgm",
    }, run_example("tile_address.s", "-defsym ROWS=2"))
  end)

  it("assembles from gfx9 to gfx12", function()
    for _, cpu in ipairs { "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201" } do
      assert.equal(cpu == "gfx1201" and 13 or 14, #run_example("tile_address.s", "-mcpu=" .. cpu))
    end
  end)
end)

describe("examples/lds_copy.lua", function()
  it("copies through its buffer in rounds", function()
    local instructions = run_example("lds_copy.lua", "-mcpu=gfx1100 -D bytes=72")
    assert.same(
      { "ds_load_b64 v[4:5], v0 offset:64", "s_waitcnt lgkmcnt(0)", "ds_store_b64 v1, v[4:5] offset:64", "s_endpgm" },
      { table.unpack(instructions, 10) }
    )
  end)

  it("sets M0 and does without 128-bit accesses on gfx6", function()
    assert.same({
      "s_mov_b32 m0, -1",
      "ds_read2_b64 v[4:7], v0 offset1:1",
      "s_waitcnt lgkmcnt(0)",
      "ds_write2_b64 v1, v[4:5], v[6:7] offset1:1",
      "s_endpgm",
    }, run_example("lds_copy.lua", "-mcpu=gfx600 -D bytes=16"))
  end)
end)

describe("examples/lds_offsets.lua", function()
  local function sweep(arguments)
    local file <close> = assert(io.open "examples/lds_offsets.lua")
    return installed.output("lua5.4 sweep.lua " .. arguments, { ["sweep.lua"] = file:read "a" })
  end

  it("walks one bit through a 16-bit offset", function()
    local test = sweep "gfx900 ds_read_b32"
    assert.equal(16, select(2, test:gsub("CHECK", "")))
    assert.matches("offset:32768\n// CHECK: [0x00,0x80,0x6c,0xd8,0x02,0x00,0x00,0x01]\n", test, 1, true)
  end)

  it("walks it through each of two 8-bit offsets", function()
    local test = sweep "gfx1100 ds_load_2addr_b32"
    assert.equal(16, select(2, test:gsub("CHECK", "")))
    assert.matches("offset1:128\n// CHECK: %[0x%x%x,0x80,0xdc,0xd8,", test)
  end)
end)

describe("examples/gemm_sweep.lua", function()
  it("prints a row for each tile, and says which limit a tile passes", function()
    local files = {}
    for _, name in ipairs { "gemm.lua", "gemm_sweep.lua" } do
      local file <close> = assert(io.open("examples/" .. name))
      files[name] = file:read "a"
    end
    local table = installed.output("lua5.4 gemm_sweep.lua gfx1100", files)
    assert.equal(10, select(2, table:gsub("\n%d+x%d+x%d+ +%d[ %d]+%f[\n]", "")))
    assert.matches("\n64x64x8 +%d+ +0 +%d+ +8448 ", table)
    assert.matches("\n256x256x16 +'slices' needs 66048 bytes of LDS", table)
  end)
end)

describe("examples/saxpy.lua", function()
  it("is what the README shows", function()
    local example <close> = assert(io.open "examples/saxpy.lua")
    local readme <close> = assert(io.open "README.md")
    assert.matches(example:read("a"):match "local std.*", readme:read "a", 1, true)
  end)

  it("gives the right sums under saxpy_run.lua", function()
    local files = {}
    for _, name in ipairs { "saxpy.lua", "saxpy_run.lua" } do
      local file <close> = assert(io.open("examples/" .. name))
      files[name] = file:read "a"
    end
    local printed = installed.output("tideasm -mcpu=gfx942 saxpy.lua -o k.co && lua5.4 saxpy_run.lua k.co", files)
    assert.matches(" = (12.0, 24.0, 36.0, 48.0)\n", printed, 1, true)
  end)
end)
