-- A kernel's arguments: their types, their places in memory, and the SGPRs that they and the workgroup's ids get.

local entry = require "tideasm.std.entry"
local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"
local types = require "tideasm.std.ops.types"
local fail, features = machine.fail, target.features

local arguments = {}

---@class tideasm.std.Type
---@field c_name string  for the metadata
---@field size integer
---@field align integer
---@field scalar string?  as operations see it, if it is no aggregate
---@field is_pointer boolean?
---@field fields table<integer|string, tideasm.std.Field>?  of a structure, in order and by name
---@field element tideasm.std.Type?  of an array
---@field count integer?

---What gets one range of SGPRs: a number, a pointer, or an array whose elements take one register each.
---@class tideasm.std.Member
---@field path string  such as "points.2.x"
---@field type tideasm.std.Type
---@field offset integer
---@field count integer  of registers
---@field registers tideasm.Range?  without its lease, as the body may free it
---@field is_preloaded boolean?

---@class tideasm.std.Argument
---@field name string
---@field type tideasm.std.Type
---@field offset integer
---@field [integer] tideasm.std.Member  none if it stays in memory

-- The types as OpenCL names them, which is what readers of the metadata know.
-- stylua: ignore
local C_NAMES = {
  u8 = "uchar", i8 = "char", u16 = "ushort", i16 = "short", u32 = "uint", i32 = "int", u64 = "ulong", i64 = "long",
  f16 = "half", bf16 = "__bf16", f32 = "float", f64 = "double",
}
local TYPE_NAMES = "u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32 and f64"
local GROUP_IDS = { "group_id_x", "group_id_y", "group_id_z" }

local MOST_PRELOADED = features.kernarg_preload and (features.user_sgprs_32 and 32 or 16) - entry.FIRST_PRELOADED or 0

---@param name string  of the argument
---@param text string  with a * before it for a pointer
---@return tideasm.std.Type
local function scalar_type(name, text)
  local star, element = text:match "^(%*?)(.*)$"
  if not C_NAMES[element] then
    fail("the type of '%s' is %s; the types are %s, with a * before one for a pointer", name, text, TYPE_NAMES)
  end
  local scalar = star == "*" and "u64" or element
  local size = tonumber(scalar:match "%d+") // 8
  return { c_name = C_NAMES[element] .. star, size = size, align = size, scalar = scalar, is_pointer = star == "*" }
end

---Splits an argument into its members. What is no member has its value at once: an offset, or a view of its parts.
---@param argument tideasm.std.Argument
---@param is_in_memory boolean
---@param values table<string, any>  of the kernel
---@return table<string, any>  those values, by path
local function split(argument, is_in_memory, values)
  local found, count = {}, 0
  local function visit(path, of, offset)
    if is_in_memory and not of.fields then
      found[path] = offset
    elseif of.scalar or of.element and of.element.scalar and of.element.size <= 4 then
      argument[#argument + 1] = { path = path, type = of, offset = offset, count = of.count or (of.size + 3) // 4 }
      count = count + argument[#argument].count
      if count > target.limits.sgprs then
        local message = "'%s' needs more than the %d SGPRs of %s; put & before its type to leave it in memory"
        fail(message, argument.name, target.limits.sgprs, target.name)
      end
    else
      local aggregates = require "tideasm.std.aggregates"
      found[path] = aggregates.view(values, path, of)
      for position = 1, #found[path] do
        local key, part, at = aggregates.part(of, position)
        visit(path .. "." .. key, part, offset + at)
      end
    end
  end
  visit(argument.name, argument.type, argument.offset)
  return found
end

---@param kernel tideasm.std.Kernel
---@param member tideasm.std.Member
---@param range tideasm.Range
local function give(kernel, member, range)
  kernel.values[member.path], member.registers = range, s(range.first, range.first + #range - 1)
  if member.type.element then
    types.give_elements(range, member.type.element.scalar)
  else
    types.give(range, member.type.scalar)
  end
end

---@param kernel tideasm.std.Kernel
---@param argument tideasm.std.Argument
local function place_rest(kernel, argument)
  for _, member in ipairs(argument) do
    if not member.registers then
      give(kernel, member, registers.named("s", member.path, member.count, 1, true))
    end
  end
end

---The launch copies the first dwords of the arguments into SGPRs. A member stays where it comes, unless it has to be
---extended or aligned.
---@param kernel tideasm.std.Kernel
local function place_preloaded(kernel)
  for index = 1, math.min(kernel.preload, #kernel.arguments) do
    for _, member in ipairs(kernel.arguments[index]) do
      local dwords = (member.offset + member.type.size + 3) // 4
      if dwords > MOST_PRELOADED then
        return
      end
      kernel.preloaded, member.is_preloaded = dwords, true
      local range = entry.preloaded(member.offset, member.type.size)
      if member.type.size == 4 * member.count and machine.is_aligned(range) then
        give(kernel, member, registers.fix(member.path, range))
      end
    end
  end
end

---Gives the workgroup's ids and the arguments so far their registers.
---@param kernel tideasm.std.Kernel
function arguments.place(kernel)
  place_preloaded(kernel)
  for axis = 1, #kernel.group_size do
    local name = GROUP_IDS[axis]
    kernel.values[name] = registers.fix(name, s[entry.FIRST_PRELOADED + kernel.preloaded + axis - 1])
    types.give(kernel.values[name], "group_id")
  end
  -- The others start where the widest load can put them.
  kernel.pool.peak.s = kernel.pool.peak.s + -kernel.pool.peak.s % 4
  for _, argument in ipairs(kernel.arguments) do
    place_rest(kernel, argument)
  end
end

---@param kernel tideasm.std.Kernel
---@return boolean  whether it has neither code nor SGPRs of the user's, so that its own can still move
local function can_move(kernel)
  for _, holder in pairs(kernel.pool.holders.s) do
    if not rawequal(kernel.values[holder.given], holder.range) then
      return false
    end
  end
  return not kernel.pool.stream[1]
end

---Text says what is preloaded line by line, and the hardware puts the ids after all that.
---@param kernel tideasm.std.Kernel
local function place_anew(kernel)
  local pool = kernel.pool
  for number = entry.FIRST_PRELOADED, pool.peak.s - 1 do
    local holder = pool.holders.s[number]
    if holder then
      registers.free(holder.range)
    end
    pool.history.s[number] = nil
  end
  pool.peak.s = entry.FIRST_PRELOADED
  for _, argument in ipairs(kernel.arguments) do
    for _, member in ipairs(argument) do
      member.registers = nil
    end
  end
  arguments.place(kernel)
end

---@param kernel tideasm.std.Kernel
---@param name string
---@param text string  its type
function arguments.add(kernel, name, text)
  local ampersand, rest = text:match "^(&?)%s*(.*)$"
  local of = rest:find "[{[]" and require("tideasm.std.aggregates").parse(name, rest, scalar_type)
    or scalar_type(name, rest)
  if kernel.values[name] then
    fail("the kernel has a '%s' already", name)
  end
  local argument = { name = name, type = of, offset = kernel.arguments_size + -kernel.arguments_size % of.align }
  for path, value in pairs(split(argument, ampersand == "&", kernel.values)) do
    kernel.values[path] = value
  end
  local is_preloaded = #kernel.arguments < kernel.preload and argument.offset < 4 * MOST_PRELOADED and can_move(kernel)
  if not is_preloaded then
    place_rest(kernel, argument)
  end
  table.insert(kernel.arguments, argument)
  kernel.arguments_size = argument.offset + of.size
  if is_preloaded then
    place_anew(kernel)
  end
end

---@param kernel tideasm.std.Kernel
---@param count any  of arguments, or true for all that fit
function arguments.preload(kernel, count)
  if type(count) ~= "boolean" and (math.type(count) ~= "integer" or count < 0) then
    fail("preload is true, false or a count of arguments, not %s", count)
  elseif not can_move(kernel) then
    fail "preload moves the arguments and the ids, so it comes before the kernel's first instruction and its SGPRs"
  elseif kernel.preload > 0 then
    fail "the kernel has a preload already"
  end
  kernel.preload = count == true and math.maxinteger or count or 0
  if MOST_PRELOADED > 0 and kernel.arguments[1] then
    place_anew(kernel)
  end
end

return arguments
