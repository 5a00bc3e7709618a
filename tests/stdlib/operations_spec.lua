-- Arithmetic, moves and compares of tideasm.std, against Lua's own. Many cases make one kernel. Their operands are
-- slices of a few VGPRs and SGPRs, so they are often unaligned and often overlap.

local support = require "tests.support.std"
local sim = support.sim

local WINDOW, GROUPS, LANES = 6, 24, 2
local EDGES = { 0, 1, 2, 31, 32, 63, 0xffff, 0x1000000, 0x7fffffff, 0x80000000, 0x80000001, 0xfffffffe, 0xffffffff }
local FLOATS = { 0x3f800000, 0xbf800000, 0x447a0000, 0x7f800000, 0x7fc00000, 0x3ff00000, 0x408f4000, 0x7ff80000 }
-- stylua: ignore
local CONSTANTS = {
  { 0, 1, -1, 2, 5, 64, -16, 65, -17, 256, 257, -1000, 0x7fffffff, -0x80000000, 0x89abcdef },
  { 0, 1, -1, 5, -3, 256, 1000, -1000, 0x7fffffff, 1 << 31, 0xffffffff, 1 << 32, 5 << 32, -1 << 32, math.mininteger,
    math.maxinteger, 0x3ff0000000000000, 0x123456789abcdef },
}
-- stylua: ignore
local DIVISORS = {
  1, 2, 3, 5, 6, 7, 10, 14, 19, 28, 64, 255, 257, 641, 1000, 65537, 0x7fffff, 0x800001, 0x40000001, 0x7ffffffe,
  0x7fffffff, 0x80000000, 0x80000001, -1, -2, -3, -4, -7, -300, -0x40000000,
}
-- stylua: ignore
local LONG_DIVISORS = {
  1, 2, 3, 7, 14, 1000, 0xffffffff, 1 << 32, (1 << 32) + 1, 0x123456789abcdef, math.maxinteger, math.mininteger,
  math.mininteger + 1, -1, -4, -7,
}

local function pick(list)
  return list[math.random(#list)]
end

local function signed(x, size)
  return size == 2 and x or (x + 0x80000000 & 0xffffffff) - 0x80000000
end

local function shift_in_sign(x, count)
  return x < 0 and ~(~x >> count) or x >> count
end

local function unsigned_quotient(x, y)
  local even = y > 0 and (x >> 1) // y << 1 or 0
  return math.ult(x - even * y, y) and even or even + 1
end

local function signed_quotient(x, y)
  return (x - math.fmod(x, y)) // y
end

-- Each gets the size of the result and the bits of the sources. It gives nil where any result will do.
-- stylua: ignore
local MODELS = {
  mov = function(_, x) return x end,
  add = function(_, x, y) return x + y end,
  sub = function(_, x, y) return x - y end,
  mul = function(_, x, y) return x * y end,
  band = function(_, x, y) return x & y end,
  bor = function(_, x, y) return x | y end,
  bxor = function(_, x, y) return x ~ y end,
  shl = function(size, x, y) return x << y % (32 * size) end,
  shr = function(size, x, y) return x >> y % (32 * size) end,
  sar = function(size, x, y) return shift_in_sign(signed(x, size), y % (32 * size)) end,
  shl_add = function(_, x, y, z) return (x << y % 32) + z end,
  mul_hi = function(_, x, y) return x * y >> 32 end,
  smul_hi = function(_, x, y) return signed(x) * signed(y) >> 32 end,
  min = function(_, x, y) return math.min(x, y) end,
  max = function(_, x, y) return math.max(x, y) end,
  smin = function(_, x, y) return math.min(signed(x), signed(y)) end,
  smax = function(_, x, y) return math.max(signed(x), signed(y)) end,
  div = function(_, x, y) return y ~= 0 and unsigned_quotient(x, y) or nil end,
  rem = function(_, x, y) return y ~= 0 and x - y * unsigned_quotient(x, y) or nil end,
  sdiv = function(size, x, y) return y ~= 0 and signed_quotient(signed(x, size), signed(y, size)) or nil end,
  srem = function(size, x, y) return y ~= 0 and math.fmod(signed(x, size), signed(y, size)) or nil end,
}

local function slice(file, size)
  return { file = file, size = size, first = math.random(0, WINDOW - size) }
end

---A source of a kind: "v" and "s" are registers, "V" and "S" just one, and "k" is a constant.
local function source(kind, size)
  return kind == "k" and pick(CONSTANTS[size]) or slice(kind:lower(), kind:find "%u" and 1 or size)
end

local function registers(window, operand)
  return type(operand) == "table" and window[operand.file](operand.first, operand.first + operand.size - 1) or operand
end

local function describe_case(case)
  local words = {}
  for index, x in ipairs(case) do
    words[index] = type(x) == "table" and ("%s[%d:%d]"):format(x.file, x.first, x.first + x.size - 1) or x
  end
  return case.name .. " " .. table.concat(words, ", ")
end

---Runs cases. `emit` emits one and returns where its result is. `model` gets it and a function that reads an operand.
local function run(target, cases, words, emit, model)
  local code = support.kernel(
    target,
    { args = { "results: *u64", "inputs: *u32" }, group_size = LANES },
    function(env, std, k)
      local saved = { v = std.vgpr("saved", WINDOW), s = std.sgpr("saved", WINDOW) }
      local window = { v = std.vgpr("window", WINDOW, 2), s = std.sgpr("window", WINDOW) }
      window.a = target.cpu == "gfx942" and std.agpr("window", WINDOW) or nil
      local at, first, result = std.vgpr "at", std.sgpr "first", std.vgpr("result", 2)
      std.mul(first, k.group_id_x, LANES * WINDOW * 4)
      std.load(saved.s, k.inputs, first)
      std.shl_add(at, k.group_id_x, 1, k.item_id_x)
      std.mul(result[0], at, WINDOW * 4)
      std.load(saved.v, k.inputs, result[0])
      std.mul(at, at, 8 * #cases)
      for file, range in pairs(window) do
        std.mov(range, saved[file] or saved.v)
      end
      for index, case in ipairs(cases) do
        std.mov(result, emit(env, std, case, window))
        std.store(result, k.results, at, 8 * (index - 1))
        -- Only the result is put back, so a case that spoils a source fails those after it.
        if type(case[1]) == "table" then
          std.mov(registers(window, case[1]), registers({ v = saved.v, s = saved.s, a = saved.v }, case[1]))
        end
      end
    end
  )
  local inputs = support.list(GROUPS * LANES * WINDOW, words)
  local results = sim.buffer("u64", GROUPS * LANES * #cases)
  sim.run { code = code, groups = GROUPS, group_size = LANES, args = { results, sim.buffer("u32", inputs) } }
  for item = 0, GROUPS * LANES - 1 do
    local function read(x)
      if type(x) ~= "table" then
        return x
      end
      local at = (x.file == "s" and item - item % LANES or item) * WINDOW + x.first + 1
      return inputs[at] | (x.size == 2 and inputs[at + 1] << 32 or 0)
    end
    for index, case in ipairs(cases) do
      local expected, found = model(case, read), results[item * #cases + index - 1]
      if expected and expected ~= found then
        error(("%s gives %#x, not %#x, in item %d"):format(describe_case(case), found, expected, item))
      end
    end
  end
end

local function integer_word()
  return math.random(2) == 1 and pick(EDGES) or math.random(0, 0xffffffff) >> pick { 0, 0, 8, 20 }
end

local function run_arithmetic(target, cases)
  run(target, cases, integer_word, function(_, std, case, window)
    local operands = {}
    for index, operand in ipairs(case) do
      operands[index] = registers(window, operand)
    end
    std[case.name](table.unpack(operands))
    return operands[1]
  end, function(case, read)
    local size = case[1].size
    local bits = size == 2 and -1 or 0xffffffff
    local result = MODELS[case.name](size, read(case[2]) & bits, read(case[3] or 0) & bits, read(case[4] or 0) & bits)
    return result and result & bits
  end)
end

---Adds cases for each name and each form, such as "vsk" for a VGPR made from an SGPR and a constant.
local function add_cases(cases, names, size, forms, repeats)
  for name in names:gmatch "%S+" do
    for form in (forms .. " "):rep(repeats):gmatch "%S+" do
      local case = { name = name }
      for kind in form:gmatch "." do
        case[#case + 1] = source(kind, size)
      end
      cases[#cases + 1] = case
    end
  end
  return cases
end

local FORMS = "vvv vvs vsv vss vvk vkv vsk vks vkk sss ssk sks skk"

-- stylua: ignore
local RELATIONS = {
  ["=="] = function(x, y) return x == y end, ["~="] = function(x, y) return x ~= y end,
  ["<"] = function(x, y) return x < y end, ["<="] = function(x, y) return x <= y end,
  [">"] = function(x, y) return x > y end, [">="] = function(x, y) return x >= y end,
}

---The number that an operand stands for in a compare. Unsigned ones are moved into the order of signed ones.
local function compared(x, is_constant, suffix, size)
  if suffix == "f" then
    local format = size == 2 and "<d" or "<f"
    return (format:unpack(is_constant and format:pack(x) or ("<i8"):pack(x)))
  end
  return suffix == "s" and signed(x, size) or size == 2 and x + math.mininteger or x & 0xffffffff
end

for seed, target in ipairs(support.targets) do
  describe("on " .. target.name, function()
    before_each(function()
      math.randomseed(seed)
    end)

    it("works on 32 bits, from any mix of sources", function()
      local cases = add_cases({}, "add sub mul band bor bxor shl shr sar mul_hi smul_hi min max smin smax", 1, FORMS, 1)
      add_cases(cases, "shl_add", 1, "vvvv vvkv vvkk vskv vsss vkvk vkkk vvsk ssss ssks sskk skks", 2)
      for _, constant in ipairs(CONSTANTS[1]) do
        table.insert(cases, { name = "mul", slice("v", 1), slice("v", 1), constant })
        table.insert(cases, { name = "shl_add", slice("s", 1), slice("s", 1), math.random(0, 5), constant })
      end
      run_arithmetic(target, cases)
    end)

    it("works on 64 bits, and extends a source of 32", function()
      local cases =
        add_cases({}, "add sub mul band bor bxor shl shr sar", 2, FORMS .. " vvV vVv vVV vSv vVk ssS sSS", 1)
      add_cases(cases, "add sub mul", 2, "vvv sss vVV sSS sSk", 3)
      for _, constant in ipairs(CONSTANTS[2]) do
        for _, file in ipairs { "v", "s" } do
          table.insert(cases, { name = pick { "add", "sub" }, slice(file, 2), slice(file, 2), constant })
          table.insert(cases, { name = "mul", slice(file, 2), slice(file, 2), constant })
          table.insert(cases, { name = "mov", slice(file, 2), constant })
        end
      end
      run_arithmetic(target, cases)
    end)

    it("moves between all kinds of register", function()
      local forms = "vv vs vk ss sk vV sS" .. (target.cpu == "gfx942" and " av as ak aa va aV" or "")
      run_arithmetic(target, add_cases(add_cases({}, "mov", 1, forms, 2), "mov", 2, forms, 5))
    end)

    it("divides by registers and by constants", function()
      local cases = add_cases({}, "div rem sdiv srem", 1, "vvv vvs vsv vss vkv vks sss sks", 1)
      for _, name in ipairs { "div", "rem", "sdiv", "srem" } do
        for index = 1, #DIVISORS + 8 do
          local divisor = DIVISORS[index] or math.random(1, 1 << math.random(4, 31))
          table.insert(cases, { name = name, slice("v", 1), slice("v", 1), divisor })
          table.insert(
            cases,
            { name = name, slice(pick { "s", "s", "v" }, 1), source(pick { "s", "s", "s", "k" }, 1), divisor }
          )
        end
      end
      run_arithmetic(target, cases)
    end)

    it("divides 64 bits by registers and by constants", function()
      local cases = add_cases({}, "div rem sdiv srem", 2, "vvv vvs vsv vvV vkv sss sSs sks", 1)
      for index, divisor in ipairs(LONG_DIVISORS) do
        for turn, name in ipairs { "div", "rem", "sdiv", "srem" } do
          local form = ({ "vv", "ss", "vv", "vs", "ss", "vV", "sk" })[(index + turn + seed) % 7 + 1]
          table.insert(cases, { name = name, source(form:sub(1, 1), 2), source(form:sub(2), 2), divisor })
        end
      end
      run_arithmetic(target, cases)
    end)

    it("compares, into VCC, another mask or SCC", function()
      local cases = {}
      for _, relation in ipairs { "==", "~=", "<", "<=", ">", ">=" } do
        for _, suffix in ipairs { "", "s", "f" } do
          for form in ("vv1 vs1 vk1 kv1 ss1 sk1 vv2 sv2 vk2 ss2 ks2"):gmatch "%S+" do
            local size = tonumber(form:sub(3))
            local function operand(kind)
              return kind == "k" and suffix == "f" and pick { 0, 1, -1.0, 1000, 0.1, 1 / 0, -0.0, 1e-40 }
                or source(kind, size)
            end
            local into = pick { "vcc", "mask", not form:find "v" and "scc" or nil }
            local case = { into, operand(form:sub(1, 1)), relation .. suffix, operand(form:sub(2, 2)) }
            case.name, case.relation, case.suffix, case.size = "compare", relation, suffix, size
            cases[#cases + 1] = case
          end
        end
      end
      local mask, bit
      run(target, cases, function()
        return pick { 0, 0, 0xffffffff, pick(FLOATS), pick(FLOATS), integer_word() }
      end, function(env, std, case, window)
        mask, bit = mask or std.mask "mask", bit or std.vgpr "bit"
        local into = case[1] == "scc" and env.scc or case[1] == "vcc" and std.vcc or mask
        std.compare(into, registers(window, case[2]), case[3], registers(window, case[4]))
        if into == env.scc then
          env.s_cselect_b32(mask[0], 1, 0)
          return mask[0]
        end
        env.v_cndmask_b32(bit, 0, 1, into)
        return bit
      end, function(case, read)
        local x = compared(read(case[2]), type(case[2]) == "number", case.suffix, case.size)
        local y = compared(read(case[4]), type(case[4]) == "number", case.suffix, case.size)
        return RELATIONS[case.relation](x, y) and 1 or 0
      end)
    end)

    it("reads VCC as a source before a carry overwrites it", function()
      local case = { name = "add", slice("v", 2), slice("v", 2), slice("s", 2) }
      run(target, { case }, integer_word, function(env, std, _, window)
        std.mov(env.vcc, registers(window, case[3]))
        std.add(registers(window, case[1]), registers(window, case[2]), env.vcc)
        return registers(window, case[1])
      end, function(_, read)
        return read(case[2]) + read(case[3])
      end)
    end)
  end)
end
