-- -g, and the reader of line tables. The rows that llvm-mc gives are held against it by `make conformance-macros`.
local command = require "tests.support.command"
local image = require "tests.support.image"
local sim = require "tests.support.sim"

local binary = require "tideasm.binary"
local find_line = require "tideasm.dwarf.find_line"
local tideasm = require "tideasm"

local function section_of(file, name)
  for _, section in ipairs(file.sections) do
    if section.name == name then
      return section
    end
  end
end

local function build(source, name, cpu, debug)
  local unit = tideasm.new { cpu = cpu or "gfx900", debug = debug }
  return (name:find "%.lua$" and unit.script or unit.asm)(unit, source, name):output "hsaco"
end

---The places of each mnemonic's instructions, as "file:line file:line", after checking that -g leaves the code alone.
local function places(source, name, cpu)
  local file = assert(binary.read_elf(build(source, name, cpu, true)))
  local text, found, offset = section_of(file, ".text"), {}, 0
  assert.equal(section_of(assert(binary.read_elf(build(source, name, cpu))), ".text").bytes, text.bytes)
  local listing = tideasm.disassemble(text.bytes, { cpu = cpu or "gfx900", show_encoding = true })
  for mnemonic, bytes in listing:gmatch "(%l+_[%w_]+)[^\n]*encoding: %[(.-)%]" do
    local path, line = find_line(file, text.address + offset)
    found[mnemonic] = (found[mnemonic] and found[mnemonic] .. " " or "") .. ("%s:%s"):format(path, line)
    offset = offset + (#bytes + 1) // 5
  end
  return found
end

describe("-g", function()
  it("writes the table that llvm-mc 22 writes", function()
    local source = "s_nop 0\n.macro m\ns_nop 1\ns_nop 2\n.endm\nm\n.long 0\n.rept 2\nm\n.endr\n/*\n*/ s_nop 3\n"
    local file = image.assemble(source, "-g -filetype=obj")
    assert.equal(
      "3a00000004001c000000040101fb0e0d00010101010000000100000100696e2e73000000000000090200000000000000"
        .. "0001252030202020240201000101",
      image.hex(file.sections[".debug_line"].bytes)
    )
    assert.is_truthy(file.sections[".debug_info"].bytes:find "in.s\0")
  end)

  it("changes no other type of output, and no source that has its own table or no code", function()
    for source, type in pairs {
      s_endpgm = "asm",
      v_nop = "bin",
      ['.file 1 "a.c"\n.loc 1 7\nv_nop'] = "obj",
      [""] = "obj",
    } do
      assert.same(command.assemble(source, "-filetype=" .. type), command.assemble(source, "-g -filetype=" .. type))
    end
  end)

  it("changes no diagnostic", function()
    local source = "s_load_dword s0, s[0:1], 0\nv_mov_b32 v0, s0\ns_endpgm"
    for _, flags in ipairs { "-filetype=null", "-filetype=null -Wall" } do
      assert.same(command.assemble(source, flags), command.assemble(source, "-g " .. flags))
    end
  end)

  it("names an included file, and follows line markers", function()
    local files = { ["a.s"] = '.include "b.inc"\n# 40 "c.h"\nv_nop', ["b.inc"] = "\ns_nop 0" }
    local file = assert(binary.read_elf(command.run("-mcpu=gfx900 -g -filetype=hsaco a.s", files).stdout))
    local address = section_of(file, ".text").address
    assert.same({ "b.inc", 2 }, { find_line(file, address) })
    assert.same({ "c.h", 40 }, { find_line(file, address + 4) })
    assert.same({}, { find_line(file, address + 8) })
  end)

  it("keeps the lines that follow an instruction which is not aligned", function()
    local file = assert(binary.read_elf(build("v_nop\n.byte 1\nv_nop\n.byte 1, 2, 3\nv_nop\nv_nop", "a.s", nil, true)))
    assert.same({ "a.s", 5 }, { find_line(file, section_of(file, ".text").address + 12) })
  end)

  it("covers each section of code, and moves with the padding after a branch", function()
    local source = '.section .text.b,"ax"\nv_nop\n.text\ns_branch far\n.fill 63, 4, 0xbf800001\nfar: s_endpgm'
    local found = places(source, "dir/a.s", "gfx1010")
    assert.same({ "dir/a.s:2", "dir/a.s:4", "dir/a.s:6" }, { found.v_nop, found.s_branch, found.s_endpgm })
  end)

  it("gives a generator's instructions the user's lines, through streams and passes", function()
    local found = places(
      [[local std = require "tideasm.std"
      local function double(x) v_add_f32(x, x, x) end
      std.kernel({ name = "k", group_size = 64, args = { "out: *f32" } }, function(k)
        local at, x, y = std.value "at", std.value "x", std.value "y"
        std.shl(at, k.item_id_x, 2)
        local first = capture(function()
          std.load(x, k.out, at)
          double(x)
        end)
        emit(std.interleave { first, capture(v_mov_b32, y, 1) })
        v_exp_f32(y, y)
        v_mul_f32(x, x, y)
        std.load(y, k.out, at, 4)
        v_sub_f32(x, x, y)
        std.store(x, k.out, at)
      end)]],
      "k.lua",
      "gfx942"
    )
    found.s_nop = found.s_nop:gsub(" k.lua:3", "") -- the padding after the kernel
    assert.same({
      s_load_dwordx2 = "k.lua:3",
      v_lshlrev_b32_e32 = "k.lua:5",
      global_load_dword = "k.lua:7 k.lua:13",
      s_waitcnt = "k.lua:7 k.lua:2 k.lua:14",
      v_add_f32_e32 = "k.lua:2",
      v_mov_b32_e32 = "k.lua:10",
      v_exp_f32_e32 = "k.lua:11",
      s_nop = "k.lua:12",
      v_mul_f32_e32 = "k.lua:12",
      v_sub_f32_e32 = "k.lua:14",
      global_store_dword = "k.lua:15",
      s_endpgm = "k.lua:3",
    }, found)
  end)

  it("gives a kernel in text the lines of its macros' calls, and of its Lua", function()
    local source = '.include "tideasm/std.inc"\n.macro m r\nmov \\r, 1\n.endm\nkernel k, 64\nvalue x\nm x\n'
    local found = places(source .. ".lua\n\nv_nop()\n.endlua\nend_kernel", "k.s")
    assert.same({ "k.s:7", "k.s:10" }, { found.v_mov_b32_e32, found.v_nop })
  end)
end)

describe("the reader of line tables", function()
  local function file_of(bytes, strings, flags)
    local line_str = { name = ".debug_line_str", flags = 0, bytes = strings }
    return { sections = { { name = ".debug_line", flags = flags or 0, bytes = bytes }, line_str } }
  end

  local function table_of(version, files, program, is_long)
    local length = is_long and "<s8" or "<s4"
    local header = "\4" .. (version >= 4 and "\1" or "") .. "\1\xfb\14\14\0\1\1\1\1\0\0\0\1\0\0\1\2" .. files
    local body = ("<I2"):pack(version) .. (version == 5 and "\8\0" or "") .. length:pack(header) .. program
    return (is_long and "\xff\xff\xff\xff" or "") .. length:pack(body)
  end

  local function sequence(address, steps)
    return "\0\9\2" .. ("<i8"):pack(address) .. steps .. "\0\1\1"
  end

  local OLD_FILES = "src\0\0a.c\0\1\0\0/b.h\0\1\0\0\0"
  -- Line 10 at the start; after an unknown opcode, line 7 of file 2 at byte 8; line 0 at byte 76; and the end at 80.
  local STEPS = "\3\9\1" .. "\13\x80\1\0" .. "\4\2\9\8\0\3\x7d\1" .. "\8\3\x79\1" .. "\2\1"
  local NEW_FILES = "\1\1\8\2/cwd\0src/\0" .. "\3\1\x1f\2\x0b\5\x1e\2" .. ("<I4Bc16"):rep(2):pack(0, 0, "", 4, 1, "")
  local NEW = table_of(5, NEW_FILES, sequence(0x100, "\1\4\0\x21\2\1"))

  it("reads versions 2 to 4, with lengths of 32 and of 64 bits", function()
    for version = 2, 4 do
      local file = file_of(table_of(version, OLD_FILES, sequence(0x100, STEPS), version == 3))
      for address, place in pairs { [-1] = {}, [0] = { "src/a.c", 10 }, [75] = { "/b.h", 7 }, [76] = {}, [80] = {} } do
        assert.same(place, { find_line(file, 0x100 + address) })
      end
    end
  end)

  it("reads version 5, whose names lie in .debug_line_str", function()
    local file = file_of(NEW, "a.c\0b.h\0")
    assert.same({ "src/b.h", 1 }, { find_line(file, 0x100) })
    assert.same({ "a.c", 1 }, { find_line(file, 0x104) })
  end)

  it("passes over a damaged table, and over the rows of code that the linker has dropped", function()
    local dropped = table_of(4, OLD_FILES, sequence(0, "\1\2\x7f"))
    local file = file_of(table_of(9, "", "") .. table_of(4, OLD_FILES, "\0\x7f") .. dropped .. NEW, "a.c\0b.h\0")
    assert.same({ "src/b.h", 1 }, { find_line(file, 0x100) })
  end)

  it("gives no line for a table that is compressed, cut short or endless, and survives any wrong byte", function()
    assert.same({}, { find_line(file_of(NEW, "a.c\0b.h\0", 0x800), 0x100) })
    assert.same({}, { find_line(file_of(NEW), 0x100) })
    local endless = ("\0\xff\xff\xff\xff\xff\xff\xff\xff\x7f"):rep(2)
    assert.same({}, { find_line(file_of(table_of(5, endless, sequence(0x100, STEPS))), 0x100) })
    for _, bytes in ipairs { NEW, table_of(4, OLD_FILES, sequence(0x100, STEPS)) } do
      for at = 1, #bytes do
        assert.same({}, { find_line(file_of(bytes:sub(1, at - 1), "a.c\0b.h\0"), 0x100) })
        for byte in ("\0\1\x7f\x80\xff"):gmatch "." do
          local path, line = find_line(file_of(bytes:sub(1, at - 1) .. byte .. bytes:sub(at + 1), "a.c\0b.h\0"), 0x104)
          assert.is_true(path == nil or type(path) == "string" and line > 0)
        end
      end
    end
  end)
end)

describe("a simulated fault", function()
  it("has its file and line below the message, if the code has a line table", function()
    local source = require("tests.support.kernel").source("k", "s_nop 0\ns_trap 2")
    local function message(debug)
      return sim.failure(sim.run, { code = build(source, "a\nb.s", nil, debug), group_size = 1 })
    end
    local _, line = source:match "^(.*)s_trap":gsub("\n", "")
    assert.equal(message() .. "\n    at a?b.s:" .. line + 1, message(true))
  end)
end)

it("a line table is no second fault in a source that ends inside a kernel", function()
  local errors = command.errors '.file 1 "a.c"\n.loc 1 2\n.include "tideasm/std.inc"\nkernel k, 4\ns_nop 0'
  assert.matches("^in.s:4:1: error: the block that begins here is never ended", errors)
  assert.equal(1, select(2, errors:gsub("error:", "")))
end)

it("a capture that is begun at the end is an error, after an earlier one too", function()
  local run = command.run("-mcpu=gfx900 in.lua", { ["in.lua"] = "begin_capture()() at_end(begin_capture)" })
  assert.matches("the block that begins here is never ended", run.stderr, 1, true)
end)
