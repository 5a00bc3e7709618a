-- What each conditional directive asks of the operands in hand. After an error in them, the answer is no.

---@param unit tideasm.Unit
local function is_nonzero(unit)
  return (unit:read_number() or 0) ~= 0
end

---@param unit tideasm.Unit
local function is_defined(unit)
  return unit:read_defined() == true
end

---@param unit tideasm.Unit
local function is_undefined(unit)
  return unit:read_defined() == false
end

---@type table<string, fun(unit: tideasm.Unit): boolean>
return {
  [".if"] = is_nonzero,
  [".elseif"] = is_nonzero,
  [".ifdef"] = is_defined,
  [".ifndef"] = is_undefined,
  [".ifnotdef"] = is_undefined,
}
