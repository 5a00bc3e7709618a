-- Every pair of halves, drawn from so few registers that banks, destinations and scalars often clash.
local description = require "isa"

local DRAWS = 6
local SCALARS = { "s2", "s4", "vcc_lo", "m0", "null", "src_scc", "ttmp2", "exec_hi" }
local WIDE_SCALARS = { "s[2:3]", "s[4:5]", "vcc", "null", "exec" }
local NUMBERS = { "1", "-16", "0.5", "0x1234", "0x1234", "2.5", "lit(1)" }

local function draw(list)
  return list[math.random(#list)]
end

local function text_of(operand)
  local wide, roll, first = operand.type == "f64", math.random(12), math.random(0, 15)
  local vgpr = wide and ("v[%d:%d]"):format(first & ~1, first | 1) or "v" .. first
  if not operand.accepts:find "vgpr" then
    return draw(operand.field and SCALARS or NUMBERS)
  elseif operand.type:find "^v2" and operand.accepts:find "sgpr" and roll <= 2 then
    return draw { "1", "0x1234" } -- llvm-mc misjudges a float here as a bank conflict
  elseif operand.accepts:find "sgpr" and roll <= 6 then
    local text = draw(roll <= 2 and NUMBERS or wide and WIDE_SCALARS or SCALARS)
    return operand.neg and math.random(8) == 1 and "neg(" .. text .. ")" or text
  end
  return roll == 12 and operand.role == "read" and "-" .. vgpr or vgpr
end

local function half(name, forms)
  local form, operands = draw(forms), {}
  for _, operand in ipairs(form.operands) do
    operands[#operands + 1] = not operand.implicit and text_of(operand) or nil
  end
  return name .. " " .. table.concat(operands, ", ") .. (form.options and " bitop3:" .. math.random(0, 255) or "")
end

local function lines(set)
  local halves, drawn = {}, {}
  for _, row in ipairs(description.rows) do
    if row.format.name == "VOPD_X" and description.standing(row, set) then
      table.insert(halves, { name = row.name, forms = row.format.derive(row.shape, set) })
    end
  end
  for _, x in ipairs(halves) do
    for _, y in ipairs(halves) do
      -- In VOPD3, llvm-mc compares the banks of the wrong operands of this one.
      local is_misjudged = set.features.vopd3 and (x.name .. y.name):find "dot2acc_f32_bf16"
      for _ = 1, is_misjudged and 0 or DRAWS do
        table.insert(drawn, half(x.name, x.forms) .. " :: " .. half(y.name, y.forms))
      end
    end
  end
  return drawn
end

return { lines = lines }
