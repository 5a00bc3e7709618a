-- What the body of a random kernel means, by the manual alone. Its source is run for one wave at a time, with functions
-- that compute at once in the place of those that make code. Every variable has storage of its own, so there is
-- nothing to allocate and nothing to keep.
--
-- A register is a table of words: one for each lane, or the word 0 alone if it is scalar. A word that was never written
-- is nil. It may be moved and stored, and any other use is an error.

local WORD = 0xffffffff
local MOST_ROUNDS = 100

-- Ranges --------------------------------------------------------------------------------------------------------------

local Range = {}

local function range(registers, is_vector, half)
  return setmetatable({ registers = registers, is_vector = is_vector, half = half or false }, Range)
end

function Range:__call(first, last)
  return range(table.move(self.registers, first + 1, last + 1, 1, {}), self.is_vector)
end

function Range:__index(key)
  return type(key) == "number" and self(key, key) or range(self.registers, true, assert(({ l = 0, h = 16 })[key]))
end

local function fresh(is_vector, count)
  local registers = {}
  for index = 1, count or 1 do
    registers[index] = {}
  end
  return range(registers, is_vector)
end

local function get(x, lane)
  if type(x) == "number" then
    return x
  end
  local registers, at = x.registers, x.is_vector and lane or 0
  return registers[1][at] | (registers[2] and registers[2][at] << 32 or 0)
end

local function set(d, lane, value)
  local registers = d.registers
  registers[1][lane] = value & WORD
  if registers[2] then
    registers[2][lane] = value >> 32
  end
end

-- Arithmetic ----------------------------------------------------------------------------------------------------------

local function signed(x, bits)
  return bits == 64 and x or (x ~ 0x80000000) - 0x80000000
end

local function signed_rest(x, y)
  return math.fmod(signed(x), signed(y))
end

-- stylua: ignore
local ARITHMETIC = {
  add = function(x, y) return x + y end,
  sub = function(x, y) return x - y end,
  mul = function(x, y) return x * y end,
  band = function(x, y) return x & y end,
  bor = function(x, y) return x | y end,
  bxor = function(x, y) return x ~ y end,
  shl = function(x, n, bits) return x << n % bits end,
  shr = function(x, n, bits) return x >> n % bits end,
  sar = function(x, n, bits) return signed(x, bits) < 0 and ~(~signed(x, bits) >> n % bits) or x >> n % bits end,
  mul_hi = function(x, y) return x * y >> 32 end,
  smul_hi = function(x, y) return signed(x) * signed(y) >> 32 end,
  min = function(x, y) return math.min(x, y) end,
  max = function(x, y) return math.max(x, y) end,
  smin = function(x, y) return math.min(signed(x), signed(y)) end,
  smax = function(x, y) return math.max(signed(x), signed(y)) end,
  div = function(x, y) return x // y end,
  rem = function(x, y) return x % y end,
  sdiv = function(x, y) return (signed(x) - signed_rest(x, y)) // signed(y) end,
  srem = signed_rest,
}

local function holds(x, condition, y, bits)
  local is_less = math.ult(x, y)
  if condition:byte(-1) == ("s"):byte() then
    is_less = signed(x, bits) < signed(y, bits)
  end
  return condition:find(x == y and "^[<=>]=" or is_less and "^[<~]" or "^[>~]") ~= nil
end

-- One wave ------------------------------------------------------------------------------------------------------------

---@class tests.Wave
---@field size integer
---@field exec tideasm.Range
---@field vcc tideasm.Range
---@field scc tideasm.Range
---@field skips any  true if no lane is left in the present block, or the label to which the wave has branched
local Wave = {}
Wave.__index = Wave

function Wave:lanes()
  local mask = get(self.exec)
  if mask ~= self.listed then
    self.listed, self.list = mask, {}
    for lane = 0, self.size - 1 do
      self.list[#self.list + 1] = mask >> lane & 1 == 1 and lane or nil
    end
  end
  return self.list
end

local SCALAR = { 0 }

---Gives each lane of `d` that is on what a function gives for it, unless that is nil. It reads all before it writes.
function Wave:assign(d, value_of)
  local lanes, results = d.is_vector and self:lanes() or SCALAR, {}
  for index = 1, #lanes do
    results[index] = value_of(lanes[index]) or false
  end
  for index = 1, #lanes do
    if results[index] then
      set(d, lanes[index], results[index])
    end
  end
end

function Wave:move(d, x)
  for _, lane in ipairs(d.is_vector and self:lanes() or SCALAR) do
    local words = type(x) == "number" and { x & WORD, x >> 32 } or {}
    for index, register in ipairs(type(x) == "table" and x.registers or {}) do
      words[index] = register[x.is_vector and lane or 0]
    end
    for index, register in ipairs(d.registers) do
      register[lane] = words[index]
    end
  end
end

---The lanes that are on and meet a condition. With none, `x` is a mask or SCC.
function Wave:test(x, condition, y)
  if not condition then
    return get(self.exec) & (x == self.scc and -get(x) or get(x))
  end
  local mask = 0
  for _, lane in ipairs(self:lanes()) do
    mask = mask | (holds(get(x, lane), condition, get(y, lane), 32 * #x.registers) and 1 << lane or 0)
  end
  return mask
end

function Wave:turn_on(mask)
  set(self.exec, 0, mask)
  self.skips = mask == 0
end

---Runs a body for some lanes, and returns those that have not left a loop in it.
function Wave:run(mask, body)
  self:turn_on(mask)
  if body and mask ~= 0 then
    body()
  end
  return get(self.exec)
end

local function add_operations(std, wave, input, output)
  for name, compute in pairs(ARITHMETIC) do
    std[name] = function(d, x, y)
      local bits = 32 * #d.registers
      wave:assign(d, function(lane)
        return compute(get(x, lane), get(y, lane), bits)
      end)
    end
  end
  function std.mov(d, x)
    wave:move(d, x)
  end
  function std.compare(d, x, condition, y)
    local mask = wave:test(x, condition, y)
    set(d, 0, d == wave.scc and mask ~= 0 and 1 or mask)
  end
  local function scan(x, how)
    local sums, sum = {}, nil
    for _, lane in ipairs(wave:lanes()) do
      sum = sum and ARITHMETIC[how](sum, get(x, lane)) & WORD or get(x, lane)
      sums[lane] = sum
    end
    return sums, sum
  end
  function std.scan(d, x, how)
    local sums = scan(x, how)
    wave:assign(d, function(lane)
      return sums[lane]
    end)
  end
  function std.reduce(d, x, how)
    wave:move(d, select(2, scan(x, how)))
  end
  function std.load(d, _, index, offset)
    for _, lane in ipairs(d.is_vector and wave:lanes() or SCALAR) do
      local at = (get(index, lane) + offset) // 4
      for number, register in ipairs(d.registers) do
        register[lane] = assert(input[at + number])
      end
    end
  end
  function std.store(x, _, index, offset)
    for _, lane in ipairs(wave:lanes()) do
      local at = (get(index, lane) + offset) // 4
      for number, register in ipairs(x.registers) do
        output[at + number] = register[lane] or false
      end
    end
  end
end

local function add_control_flow(std, wave)
  function std.when(x, ...)
    local is_compare, lanes = type(...) == "string", get(wave.exec)
    local mask = is_compare and wave:test(x, ...) or wave:test(x)
    local body, other = select(is_compare and 3 or 1, ...)
    wave:turn_on(wave:run(mask, body) | wave:run(lanes & ~mask, other))
  end
  function std.loop_while(x, condition, y, body)
    local lanes, rounds = get(wave.exec), 0
    while wave:run(wave:test(x, condition, y), body) ~= 0 do
      rounds = rounds + 1
      assert(rounds < MOST_ROUNDS, "the loop does not end")
    end
    wave:turn_on(lanes)
  end
  function std.for_each(counter, first, limit, body)
    std.mov(counter, first)
    std.loop_while(counter, "<", limit, function()
      body()
      std.add(counter, counter, wave.skips and 0 or 1)
    end)
  end
  function std.leave_if(x, condition, y)
    wave:turn_on(get(wave.exec) & ~wave:test(x, condition, y))
  end
  function std.scope(body)
    body()
  end
end

---The lane from which DPP reads, or nil if there is none.
local function dpp_source(lane, modifiers)
  if modifiers.quad_perm then
    return lane & ~3 | modifiers.quad_perm[lane % 4 + 1]
  end
  return lane % 16 >= modifiers.row_shr and lane - modifiers.row_shr or nil
end

local function add_vector_instructions(env, std, wave)
  env.v_mov_b32, env.v_xor_b32, env.v_mul_lo_u32 = std.mov, std.bxor, std.mul
  function env.v_lshlrev_b64(d, n, x)
    std.shl(d, x, n)
  end
  function env.v_mad_u64_u32(d, carry, x, y, z)
    local carries = 0
    wave:assign(d, function(lane)
      local sum = get(x, lane) * get(y, lane) + get(z, lane)
      carries = carries | (math.ult(sum, get(z, lane)) and 1 << lane or 0)
      return sum
    end)
    set(carry, 0, carries)
  end
  function env.v_cmp_lt_u32(d, x, y)
    std.compare(d, x, "<", y)
  end
  function env.v_cndmask_b32(d, x, y, mask)
    wave:assign(d, function(lane)
      return get(get(mask) >> lane & 1 == 1 and y or x, lane)
    end)
  end
  function env.v_readlane_b32(d, x, lane)
    set(d, 0, get(x, lane))
  end
  function env.v_readfirstlane_b32(d, x)
    set(d, 0, get(x, wave:lanes()[1]))
  end
  function env.v_writelane_b32(d, x, lane)
    set(d, lane, get(x))
  end
  function env.v_mov_b32_dpp(d, x, modifiers)
    wave:assign(d, function(lane)
      local from = modifiers.row_mask >> lane // 16 & 1 == 1 and dpp_source(lane, modifiers)
      return from and (modifiers.fi or get(wave.exec) >> from & 1 == 1) and get(x, from)
    end)
  end
  -- Where a word has no value yet, the generator writes its other half too before it is read.
  function env.v_mov_b16(d, x)
    wave:assign(d, function(lane)
      return (d.registers[1][lane] or 0) & ~(0xffff << d.half) | (get(x, lane) >> x.half & 0xffff) << d.half
    end)
  end
  function env.v_mov_b32_sdwa(d, x, modifiers)
    env.v_mov_b16(modifiers.dst_sel == "WORD_0" and d.l or d.h, x.l)
  end
  function env.dual(first, second)
    std.mov(table.unpack(first))
    std.mov(table.unpack(second))
  end
end

local function add_scalar_instructions(env, std, wave)
  local function add(d, x, y, carry)
    local sum = get(x) + get(y) + carry
    set(d, 0, sum)
    set(wave.scc, 0, sum >> 32)
  end
  function env.s_add_u32(d, x, y)
    add(d, x, y, 0)
  end
  function env.s_addc_u32(d, x, y)
    add(d, x, y, get(wave.scc))
  end
  function env.s_cmp_lt_u32(x, y)
    set(wave.scc, 0, get(x) < get(y) and 1 or 0)
  end
  for _, width in ipairs { "b32", "b64" } do
    env["s_mov_" .. width] = std.mov
    env["s_cselect_" .. width] = function(d, x, y)
      std.mov(d, get(wave.scc) == 1 and x or y)
    end
    for name, compute in pairs { s_and_ = ARITHMETIC.band, s_xor_ = ARITHMETIC.bxor } do
      env[name .. width] = function(d, x, y)
        set(d, 0, compute(get(x), get(y)))
        set(wave.scc, 0, get(d) ~= 0 and 1 or 0)
      end
    end
  end
  for name, flag in pairs { s_cbranch_scc0 = wave.scc, s_cbranch_vccz = wave.vcc } do
    env[name] = function(label)
      wave.skips = get(flag) == 0 and label
    end
  end
end

---What only names something, and so works whether or not the wave skips it. A stream is the function that made it.
local function add_declarations(env, std, wave)
  for name, is_vector in pairs { value = true, vgpr = true, scalar = false, sgpr = false } do
    std[name] = function(_, count)
      return fresh(is_vector, count)
    end
  end
  for name, is_vector in pairs { v = true, s = false } do
    env[name] = function(first, last)
      return fresh(is_vector, last - first + 1)
    end
  end
  function std.fix(_, registers)
    return registers
  end
  function std.capture(body)
    return body
  end
  function std.interleave(streams)
    return function()
      for _, stream in ipairs(streams) do
        stream()
      end
    end
  end
  function env.place(label)
    wave.skips = wave.skips ~= label and wave.skips
  end
  std.mend, env.emit, env.label, env.v_dual_mov_b32 = std.capture, std.scope, table.pack, table.pack
  std.vcc, std.exec, env.scc, env.std = wave.vcc, wave.exec, wave.scc, std
end

local function unless_skipped(functions, wave)
  local guarded = {}
  for name, action in pairs(functions) do
    guarded[name] = function(...)
      if not wave.skips then
        action(...)
      end
    end
  end
  return guarded
end

---@param body string  Lua source, which sees `std` and `k`
---@param wave_size integer
---@param group_size integer
---@param input integer[]  the words of `k.input`
---@return table<integer, integer|false>  the words of `k.output` that it stores, from 1; false for any value
return function(body, wave_size, group_size, input)
  local kernel, output = assert(load("local _ENV, k = ...; " .. body, "=the model")), {}
  for first = 0, group_size - 1, wave_size do
    local wave = setmetatable({ size = wave_size, scc = fresh(false) }, Wave)
    wave.exec, wave.vcc = fresh(false, wave_size // 32), fresh(false, wave_size // 32)
    wave:turn_on(-1 >> 64 - math.min(wave_size, group_size - first))
    local std, instructions, ids = {}, {}, fresh(true)
    wave:assign(ids, function(lane)
      return first + lane
    end)
    add_operations(std, wave, input, output)
    add_control_flow(std, wave)
    add_vector_instructions(instructions, std, wave)
    add_scalar_instructions(instructions, std, wave)
    local env = unless_skipped(instructions, wave)
    add_declarations(env, unless_skipped(std, wave), wave)
    kernel(env, { item_id_x = ids })
  end
  return output
end
