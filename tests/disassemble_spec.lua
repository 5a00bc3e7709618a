local command = require "tests.support.command"

local function words(...)
  return string.pack("<" .. ("I4"):rep(select("#", ...)), ...)
end

local function disasm(bytes, arguments)
  return command.run("disasm in.bin " .. (arguments or "-mcpu=gfx900"), { ["in.bin"] = bytes })
end

local function listing(bytes, arguments)
  local result = disasm(bytes, arguments)
  assert.same({ 0, "" }, { result.status, result.stderr })
  return result.stdout
end

describe("tideasm disasm", function()
  it("lists raw bytes as instructions", function()
    assert.equal(
      "\ts_add_u32 s5, s1, s2\n\tds_read_b32 v0, v1 offset:16\n",
      listing(words(0x80050201, 0xd86c0010, 0x00000001))
    )
  end)

  it("reads gfx6, and gives an instruction the name that it has on the target", function()
    assert.equal("\ts_and_b32 s5, s1, s2\n", listing(words(0x87050201), "-mcpu=gfx600"))
    assert.equal("\ts_add_co_u32 s5, s1, s2\n", listing(words(0x80050201), "-mcpu=gfx1200"))
  end)

  it("spells as llvm-mc does where several texts have the same bytes", function()
    for _, case in ipairs {
      { "gfx900", "v_mul_lo_u32 v1, v2, v3", 0xd2850001, 0x00020702 },
      { "gfx900", "s_setreg_imm32_b32 hwreg(HW_REG_MODE), -1", 0xba00f801, 0xffffffff },
      { "gfx1100", "v_cmpx_eq_f16_e64 v4.h, v2.l op_sel:[1,0]", 0xd482087e, 0x00020504 },
      { "gfx1200", "v_cmp_eq_f16_e32 vcc_lo, v1, v2", 0x7c040501 },
      { "gfx950", "v_bitop3_b32 v1, v2, v3, v4 bitop3:4", 0xd2340001, 0x84120702 },
    } do
      assert.equal("\t" .. case[2] .. "\n", listing(words(table.unpack(case, 3)), "-mcpu=" .. case[1]))
    end
  end)

  it("marks a literal that would otherwise come back inline or shorter", function()
    assert.equal("\ts_add_u32 s5, 0x41, s2\n", listing(words(0x800502ff, 65)))
    assert.equal("\ts_add_u32 s5, lit(0x40), s2\n", listing(words(0x800502ff, 64)))
    assert.equal("\ts_and_b64 s[0:1], lit64(0x41), s[2:3]\n", listing(words(0x8b8002fe, 65, 0), "-mcpu=gfx1250"))
  end)

  it("gives each value the spelling that reads back as the same bits", function()
    for _, case in ipairs {
      { "gfx900", "v_add_u16_e32 v0, -100, v1", 0x4c0002ff, 0xffffff9c },
      { "gfx900", "v_add_f32_e64 v0, neg(1.0), -|v1|", 0xd1010200, 0x600202f2 },
      { "gfx1250", "v_sin_bf16_e32 v0, 0.15915494", 0x7e00fcf8 },
      { "gfx1250", "v_cvt_f16_fp8_e64 v0, s0 byte_sel:2", 0xd5f70800, 0x00000000 },
      { "gfx1100 -mattr=+real-true16", "v_add_f16_e32 v0.h, v1.l, v2.h", 0x65010501 },
      { "gfx1100 -mattr=-real-true16", "v_add_f16_e32 v0, v1, v2", 0x64000501 },
    } do
      assert.equal("\t" .. case[2] .. "\n", listing(words(table.unpack(case, 3)), "-mcpu=" .. case[1]))
    end
  end)

  it("lists as data an unknown opcode, a broken rule, an instruction that is cut short, and a tail", function()
    assert.equal("\t.long\t0xffffffff\n", listing(words(0xffffffff)))
    assert.equal("\t.long\t0x86810202\n", listing(words(0x86810202))) -- s_and_b64 into s[1:2]
    assert.equal("\t.long\t0x800502ff\n\t.byte\t0x01, 0x02\n", listing(words(0x800502ff) .. "\1\2"))
    assert.equal("\t.byte\t0xef, 0xbb, 0xbf\n", listing "\xef\xbb\xbf")
    assert.equal("", listing "")
  end)

  it("skips what it cannot read by the length of its format, and so invents nothing from an operand", function()
    local ADD = 0x80050201
    for _, case in ipairs {
      { "gfx900", 0xd3ff0000, ADD }, -- VOP3P
      { "gfx900", 0xbe80fdff, ADD }, -- SOP1 with a literal
      { "gfx900", 0x7e01fef9, ADD }, -- VOP1 with SDWA
      { "gfx900", 0x30000000, ADD }, -- v_madak_f32 with an SGPR beside its literal
      { "gfx900", 0xdc50c000, ADD }, -- FLAT in no segment
      { "gfx1030", 0x7e01fee9, ADD }, -- VOP1 with DPP8
      { "gfx1030", 0x7e01feeb }, -- the code after DPP8's is a plain source
      { "gfx1030", 0xd7ff0000, 0x0001fe00, ADD }, -- VOP3 with a literal
      { "gfx1030", 0xf1fc0005, 0, ADD, ADD }, -- MIMG with two words of addresses
      { "gfx1100", 0xcbfe0000, 0x000000ff, ADD }, -- VOPD with a literal in Y
      { "gfx1200", 0xee3fc000, ADD, ADD }, -- GLOBAL
      { "gfx1250", 0xbe80fdfe, ADD, ADD }, -- SOP1 with a literal of 64 bits
      { "gfx1250", 0xd7ff0000, 0x000000fe, ADD, ADD }, -- VOP3 with one
      { "gfx1250", 0x48020301, ADD, ADD }, -- v_fmaak_f64 with odd registers
    } do
      local expected = ("\t.long\t0x%08x" .. (", 0x%08x"):rep(#case - 2)):format(table.unpack(case, 2))
      local bytes = words(table.unpack(case, 2)) .. words(0xbf800000)
      assert.equal(expected .. "\n\ts_nop 0\n", listing(bytes, "-mcpu=" .. case[1]))
    end
  end)

  it("names the VGPRs beyond the first bank, in raw code and in an object", function()
    local lines = {
      "s_set_vgpr_msb 0xc9",
      "v_fma_f64 v[2:3] /*v[770:771]*/, -v[4:5] /*v[260:261]*/, |v[6:7] /*v[518:519]*/|, v[8:9]",
      "v_dual_mov_b32 v0 /*v768*/, s1 :: v_dual_mov_b32 v1 /*v769*/, v2 /*v258*/",
      "s_endpgm",
      "v_mov_b32_e32 v1, v2",
    }
    local text = "\t" .. table.concat(lines, "\n\t") .. "\n"
    for _, output in ipairs { "out.bin", "out.o" } do
      local script = "tideasm -mcpu=gfx1250 in.s -o @ && tideasm disasm -mcpu=gfx1250 @"
      assert.matches(text, command.shell(script:gsub("@", output), { ["in.s"] = text }).stdout, 1, true)
    end
  end)

  it("reads standard input, shows encodings and writes a file", function()
    local result = command.run("disasm -mcpu=gfx900 -show-encoding -o out.s <in", { ["in"] = words(0x80050201) })
    assert.matches("^\ts_add_u32 s5, s1, s2 +; encoding: %[0x01,0x02,0x05,0x80%]\n$", result.files["out.s"])
  end)

  it("says why it cannot run, and leaves its input alone", function()
    for arguments, expected in pairs {
      ["in.bin"] = { 2, "name its processor with -mcpu" },
      ["-mcpu=gfx900 in.bin more.bin"] = { 2, "there are two inputs" },
      ["-mcpu=gfx900 in.bin -o in.bin"] = { 2, "the output 'in.bin' is also an input" },
      ["-mcpu=gfx900 absent.bin"] = { 1, "cannot read 'absent.bin': No such file" },
      ["-mcpu=gfx900 ."] = { 1, "cannot read '.': Is a directory" },
    } do
      local result = command.run("disasm " .. arguments, { ["in.bin"] = "code" })
      assert.same({ expected[1], "code" }, { result.status, result.files["in.bin"] })
      assert.matches(expected[2], result.stderr, 1, true)
    end
  end)
end)

describe("-disassemble", function()
  local ADD = "\ts_add_u32 s5, s1, s2\n"

  local function disassemble(text, arguments)
    local result = command.assemble(text, "-disassemble " .. (arguments or ""))
    local diagnostics = {}
    for line in result.stderr:gmatch "in%.s:([^\n]*)" do
      diagnostics[#diagnostics + 1] = line
    end
    return { result.status, result.stdout, table.unpack(diagnostics) }
  end

  it("takes bytes in any base, across lines, with commas, comments and brackets", function()
    assert.same({ 0, ADD:rep(3) }, disassemble "0x01 0x02 # two\n0x05 0x80\n[1,0b10,05,128][0X1, 2, 5, 0o200]")
  end)

  it("warns of a word that is no instruction, lists it as data, and goes on", function()
    local text, expected = "\n  255 255 255 255 1 2 5 128", "\t.long\t0xffffffff\n" .. ADD
    local warning = "2:3: warning: invalid instruction encoding for gfx900 [-Winvalid-encoding]"
    assert.same({ 0, expected, warning }, disassemble(text))
    assert.same({ 0, expected }, disassemble(text, "-no-warn"))
  end)

  it("fails where the bytes between brackets are not whole instructions", function()
    assert.same({
      1,
      "\t.long\t0x800502ff\n" .. ADD,
      "1:2: warning: invalid instruction encoding for gfx900 [-Winvalid-encoding]",
    }, disassemble "[255 2 5 128] [1 2 5 128]")
  end)

  it("reports what is no byte, and brackets that do not pair", function()
    assert.same({
      1,
      ADD,
      "1:1: error: '256' is no byte; write a number from 0 to 255, such as 0x7e",
      "1:5: error: '0x' is no byte; write a number from 0 to 255, such as 0x7e",
      "2:1: error: this ']' closes no '['",
      "3:1: error: brackets do not nest, and one is open since line 2",
      "3:1: error: this '[' is never closed",
    }, disassemble "256 0x\n] [\n[ 1 2 5 128")
  end)
end)

describe("any bytes, disassembled and assembled again,", function()
  local path = package.path
  package.path = "lua/?.lua;" .. path
  local processors = require("isa.targets").processors
  package.path = path

  -- Evenly random words would hardly ever keep to the rules of a format.
  local function sparse_word()
    local word = 0xffffffff
    for _ = 1, math.random(5) do
      word = word & math.random(0)
    end
    return word
  end

  local function random_code(count)
    local parts = {}
    for i = 1, count do
      local prefix = math.random(0, 511) | (i % 4 > 0 and 256 or 0)
      local first = prefix << 23 | math.random(0) & 0x7f0000 | sparse_word() & 0xffff
      -- A source field may call for a literal, or for the word of SDWA or DPP.
      first = i % 3 > 0 and first or first & ~0x1ff | ({ 0xe9, 0xea, 0xf9, 0xfa, 0xfe, 0xff })[math.random(6)]
      parts[i] = words(first, sparse_word(), sparse_word())
    end
    return table.concat(parts) .. ("\xbf"):rep(math.random(0, 3))
  end

  local seen = {}
  for seed, processor in ipairs(processors) do
    if not seen[processor.set] then
      seen[processor.set] = true
      it("are the same on " .. processor.name, function()
        math.randomseed(seed)
        local code, flags = random_code(3000), "-mcpu=" .. processor.name
        if tonumber(processor.version:match "%d+") >= 10 and seed % 2 == 0 then
          flags = flags .. " -mattr=+wavefrontsize64"
        end
        local result = command.shell(
          ("tideasm disasm %s in.bin -o text.s && tideasm %s -no-warn text.s -o out.bin"):format(flags, flags),
          { ["in.bin"] = code }
        )
        assert.same({ 0, "" }, { result.status, result.stderr })
        assert.is_true(select(2, result.files["text.s"]:gsub("\n\t%l", "")) > 1000, "hardly anything is decoded")
        assert.is_true(select(2, result.files["text.s"]:gsub(" unused:", "")) > 50, "hardly any bits are unused")
        local again, at = result.files["out.bin"], 1
        while at <= #code and code:byte(at) == again:byte(at) do
          at = at + 1
        end
        assert.equal(#code, at - 1, "the offset of the first difference")
        assert.equal(#code, #again)
      end)
    end
  end
end)
