-- Counts the instructions of each pseudo-operation of tideasm.std, and those that clang -O2 emits for the same C.
-- Waits and nops count on neither side. With -v it prints the code of each case that fails.
local tideasm = require "tideasm"

local CPUS = { "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250" }
local is_verbose = arg[1] == "-v"

-- An operand is a constant, or a file and a number of registers: "v2". "mask" is a lane mask.
local cases = {}

---@param c string  a statement; the operands are `a`, `b` and so on, and `a` is the result unless it is a store's
local function case(name, c, ...)
  cases[#cases + 1] = { name = name, c = c, operands = { ... } }
end

-- stylua: ignore
local EXPRESSIONS = {
  add = "(U)b + (U)c", sub = "(U)b - (U)c", mul = "(U)b * (U)c", band = "(U)b & (U)c", bor = "(U)b | (U)c",
  bxor = "(U)b ^ (U)c", shl = "(U)b << c", shr = "(U)b >> c", sar = "(S)b >> c",
  mul_hi = "(u2)(U)b * (U)c >> 32", smul_hi = "(long)(S)b * (S)c >> 32", div = "(U)b / (U)c", rem = "(U)b % (U)c",
  sdiv = "(S)b / (S)c", srem = "(S)b % (S)c", min = "(U)b < (U)c ? b : c", max = "(U)b > (U)c ? b : c",
  smin = "(S)b < (S)c ? b : c", smax = "(S)b > (S)c ? b : c",
}

local function binary(names, size, constants)
  for name in names:gmatch "%S+" do
    local c, v, s = "a = " .. EXPRESSIONS[name], "v" .. size, "s" .. size
    local is_shift = name == "shl" or name == "shr" or name == "sar"
    for _, files in ipairs { "vvv", "vvs", "vsv", "sss" } do
      case(name, c, files:sub(1, 1) .. size, files:sub(2, 2) .. size, files:sub(3) .. (is_shift and 1 or size))
    end
    for _, constant in ipairs(constants) do
      case(name, c, v, v, constant)
      case(name, c, s, s, constant)
    end
  end
end

binary("add sub band bor bxor min max smin smax mul_hi smul_hi", 1, { -3, 1000 })
binary("mul", 1, { 3, 8, -1, -8, 100, 255, 257, 0x12345678 })
binary("shl shr sar", 1, { 1, 31 })
binary("div rem sdiv srem", 1, { 2, 3, 7, 14, 64, 1000, 65537, -0x80000000, -4, -7 })
binary("add sub mul band bor bxor", 2, { 5, -3, 256, -1000, 0xffffffff, 5 << 32, 0x123456789abcdef })
binary("shl shr sar", 2, { 1, 32, 40, 63 })
binary("div rem", 2, { 7, 64, 1000, 0x123456789abcdef })
binary("sdiv srem", 2, { 7, 64, 1000, -7, 0x123456789abcdef })
-- stylua: ignore
for name, c in pairs {
  fadd = "F(b) + F(c)", fsub = "F(b) - F(c)", fmul = "F(b) * F(c)", fdiv = "F(b) / F(c)",
  fmin = "__builtin_fminf(F(b), F(c))", fmax = "__builtin_fmaxf(F(b), F(c))",
} do
  case(name, ("a = as(u1, %s)"):format(c), "v1", "v1", "v1")
  case(name, ("a = as(u1, %s)"):format(c), "v1", "v1", "s1")
  case(name, ("a = as(u1, %s)"):format(c), "v1", "s1", "v1")
end
case("fma", "a = as(u1, __builtin_fmaf(F(b), F(c), F(d)))", "v1", "v1", "s1", "v1")
for name, c in pairs { f16 = "h2", bf16 = "b2" } do
  case("convert", ("a = as(u1, __builtin_convertvector(as(p2, c), %s))"):format(c), "v1", { name }, "v2", { "f32" })
  case("convert", ("a = as(u2, __builtin_convertvector(as(%s, c), p2))"):format(c), "v2", { "f32" }, "v1", { name })
end
for _, file in ipairs { "v", "s" } do
  local one, two = file .. 1, file .. 2
  case("mul", "a = (U)b * c", two, one, one)
  case("add", "a = b + c", two, two, one)
  for _, count in ipairs { 2, 7 } do
    case("shl_add", "a = (b << c) + d", one, one, count, one)
    case("shl_add", "a = (b << c) + d", one, one, count, 1000)
  end
  case("mov", "a = b", one, 0x12345678)
  for _, constant in ipairs { 0, -1, 1000, -1000, 0xffffffff, 1 << 32, 0x3ff0000000000000, 0x123456789abcdef } do
    case("mov", "a = b", two, constant)
  end
  for size = 1, 2 do
    for suffix, type in pairs { [""] = "u", s = "i", f = "f" } do
      for _, relation in ipairs { "==", "<" } do
        for _, y in ipairs { file .. size, 4, 1000 } do
          local read = type == "f" and y ~= file .. size and "d" or ("as(%s%d, (u%d)d)"):format(type, size, size)
          local c = ("a = ballot(as(%s%d, b) %s %s)"):format(type, size, relation, read)
          case("compare", c, "mask", file .. size, { relation .. suffix }, y)
        end
      end
    end
  end
end
for _, offset in ipairs { 0, 16, 4096, -16, 1 << 24, 1 << 32 } do
  for _, size in ipairs { 1, 8 } do
    local data, scalars = "v" .. size, "s" .. size
    case("load", "a = *(GLOBAL A *)(b + c)", data, "v2", offset)
    case("load", "a = *(GLOBAL A *)((GLOBAL char *)b + c)", data, "s2", offset)
    case("load", "a = *(GLOBAL A *)((GLOBAL char *)b + c + d)", data, "s2", "v1", offset)
    case("store", "*(GLOBAL A *)((GLOBAL char *)b + c + d) = a", data, "s2", "v1", offset)
    case("load", "a = *(CONSTANT A *)((CONSTANT char *)b + c)", scalars, "s2", offset)
    case("load", "a = *(CONSTANT A *)((CONSTANT char *)b + c + d)", scalars, "s2", "s1", offset)
    if offset < 1 << 20 then
      case("lds_load", "a = *(LDS A *)((LDS char *)b + c)", data, "v1", offset)
      case("lds_store", "*(LDS A *)((LDS char *)b + c) = a", data, "v1", offset)
    end
  end
  case("load_i16", "a = *(GLOBAL short *)((GLOBAL char *)b + c + d)", "v1", "s2", "v1", offset)
  case("store_u8", "*((GLOBAL char *)b + c) = a", "v1", "v2", offset)
end

-- The cases that may take one instruction more. docs/operations.md says why.
local LONGER = {
  "^mov s2, %-1000$",
  "^mov .2, 4294967295$",
  "^mul s2, s2, 4294967295$",
  "^mul v2, v2, %-?%d%d?%d?%d?$",
  "^load.*, 4294967296$",
  "^store.*, 4294967296$",
}

local PRELUDE = [[
typedef unsigned u1; typedef unsigned long u2; typedef int i1; typedef long i2; typedef float f1; typedef double f2;
typedef u1 u4 __attribute__((ext_vector_type(4), aligned(4)));
typedef u1 u8 __attribute__((ext_vector_type(8), aligned(4)));
typedef float p2 __attribute__((ext_vector_type(2)));
typedef _Float16 h2 __attribute__((ext_vector_type(2)));
typedef __bf16 b2 __attribute__((ext_vector_type(2)));
#define F(x) __builtin_bit_cast(float, x)
#define GLOBAL __attribute__((address_space(1)))
#define LDS __attribute__((address_space(3)))
#define CONSTANT __attribute__((address_space(4)))
#define as __builtin_bit_cast
]]

-- Empty asm statements give the sources and take the result, each in its kind of register.
local function c_function(index, test, mask_size)
  local lines, is_store = {}, test.name:find "store"
  local file, size
  for position, operand in ipairs(test.operands) do
    local name = string.char(96 + position)
    if type(operand) == "number" then
      lines[#lines + 1] = ("const long %s = %#xL;"):format(name, operand)
    elseif type(operand) == "string" then
      local own_file, own_size = (operand == "mask" and "s" .. mask_size or operand):match "(.)(.)"
      file, size = file or own_file, size or own_size
      lines[#lines + 1] = ("u%s %s;"):format(own_size, name)
      lines[#lines + 1] = (position > 1 or is_store) and ('__asm volatile("" : "=%s"(%s));'):format(own_file, name)
        or nil
    end
  end
  local types = ("typedef u%s U, A; typedef i%d S;"):format(size, size == "2" and 2 or 1)
  local use = is_store and "" or ('__asm volatile("; wanted in %s: %%0" :: "%s"(a));'):format(file, file)
  return ("void case%d(void) { %s %s %s; %s }\n"):format(index, types, table.concat(lines, " "), test.c, use)
end

local function counts(text)
  return text:find "^%l+_"
    and not (text:find "^s_wait" or text:find "^s_nop" or text:find "^s_delay_alu")
    and not (text:find "^s_set_?pc" or text:find "^s_clause")
end

---Starts clang. The function that it returns waits for the instructions of each case.
local function start_clang(cpu)
  local path, mask_size = os.tmpname(), #cpu == 6 and 2 or 1
  local file = assert(io.open(path, "w"))
  file:write(PRELUDE, ("#define ballot __builtin_amdgcn_ballot_w%d\n"):format(32 * mask_size))
  for index, test in ipairs(cases) do
    file:write(c_function(index, test, mask_size))
  end
  file:close()
  local command = "clang-22 -x c --target=amdgcn-amd-amdhsa -mcpu=%s -nogpulib -O2 -w -S -o - %s"
  local pipe = assert(io.popen(command:format(cpu, path)))
  return function()
    local lists, list = {}, {}
    for line in pipe:lines() do
      local index, text = line:match "^case(%d+):", line:match "^%s*(.*)"
      if index then
        list = {}
        lists[tonumber(index)] = list
      end
      list[#list + 1] = counts(text) and text or nil
      list[#list + 1] = text:match " :: (.*)" -- VOPD holds two, and pairing is a scheduler's work.
      -- clang may hand a VGPR to an asm statement that asks for an SGPR. A real use must then fetch each word.
      local strayed = text:match "^; wanted in s: (v[%d[].*)"
      for _ = 1, strayed and (strayed:find ":" and 2 or 1) or 0 do
        list[#list + 1] = "(v_readfirstlane_b32)"
      end
    end
    os.remove(path)
    assert(pipe:close(), "clang-22 failed")
    return lists
  end
end

---Outside a kernel VCC is kept once it has been written, so the compares, which write it, have a unit of their own.
local function lower_cases(cpu, are_compares, lists)
  tideasm.new({ cpu = cpu }):script(function(script)
    local std = script.require "tideasm.std"
    local function instructions(name, operands)
      local list = {}
      for _, item in ipairs(script.capture(std[name], table.unpack(operands))) do
        list[#list + 1] = counts(item.mnemonic) and tostring(item) or nil
      end
      return list
    end
    for index, test in ipairs(cases) do
      std.scope(function()
        if (test.name == "compare") ~= are_compares then
          return
        end
        local operands = {}
        for position, operand in ipairs(test.operands) do
          operands[position] = operand == "mask" and std.vcc
            or type(operand) == "string" and std[operand:sub(1, 1) .. "gpr"]("x", tonumber(operand:sub(2)))
            or type(operand) == "table" and operand[1]
            or operand
        end
        lists[index] = instructions(test.name, operands)
        -- clang chooses its registers, so the result may replace the first source here too.
        if test.operands[1] == test.operands[2] and EXPRESSIONS[test.name] then
          operands[1] = operands[2]
          local in_place = instructions(test.name, operands)
          lists[index] = #in_place < #lists[index] and in_place or lists[index]
        end
      end)
    end
  end)
  return lists
end

local function lowered(cpu)
  return lower_cases(cpu, true, lower_cases(cpu, false, {}))
end

local function title(test)
  local words = {}
  for position, operand in ipairs(test.operands) do
    words[position] = type(operand) == "table" and operand[1] or operand
  end
  return test.name .. " " .. table.concat(words, ", ")
end

local DIVISIONS = { div = true, rem = true, sdiv = true, srem = true }

local function allowance(test, cpu)
  -- clang leaves an unsigned index to the hardware, which by the manual extends it with its sign.
  if cpu == "gfx1250" and title(test):find "^%S+ v%d, s2, v1, " then
    return 1
  elseif cpu == "gfx1100" and title(test) == "convert v1, f16, v2, f32" then
    return 1
  elseif DIVISIONS[test.name] and title(test):find " .2, .2, %-?%d+$" then
    return cpu == "gfx803" and test.operands[1] == "s2" and 8 or 4
  end
  for _, pattern in ipairs(LONGER) do
    if title(test):find(pattern) then
      return 1
    end
  end
  return 0
end

local running, failures = {}, 0
for index, cpu in ipairs(CPUS) do
  running[index] = start_clang(cpu)
end
for at, cpu in ipairs(CPUS) do
  local ours, theirs, our_total, their_total, longer = lowered(cpu), running[at](), 0, 0, 0
  for index, test in ipairs(cases) do
    our_total, their_total = our_total + #ours[index], their_total + #theirs[index]
    longer = longer + (#ours[index] > #theirs[index] and 1 or 0)
    if #ours[index] > #theirs[index] + allowance(test, cpu) then
      failures = failures + 1
      print(("%s: %s takes %d, and clang %d"):format(cpu, title(test), #ours[index], #theirs[index]))
      if is_verbose then
        print("  std:   " .. table.concat(ours[index], "; "), "\n  clang: " .. table.concat(theirs[index], "; "))
      end
    end
  end
  print(
    ("%s: %d cases in %d instructions, and clang in %d; %d are longer"):format(
      cpu,
      #cases,
      our_total,
      their_total,
      longer
    )
  )
end
os.exit(failures == 0)
