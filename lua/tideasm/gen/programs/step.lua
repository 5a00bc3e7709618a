-- A step of a program: it gives one instruction all its inputs, runs it in some of the lanes, and stores all that it
-- may have changed. No step reads what another has left in a register, so a wrong result points at its instruction.

local draw_instruction = require "tideasm.gen.programs.instruction"
local prepare_memory = require "tideasm.gen.programs.places"
local registers = require "tideasm.gen.registers"
local values = require "tideasm.gen.programs.values"

-- A destination holds this at first, which shows the lanes and the halves that are not written. It is a plain number as
-- a float of any width.
local UNWRITTEN = 0x45674321

local MODE = "hwreg(1, 0, 8)" -- its bits for rounding and denormals

-- AMD's manuals allow 1 ulp, and 5 were measured. An f64 has the digits of an f32, so only its high dword is kept. Any
-- denormal may be flushed.
local TOLERANCES = {
  f16 = { relative = 2 ^ -9, absolute = 2 ^ -14 },
  bf16 = { relative = 2 ^ -6, absolute = 2 ^ -126 },
  f32 = { relative = 2 ^ -20, absolute = 2 ^ -126 },
  f64 = { relative = 2 ^ -19, absolute = 2 ^ -1022 },
}

-- These pass through zero, where their error is not in proportion to the result.
-- stylua: ignore
local CROSSES_ZERO = {
  v_sin_f32 = true, v_cos_f32 = true, v_log_f32 = true, v_sin_f16 = true, v_cos_f16 = true, v_log_f16 = true,
  v_sin_bf16 = true, v_cos_bf16 = true, v_log_bf16 = true, v_s_log_f32 = true, v_s_log_f16 = true,
  v_log_clamp_f32 = true, v_log_legacy_f32 = true,
}

---@param instruction tideasm.programs.Instruction
---@param slot tideasm.Slot
---@return tideasm.programs.Tolerance?
local function tolerance_of(instruction, slot)
  local type = slot.is_float and slot.type or instruction.operands[2] and instruction.operands[2].slot.type
  local usual = instruction.does.is.trans and TOLERANCES[type]
  local absolute = usual and (CROSSES_ZERO[instruction.form.row] and usual.relative or usual.absolute)
  return usual and { type = type, relative = usual.relative, absolute = absolute } or nil
end

---@param kernel tideasm.programs.Kernel
---@param instruction tideasm.programs.Instruction
---@param operand tideasm.programs.Operand  in numbered registers
---@param random tideasm.gen.Random
local function set_registers(kernel, instruction, operand, random)
  local matrix, name = instruction.does.matrix, operand.slot.name
  local period = matrix and (name == "src0" or name == "src1") and kernel.features.wmma_repeated and 16 or nil
  local number = operand.first
  while number < operand.first + operand.count do
    local row, lane = kernel:next_row(operand.type, period), random:integer(1, kernel.lanes)
    for part = 1, math.min(#row, operand.first + operand.count - number) do
      local register = operand.file .. number
      if operand.file == "s" then
        kernel:add("s_mov_b32", "%s, 0x%x", register, row[part][lane])
      elseif operand.slot.role ~= "write" or operand.file == "a" then
        kernel:load(register, row, part)
      else
        kernel:add("v_mov_b32", "%s, 0x%x", register, UNWRITTEN)
      end
      number = number + 1
    end
  end
end

---The special registers that an instruction uses, with their roles and their dwords.
---@param kernel tideasm.programs.Kernel
---@param instruction tideasm.programs.Instruction
---@return table<"vcc"|"exec"|"src_scc"|"m0", { is_written: boolean, count: integer }>
local function specials_of(kernel, instruction)
  local specials = {}
  local function add(name, role, count)
    local whole = name:gsub("_[lh][oi]$", "")
    local special = specials[whole] or { count = kernel.lanes // 32 }
    special.is_written = special.is_written or role ~= "read"
    special.count = math.max(special.count, name:find "_hi$" and 2 or count)
    specials[whole] = special
  end
  for _, slot in ipairs(instruction.implicit) do
    add(slot.name, slot.role, slot.sizing and 1 or slot.count)
  end
  for _, operand in ipairs(instruction.operands) do
    if operand.special then
      add(operand.special, operand.slot.role, operand.count)
    end
  end
  -- That the scalar ALU leaves SCC alone is a result too.
  if instruction.does.class == "salu" then
    add("src_scc", "update", 1)
  end
  return specials
end

---@param instruction tideasm.programs.Instruction
---@return boolean
local function needs_all_lanes(instruction)
  local does, second = instruction.does, instruction.operands[2]
  local swaps_lanes = does.is.permlane and second.slot.role ~= "read"
  return does.matrix ~= nil or swaps_lanes or does.memory ~= nil and does.memory.transposed ~= nil
end

---@param kernel tideasm.programs.Kernel
---@param instruction tideasm.programs.Instruction
---@param specials table
---@param random tideasm.gen.Random
---@return boolean is_masked
local function set_specials(kernel, instruction, specials, random)
  local is_branch, exec = instruction.does.flow ~= "next", specials.exec
  local function draw_mask()
    return is_branch and random:one_in(2) and 0 or values.lane_mask(kernel.lanes, random)
  end
  if specials.vcc then
    kernel:set_mask("vcc", draw_mask(), 32 * specials.vcc.count)
  end
  if specials.m0 and not instruction.access then
    kernel:add("s_mov_b32", "m0, 0x%x", kernel.features.lds_limit_in_m0 and -1 >> 32 or values.draw("b32", random)[1])
  end
  if specials.src_scc then
    kernel:add("s_cmp_eq_u32", "0, %d", random:integer(0, 1))
  end
  local is_always = exec and (is_branch or instruction.does.class == "salu" or 32 * exec.count > kernel.lanes)
  local is_masked = exec and not needs_all_lanes(instruction) and (is_always or random:one_in(3))
  if is_masked then
    kernel:set_mask("exec", draw_mask(), 32 * exec.count)
  end
  return is_masked
end

---@param kernel tideasm.programs.Kernel
---@param specials table
---@param is_masked boolean
local function keep_specials(kernel, specials, is_masked)
  local exec, vcc, pair = specials.exec, specials.vcc, kernel.PAIR
  local exec_dwords = exec and exec.is_written and exec.count or 0
  if exec_dwords > 0 then
    local copy = registers.range("s", pair, exec_dwords)
    kernel:add(
      exec_dwords == 2 and "s_mov_b64" or "s_mov_b32",
      "%s, %s",
      copy,
      exec_dwords == 2 and "exec" or "exec_lo"
    )
  end
  if is_masked or exec_dwords > 0 then
    kernel:enable_all_lanes()
  end
  for dword = 1, exec_dwords do
    kernel:keep("s" .. pair + dword - 1, dword == 1 and "exec_lo" or "exec_hi")
  end
  for dword = 1, vcc and vcc.is_written and vcc.count or 0 do
    kernel:keep(dword == 1 and "vcc_lo" or "vcc_hi")
  end
  if specials.src_scc and specials.src_scc.is_written then
    kernel:add("s_cselect_b32", "s%d, 1, 0", pair)
    kernel:keep("s" .. pair, "scc")
  end
end

---@param kernel tideasm.programs.Kernel
---@param instruction tideasm.programs.Instruction
local function keep_operands(kernel, instruction)
  for _, operand in ipairs(instruction.operands) do
    local tolerance = operand.slot.role ~= "read" and tolerance_of(instruction, operand.slot) or nil
    if tolerance and operand.count == 2 then
      kernel:keep(operand.file .. operand.first + 1, nil, tolerance)
    elseif operand.file and operand.slot.role ~= "read" then
      for number = operand.first, operand.first + operand.count - 1 do
        kernel:keep(operand.file .. number, nil, tolerance)
      end
    end
  end
end

---@param kernel tideasm.programs.Kernel
---@param forms tideasm.gen.Form[]  of one instruction
---@param random tideasm.gen.Random
---@return boolean  false if no line could be found
return function(kernel, forms, random)
  local label = kernel:new_label()
  local instruction = draw_instruction(kernel.catalog, forms, random, label)
  if not instruction then
    return false
  end
  kernel.instruction = instruction.text
  kernel:begin(random)
  local keepers = instruction.access and prepare_memory(kernel, instruction, random) or {}
  for _, operand in ipairs(instruction.operands) do
    if operand.file and not operand.is_set then
      set_registers(kernel, instruction, operand, random)
    end
  end
  local specials, is_branch = specials_of(kernel, instruction), instruction.does.flow ~= "next"
  local is_masked = set_specials(kernel, instruction, specials, random)
  if is_branch then
    kernel:add("s_mov_b32", "s%d, 1", kernel.PAIR)
  end
  if instruction.sets_mode then
    kernel:add("s_getreg_b32", "%s, %s", kernel.SAVED_MODE, MODE)
  end
  kernel:add_line("  " .. instruction.text .. " ; under test")
  if is_branch then
    kernel:add("s_mov_b32", "s%d, 0", kernel.PAIR)
    kernel:add_line(label .. ":")
  end
  keep_specials(kernel, specials, is_masked)
  if is_branch then
    kernel:keep("s" .. kernel.PAIR, "whether it was taken")
  end
  if instruction.sets_mode then
    kernel:add("s_getreg_b32", "s%d, %s", kernel.PAIR, MODE)
    kernel:add("s_setreg_b32", "%s, %s", MODE, kernel.SAVED_MODE)
    kernel:keep("s" .. kernel.PAIR, "MODE")
  end
  keep_operands(kernel, instruction)
  for _, keep in ipairs(keepers) do
    keep()
  end
  return true
end
