-- Float arithmetic and conversions of tideasm.std, against plain Lua. Many cases make one kernel. Their operands are
-- slices of a few registers, so they are often unaligned and often overlap.

local support = require "tests.support.std"
local sim = support.sim

local WINDOW, GROUPS = 8, 20

local function pick(list)
  return list[math.random(#list)]
end

-- `top` is the code of the greatest finite number.
local FORMATS = {
  f32 = { bits = 32, fraction = 23, bias = 127, top = 0x7f7fffff, has_infinity = true },
  f16 = { bits = 16, fraction = 10, bias = 15, top = 0x7bff, has_infinity = true },
  bf16 = { bits = 16, fraction = 7, bias = 127, top = 0x7f7f, has_infinity = true },
  fp8 = { bits = 8, fraction = 3, bias = 7, top = 0x7e },
  bf8 = { bits = 8, fraction = 2, bias = 15, top = 0x7b, has_infinity = true },
  fp8_fnuz = { bits = 8, fraction = 3, bias = 8, top = 0x7f, has_one_zero = true },
  bf8_fnuz = { bits = 8, fraction = 2, bias = 16, top = 0x7f, has_one_zero = true },
  i32 = { bits = 32, least = -0x80000000 },
  u32 = { bits = 32, least = 0 },
}
local F32 = FORMATS.f32

local function decoded(format, code)
  if format.least then
    return (code - format.least & 0xffffffff) + format.least + 0.0
  end
  local sign, rest = code >> format.bits - 1 == 1 and -1.0 or 1.0, code & (1 << format.bits - 1) - 1
  if rest > format.top or format.has_one_zero and rest == 0 and sign < 0 then
    return format.has_infinity and rest == format.top + 1 and sign * math.huge or 0 / 0
  end
  local exponent = math.max(rest >> format.fraction, 1)
  return sign * (rest - (exponent - 1 << format.fraction)) * 2.0 ^ (exponent - format.bias - format.fraction)
end

---The nearest number that a format has, with ties to even. An integer is cut toward zero, and saturates.
local function rounded(format, x)
  if format.least then
    return x ~= x and 0.0 or math.modf(math.max(format.least, math.min(x, format.least + 0xffffffff))) // 1 * 1.0 + 0.0
  elseif x ~= x or x == 0 then
    return x == 0 and format.has_one_zero and 0.0 or x
  end
  local exponent = (("<i8"):unpack(("<d"):pack(x)) >> 52 & 0x7ff) - 1023
  local magic = 2.0 ^ (math.min(math.max(exponent, 1 - format.bias), 200) - format.fraction + 52)
  local magnitude = math.abs(x) + magic - magic
  if magnitude > decoded(format, format.top) then
    magnitude = format.has_infinity and math.huge or 0 / 0
  end
  return x < 0 and not (magnitude == 0 and format.has_one_zero) and -magnitude or magnitude
end

-- Zeros, denormals, ties of each format, the edges of overflow, and NaNs that a sum of their bits would lose.
-- stylua: ignore
local EDGES = {
  0, 1, 0x8000, 0x18000, 0x7fffff, 0x800000, 0x3f800000, 0x3f808000, 0x3f818000, 0x3f808001, 0x3f801000, 0x3f803000,
  0x3f880000, 0x3f980000, 0x33000000, 0x33000001, 0x477fefff, 0x477ff000, 0x43e80000, 0x4f000000, 0x4f800000,
  0x7f7f7fff, 0x7f7f8000, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc00000, 0x7fffffff,
}

local function random_word()
  local near_one = math.random(0x3a000000, 0x45000000)
  return pick { pick(EDGES), near_one, near_one, math.random(0, 0x7fffffff) } | math.random(0, 1) << 31
end

local function slice(file, size)
  return { file = file, size = size, first = math.random(0, WINDOW - size) }
end

local function registers(env, window, x)
  if type(x) ~= "table" then
    return x
  end
  local range = window[x.file](x.first, x.first + x.size - 1)
  range = x.absolute and env.abs(range) or range
  return x.negated and -range or range
end

local function with_modifiers(x)
  x.negated, x.absolute = math.random(4) == 1, math.random(5) == 1
  return x
end

---Runs cases, each a name and its operands. `check` gets one, the words of its result, and a reader of elements.
local function run(target, cases, check)
  local titles = {}
  local code = support.kernel(target, { args = { "out: *u32", "from: *u32" }, group_size = 1 }, function(env, std, k)
    local saved = { v = std.vgpr("saved", WINDOW), s = std.sgpr("saved", WINDOW) }
    local window = { v = std.value("window", WINDOW), s = std.sgpr("window", WINDOW) }
    window.a = target.cpu == "gfx942" and std.agpr("window", WINDOW) or nil
    local at, result = std.sgpr "at", std.vgpr("result", WINDOW)
    std.mul(at, k.group_id_x, 8 * WINDOW)
    std.load(saved.s, k.from, at)
    std.load(saved.v, k.from, at, 4 * WINDOW)
    std.mul(at, k.group_id_x, 4 * WINDOW * #cases)
    std.add(k.out, k.out, at)
    for file, range in pairs(window) do
      std.mov(range, saved[file] or saved.v)
    end
    for index, case in ipairs(cases) do
      local operands, words = {}, {}
      for position, x in ipairs(case) do
        operands[position] = registers(env, window, x)
        words[position] = tostring(operands[position])
      end
      titles[index] = case.name .. " " .. table.concat(words, ", ")
      std[case.name](table.unpack(operands))
      std.mov(result(0, case[1].size - 1), operands[1])
      std.store(result(0, case[1].size - 1), k.out, 4 * WINDOW * (index - 1))
      -- Only the result is put back, so a case that spoils a source fails those after it.
      std.mov(operands[1], registers(env, { v = saved.v, s = saved.s, a = saved.v }, case[1]))
    end
  end)
  local inputs, out = support.list(GROUPS * 2 * WINDOW, random_word), sim.buffer("u32", GROUPS * WINDOW * #cases)
  sim.run { code = code, groups = GROUPS, group_size = 1, args = { out, sim.buffer("u32", inputs) } }
  local function element(format, index, word_at)
    local count = 32 // format.bits
    return decoded(format, word_at(index // count) >> index % count * format.bits & (1 << format.bits) - 1)
  end
  for group = 0, GROUPS - 1 do
    local function read(x, format, index)
      if type(x) == "number" then
        return rounded(format, x * 1.0)
      end
      local number = element(format, index, function(word)
        return inputs[(2 * group + (x.file == "s" and 0 or 1)) * WINDOW + x.first + word % x.size + 1]
      end)
      number = x.absolute and math.abs(number) or number
      return x.negated and -number or number
    end
    for index, case in ipairs(cases) do
      check(case, read, function(format, position, expected, tolerance)
        local found = element(format, position, function(word)
          return out[(group * #cases + index - 1) * WINDOW + word]
        end)
        local is_same = found == expected and 1 / found == 1 / expected or found ~= found and expected ~= expected
        if not (is_same or tolerance and math.abs(found - expected) <= tolerance) then
          error(("%s gives %a, not %a, in element %d"):format(titles[index], found, expected, position))
        end
      end)
    end
  end
end

local function choice(better)
  return function(x, y)
    return x == x and y == y and x ~= y and better(x, y) or nil
  end
end

-- Each gives nil where it claims nothing.
-- stylua: ignore
local EXACT = {
  fadd = function(x, y) return x + y end,
  fsub = function(x, y) return x - y end,
  fmul = function(x, y) return x * y end,
  fdiv = function(x, y) return x / y end,
  fmin = choice(math.min),
  fmax = choice(math.max),
  fma = function(x, y, z)
    local sum = x * y + z
    return (sum ~= sum or sum - z == x * y and sum - x * y == z) and sum or nil -- if an f64 holds it
  end,
}
-- stylua: ignore
local ESTIMATED = {
  exp2 = function(x) return 2 ^ x end,
  log2 = function(x) return math.log(x, 2) end,
  rcp = function(x) return 1 / x end,
  rsqrt = function(x) return 1 / math.sqrt(x) end,
  sqrt = math.sqrt,
}

local function flushed(x)
  return math.abs(x) < 2 ^ -126 and x * 0 or x
end

local function check_arithmetic(case, read, expect)
  for index = 0, case[1].size - 1 do
    local x, y, z = read(case[2], F32, index), read(case[3] or 0, F32, index), read(case[4] or 0, F32, index)
    local exact = EXACT[case.name] and EXACT[case.name](x, y, z)
    if exact then
      expect(F32, index, rounded(F32, exact))
    elseif ESTIMATED[case.name] then
      local near = flushed(rounded(F32, ESTIMATED[case.name](flushed(x))))
      expect(F32, index, near, math.abs(near) < math.huge and math.abs(near) * 2 ^ -23 or nil)
    end
  end
end

local function arithmetic_case(name, form, has_agprs)
  local size = pick { 1, 2, 3 }
  local case = { name = name }
  for kind in form:gmatch "." do
    kind = kind == "v" and has_agprs and math.random(5) == 1 and "a" or kind
    case[#case + 1] = not case[1] and slice(kind, size)
      or kind == "k" and pick { 0, -0.0, 2, -0.5, 0.1, 1000, 1e-45, -math.huge }
      or with_modifiers(slice(kind, pick { size, size, 1 }))
  end
  return case
end

local function conversion_case(to, from, form)
  local wide, narrow = math.max(FORMATS[to].bits, FORMATS[from].bits), math.min(FORMATS[to].bits, FORMATS[from].bits)
  local many = math.random(WINDOW - 1)
  local few, is_widening = (many * narrow + wide - 1) // wide, FORMATS[to].bits == wide
  local source = slice(form:sub(2), is_widening and few or many)
  return {
    name = "convert",
    count = many * 32 // wide,
    slice(form:sub(1, 1), is_widening and many or few),
    to,
    from == "f32" and with_modifiers(source) or source,
    from,
  }
end

local TARGETS = { { name = "gfx90a", cpu = "gfx90a" }, { name = "gfx950", cpu = "gfx950" } }
table.insert(TARGETS, { name = "gfx1201 with true16", cpu = "gfx1201", attributes = { "+real-true16" } })
table.move(support.targets, 1, #support.targets, #TARGETS + 1, TARGETS)
local HAS_FLOAT8 = { gfx942 = true, gfx950 = true, gfx1201 = true, gfx1250 = true }

for seed, target in ipairs(TARGETS) do
  describe("on " .. target.name, function()
    before_each(function()
      math.randomseed(seed)
    end)

    it("computes with floats, element by element, from any mix of sources", function()
      local cases = {}
      for _, group in ipairs {
        { "fadd fsub fmul fmin fmax fdiv", "vvv vvs vsv vss vvk vkv vsk vkk sss sks" },
        { "fma", "vvvv vvvv vvsv vssv vsss vvkk vkvs vkkk vvkv ssks" },
        { "exp2 log2 rcp rsqrt sqrt", "vv vs vk ss" },
      } do
        for name in group[1]:gmatch "%S+" do
          for form in group[2]:gmatch "%S+" do
            cases[#cases + 1] = arithmetic_case(name, form, target.cpu == "gfx942")
          end
        end
      end
      run(target, cases, check_arithmetic)
    end)

    it("converts between all types, to nearest even, and pads with zeros", function()
      local names, cases = { "f32", "f16", "bf16", "i32", "u32" }, {}
      if HAS_FLOAT8[target.cpu] then
        names[6], names[7] = "fp8", "bf8"
      end
      for _, to in ipairs(names) do
        for _, from in ipairs(names) do
          local forms = (to == "f32" or from == "f32") and "vv vv vv vs ss" or pick { "vv", "vv", "vs", "ss" }
          forms = forms .. (target.cpu == "gfx942" and " " .. pick { "av", "va", "aa" } or "")
          if to ~= from and not (FORMATS[from].least and (FORMATS[to].least or to == "bf16")) then
            for form in forms:gmatch "%S+" do
              cases[#cases + 1] = conversion_case(to, from, form)
            end
          end
        end
        local constant = to == "f32" and { -77, "i32" } or { 3.3, "f32" }
        table.insert(cases, { name = "convert", count = 8, slice("v", 2), to, table.unpack(constant) })
      end
      local function format_of(name)
        return target.cpu == "gfx942" and FORMATS[name .. "_fnuz"] or FORMATS[name]
      end
      run(target, cases, function(case, read, expect)
        local to, from = format_of(case[2]), format_of(case[4])
        for index = 0, case[1].size * 32 // to.bits - 1 do
          expect(to, index, index < case.count and rounded(to, read(case[3], from, index)) or 0.0)
        end
      end)
    end)
  end)
end

describe("float operations", function()
  local function code_of(cpu, text)
    return support.code(support.unit({ cpu = cpu }):asm('.include "tideasm/std.inc"\n' .. text, "mine"))
  end

  it("take modifiers, numbers and infinity in text", function()
    assert.equal(
      "v_max_f32_e32 v0, 0xff800000, v0; v_fma_f32 v1, -|v2|, 2.0, s0;",
      code_of("gfx900", "fmax v0, v0, -inf\nfma v1, -|v2|, 2, s0")
    )
  end)

  it("make a constant once for a whole range", function()
    local _, moves = code_of("gfx942", "convert v[0:15], bf16, v[16:47], f32"):gsub("s_mov", "")
    assert.equal(2, moves)
  end)

  it("need only a few temporaries outside a kernel, however long the range", function()
    local code = code_of("gfx900", "fdiv v[0:119], v[0:119], v[120:239]\nconvert v[0:59], bf16, v[120:239], f32")
    assert.equal(240, select(2, code:gsub("v_div_fixup", "")))
  end)

  it("keep a VCC that is read later", function()
    local code = support.kernel({ cpu = "gfx803" }, { args = { "out: *u32" }, group_size = 1 }, function(env, std, k)
      local x = std.value("x", 2)
      std.mov(env.vcc, 0x123456789)
      std.fdiv(x, 1e30, 1e-5)
      std.convert(x[0], "bf16", x, "f32")
      std.mov(x, env.vcc)
      std.store(x, k.out)
    end)
    local out = sim.buffer("u64", 1)
    sim.run { code = code, groups = 1, group_size = 1, args = { out } }
    assert.equal(0x123456789, out[0])
  end)
end)
