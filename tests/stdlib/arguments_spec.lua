local support = require "tests.support.std"
local sim = support.sim

local function text_unit(cpu, lines)
  return support.unit({ cpu = cpu }):asm(('.include "tideasm/std.inc"\nkernel k, 1\n%s\nend_kernel'):format(lines))
end

local function refusal(options, body, cpu)
  return support.refusal(support.source({ cpu = cpu or "gfx942" }, "group_size = 1, " .. options, body or ""))
end

local FORMATS = { u8 = "I1", i8 = "i1", u16 = "I2", i16 = "i2", u32 = "I4", i32 = "i4", u64 = "i8" }
local NAMES = { "u8", "i8", "u16", "i16", "u32", "i32", "u64" }

---A random type with its alignment, and a function that appends a value of it: its bytes, and the words to be found.
local function random_type(depth)
  local roll = depth < 2 and math.random(6) or 6
  if roll == 1 then
    local type, align, append = random_type(depth + 1)
    local count = math.random(4)
    return type:gsub("[%d%[%]]*$", function(tail)
      return (tail:gsub("^%d*", "%0[" .. count .. "]", 1))
    end, 1),
      align,
      function(into, path)
        for index = 0, count - 1 do
          append(into, ("%s[%d]"):format(path, index))
        end
      end
  elseif roll == 2 then
    local fields, appends, most = {}, {}, 1
    for index = 1, math.random(3) do
      local type, align, append = random_type(depth + 1)
      fields[index], appends[index], most = ("f%d: %s"):format(index, type), append, math.max(most, align)
    end
    return ("{ %s }"):format(table.concat(fields, ", ")),
      most,
      function(into, path)
        into.bytes = into.bytes .. ("?"):rep(-#into.bytes % most)
        for index, append in ipairs(appends) do
          append(into, ("%s.f%d"):format(path, index))
        end
        into.bytes = into.bytes .. ("?"):rep(-#into.bytes % most)
      end
  end
  local name = NAMES[math.random(#NAMES)]
  local size = FORMATS[name]:packsize()
  return name,
    size,
    function(into, path)
      local bytes = ("<i8"):pack(math.random(0)):sub(1, size)
      into.bytes = into.bytes .. ("?"):rep(-#into.bytes % size) .. bytes
      table.insert(into.paths, path)
      table.insert(into.values, (("<" .. FORMATS[name]):unpack(bytes)))
    end
end

---The same code object, as firmware that preloads nothing runs it: from the entry, with no argument in the SGPRs.
---gfx1250 has no such firmware.
local function as_on_old_firmware(cpu, listing)
  if cpu == "gfx1250" then
    return nil
  end
  local older = listing:gsub("%.amdhsa_user_sgpr_kernarg_preload_length %d+", "")
  return support.unit({ cpu = cpu }):asm(older):output "hsaco"
end

describe("random arguments, structures and arrays reach the body with their types", function()
  for seed, cpu in ipairs { "gfx803", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250" } do
    it("on " .. cpu .. ", preloaded or not", function()
      for round = 1, 12 do
        math.randomseed(seed, round)
        local declared, given, found, lines = { '"out: *u64"' }, { false }, { paths = {}, values = {} }, {}
        for index = 1, math.random(6) do
          local type, _, append = random_type(0)
          found.bytes = ""
          append(found, "k.a" .. index)
          declared[index + 1], given[index + 1] = ('"a%d: %s"'):format(index, type), found.bytes
        end
        table.insert(found.paths, "k.group_id_y")
        table.insert(found.values, 2)
        for index, path in ipairs(found.paths) do
          lines[index] = ("std.mov(x, %s) std.store(x, k.out, %d)"):format(path, 8 * index - 8)
        end
        local options = ("group_size = { 1, 1 }, preload = %s, auto_waits = %s, args = { %s }"):format(
          ({ true, false, 2 })[round % 3 + 1],
          round % 4 > 0,
          table.concat(declared, ", ")
        )
        local unit = support.source({ cpu = cpu }, options, 'local x = std.vgpr("x", 2) ' .. table.concat(lines, "\n"))
        for _, code in ipairs { unit:output "hsaco", as_on_old_firmware(cpu, unit:output "asm") } do
          given[1] = sim.buffer("u64", #found.values)
          sim.run { code = code, groups = { 1, 3 }, group_size = 1, args = given }
          assert.same(found.values, given[1]:list(), options)
        end
      end
    end)
  end
end)

describe("preload", function()
  local ARGS = 'args = { "out: *u32", "n: u32", "wide: u64" }'

  it("leaves arguments where they come, behind a prologue of 256 bytes", function()
    local unit =
      support.source({ cpu = "gfx942" }, "group_size = 1, preload = true, " .. ARGS, "s_mov_b64(vcc, k.wide)")
    assert.matches("preload_length 6\n", unit:output "asm")
    assert.matches("s_waitcnt lgkmcnt%(0%); s_branch %S+ s_mov_b64 vcc, s%[6:7%]; s_endpgm;$", support.code(unit))
    local plain = support.unit({ cpu = "gfx942" }):asm("s_mov_b64 vcc, s[6:7]"):output "bin"
    assert.equal(plain, unit:output("bin"):sub(257, 260))
  end)

  it("has no prologue on gfx1250, and changes nothing where the target lacks it", function()
    local unit = support.source({ cpu = "gfx1250" }, "group_size = 1, preload = 2, " .. ARGS, "")
    assert.matches("preload_length 3\n", unit:output "asm")
    assert.not_matches("s_branch", support.code(unit))
    local function built(options)
      return support.source({ cpu = "gfx1100" }, options .. "group_size = 1, " .. ARGS, ""):output "hsaco"
    end
    assert.equal(built "", built "preload = true, ")
  end)

  it("may stand before, among or after the arguments of text", function()
    local body = "std.mov(k.item_id_x, k.n) std.add(k.item_id_x, k.item_id_x, k.group_id_x)"
    local expected = support.source({ cpu = "gfx942" }, "group_size = 1, preload = true, " .. ARGS, body):output "bin"
    for position = 1, 4 do
      local lines = { "arg out, *u32", "arg n, u32", "arg wide, u64", "mov v0, n\nadd v0, v0, group_id_x" }
      table.insert(lines, position, "preload")
      assert.equal(expected, text_unit("gfx942", table.concat(lines, "\n")):output "bin")
    end
  end)

  it("is refused after code, and with what is no count", function()
    for _, cpu in ipairs { "gfx900", "gfx942" } do
      assert.matches("^4: preload moves the arguments", support.refusal(text_unit(cpu, "s_nop 0\npreload")))
      assert.matches("^4: preload moves the arguments", support.refusal(text_unit(cpu, "sgpr x\npreload")))
    end
    assert.matches("a count of arguments, not %-1", refusal "preload = -1")
  end)
end)

describe("a structure", function()
  it("has its parts as symbols in text, and is by_value in the metadata", function()
    local unit = text_unit(
      "gfx942",
      [[arg out, *i32
        arg p, "{ scale: i8, w: i32[2], at: { x: u16, y: u64 }[2] }"
        div v0, p.w[1], p.scale
        add v0, v0, p.at.1.x
        store v0, out]]
    )
    assert.matches("size:%s+48%s+%.type_name:%s+struct%s+%.value_kind:%s+by_value", unit:output "asm")
    local out = sim.buffer("i32", 1)
    local p = ("<!8 i1 i4 i4 Xi8 I2 i8 I2 i8"):pack(-3, 0, -30, 0, 0, 500, 0)
    sim.run { code = unit:output "hsaco", group_size = 1, args = { out, p } }
    assert.equal(510, out[0])
  end)

  it("stays in memory after &, and its names are offsets", function()
    local options = 'group_size = 4, args = { "out: *u32", "big: &{ n: u8, table: u32[1000] }" }'
    local body = [[
      local at, x = std.value "at", std.value "x"
      std.shl(at, k.item_id_x, 2) std.load(x, k.kernarg, at, k.big.table + 4 * 996) std.store(x, k.out, at)]]
    local out, big = sim.buffer("u32", 4), ("\0"):rep(4 + 4 * 996) .. ("<I4I4I4I4"):pack(5, 6, 7, 8)
    sim.run {
      code = support.source({ cpu = "gfx900" }, options, body):output "hsaco",
      group_size = 4,
      args = { out, big },
    }
    assert.same({ 5, 6, 7, 8 }, out:list())
  end)

  it("gives an array of words as one aligned range, also if it is preloaded elsewhere", function()
    local body = "buffer_load_dword(v[0], off, k.resource, 0)"
    assert.is_nil(refusal('preload = true, args = { "resource: u32[4]" }', body))
  end)

  it("counts and iterates", function()
    local body = [[
      local keys = {}
      for key in pairs(k.p) do keys[#keys + 1] = key end
      for key in pairs(k.p.b) do keys[#keys + 1] = key end
      error(table.concat(keys, " ") .. " of " .. #k.p.b, 0)]]
    assert.matches("z b 0 1 of 2", refusal('args = { "p: { z: u8, b: f64[2], }" }', body))
  end)

  it("is refused with the fault and the mend", function()
    for type, message in pairs {
      ["{ x: f32, x: u8 }"] = "two fields named 'x'",
      ["{ x: f32"] = "needs ',' or '}' at its end",
      ["{}"] = "needs a field",
      ["{ x: float }"] = "the type of 'p' is float",
      ["f32[0]"] = "from 1 to",
      ["f32[2] x"] = "ends before 'x'",
      ["f32[200]"] = "put & before its type",
      ["&u8[1024][1024][1024]"] = "too large",
      [("{ x: "):rep(500)] = "too large",
    } do
      assert.matches(message, refusal(('args = { "p: %s" }'):format(type)), 1, true)
    end
    local args = 'args = { "p: { x: f32, w: f32[2], d: f64[2] }" }'
    assert.matches("'p' has no 'y'; it has x, w, d", refusal(args, "local _ = k.p.y"))
    assert.matches("'p.d' has the elements 0 to 1, not 2", refusal(args, "local _ = k.p.d[2]"))
    assert.matches("'p.w%[1%]' is an f32", refusal(args, "std.add(v[0], k.p.w[1], 1)"))
    assert.matches("not the structure 'p'", refusal(args, "std.load(v[0], k.p)"))
  end)
end)

describe("the length of an array", function()
  it("may be a symbol, and is named if it is none", function()
    assert.matches("uint%[4%]", text_unit("gfx942", "TAPS = 4\narg w, u32[TAPS]"):output "asm")
    assert.matches(
      "^3: the length of an array in 'w' .*, not TAPS",
      support.refusal(text_unit("gfx942", "arg w, u32[TAPS]"))
    )
  end)
end)

describe("a whole structure", function()
  it("is refused as the last operand of an instruction", function()
    assert.matches(
      "^2: argument 3 of s_load_dword is the structure 'p', which is neither",
      refusal('args = { "n: u32", "p: &{ x: u32 }" }', "s_load_dword(s[9], k.kernarg, k.p)")
    )
  end)
end)
