-- Selectors, by which hazard rules pick instructions and their registers. They test the words of a class's `is`: its
-- class and traits from lua/isa/semantics.lua, and those that `traits.of` adds.

local traits = {}

---@class tideasm.check.Traits: tideasm.check.InstClass
---@field wait_states integer  that it gives

local SDWA_DWORD = 6

---The last element of op_sel picks the half of the destination, or the last two its byte.
---@param inst tideasm.check.InstClass
---@return integer
local function result_part(inst)
  return (inst.modifiers.op_sel or 0) >> (inst.op_sel_width or 0) - (inst.is.byte_result and 2 or 1)
end

---Adds to a class's `is` its row's name, and the words that follow from its modifiers and its semantics.
---@param inst tideasm.check.InstClass
---@param target tideasm.TargetInfo
---@return tideasm.check.Traits
function traits.of(inst, target)
  ---@cast inst tideasm.check.Traits
  local is, modifiers, memory, matrix = inst.is, inst.modifiers, inst.memory or {}, inst.matrix or {}
  ---@cast is table<string, any>
  is[inst.row] = true
  is.gds, is.addtid = modifiers.gds == 1 or nil, memory.by_lane
  is.scalar_buffer_load = is.smem and memory.space == "buffer" and memory.direction == "load" or nil
  is.moves_result = is.high_result
    or is.late_result
    or (modifiers.dst_sel or SDWA_DWORD) ~= SDWA_DWORD
    or inst.format == "VOP3" and result_part(inst) ~= 0
    or nil
  if matrix.pipe then
    is[matrix.pipe] = true
  end
  inst.wait_states = is.nop and inst.immediate % target.nop_states + 1 or 1
  return inst
end

-- Selectors ----------------------------------------------------------------------------------------------------------

---@class tideasm.check.Selector
---@field select fun(inst: tideasm.check.Traits): integer?  a bit for each of its uses that is meant
---@field text string?  the traits that it asks for
---@field mask_of (fun(inst: tideasm.check.Traits): integer?)?  `select`, for a class that has those
---@field key table?  if `mask_of` depends on the uses alone; it is the same for selectors that differ only in `text`
---@field role string?  "reads" or "writes", if it names registers
---@field hidden_by tideasm.check.Selector?  later writes to the same registers that take its place
---@field what string?  those registers in words, if they are always the same

---@alias tideasm.check.Test fun(use: tideasm.check.Use, inst: tideasm.check.Traits): any

-- By a selector's text, the traits of which one must hold, and those with a minus, which must not. The features that
-- a group of rules is on are split the same way.
---@type table<string, { [integer]: string, barred: string[] }>
local words_of = setmetatable({}, {
  __index = function(known, text)
    local words = { barred = {} }
    for sign, word in text:gmatch "(%-?)(%S+)" do
      table.insert(sign == "-" and words.barred or words, word)
    end
    known[text] = words
    return words
  end,
})
traits.words_of = words_of

---@param inst tideasm.check.Traits
---@param words string[]
---@return boolean
local function is_one_of(inst, words)
  local is = inst.is
  for i = 1, #words do
    if is[words[i]] == true then
      return true
    end
  end
  return false
end

---@param text string
---@param mask_of fun(inst: tideasm.check.Traits): integer?
---@return tideasm.check.Selector
local function selector_of(text, mask_of)
  local words = words_of[text]
  local function select(inst)
    return is_one_of(inst, words) and not is_one_of(inst, words.barred) and mask_of(inst) or nil
  end
  return { select = select, text = text, mask_of = mask_of }
end

---An instruction, whatever its registers.
---@param text string
---@param test (fun(inst: tideasm.check.Traits): any)?
---@return tideasm.check.Selector
function traits.any(text, test)
  return selector_of(text, function(inst)
    return (not test or test(inst)) and 1 or nil
  end)
end

-- The tests that look at a use alone, each with a key for every role.
---@type table<tideasm.check.Test, table<string, table>>
local plain_tests = setmetatable({}, { __mode = "k" })

---@param role "reads"|"writes"|"touches"
---@return fun(text: string, test: tideasm.check.Test, what: string?): tideasm.check.Selector
local function accessing(role)
  local is_any = role == "touches"
  return function(text, test, what)
    local selector = selector_of(text, function(inst)
      local mask, uses = nil, inst.uses
      for i = 1, #uses do
        local use = uses[i]
        if (is_any or use[role]) and test(use, inst) then
          mask = (mask or 0) | 1 << i - 1
        end
      end
      return mask
    end)
    selector.role, selector.what, selector.key = role, what, plain_tests[test] and plain_tests[test][role]
    return selector
  end
end
traits.reads, traits.writes, traits.touches = accessing "reads", accessing "writes", accessing "touches"

---@param names string
---@return fun(use: tideasm.check.Use): any
local function named(names)
  local set = {}
  for name in names:gmatch "%S+" do
    set[name] = true
  end
  local function test(use)
    return set[use.name or use.file]
  end
  plain_tests[test] = { reads = {}, writes = {}, touches = {} }
  return test
end
traits.named = named

traits.VGPR, traits.AGPR, traits.VECTOR = named "vgpr", named "agpr", named "vgpr agpr"
traits.VCC, traits.EXEC, traits.M0 = named "vcc vcc_lo vcc_hi", named "exec exec_lo exec_hi", named "m0"
traits.SGPR, traits.SCALAR = named "sgpr", named "sgpr vcc vcc_lo vcc_hi"

-- A scalar write to EXEC waits for a vector one, so nothing after it can see that one.
traits.VALU_EXEC = traits.writes("valu", traits.EXEC, "EXEC")
traits.VALU_EXEC.hidden_by = traits.writes("salu", traits.EXEC)

-- Selecting from all classes -----------------------------------------------------------------------------------------

---The classes of some code, by their traits. A selector looks only at those that it can match, and only once.
---@class tideasm.check.ClassIndex
---@field [integer] tideasm.check.Traits
---@field having table<string, integer[]>  by trait, and once it has been asked for by a selector's text
---@field masks table<tideasm.check.Selector, table<integer, integer>>
---@field known table<table, table<table, integer|false>>  masks by a selector's key and uses, or by itself and a class
---@field wait_states table<integer, integer>  of those that give other than one
local Index = {}
Index.__index = Index

---@param classes tideasm.check.InstClass[]
---@param target tideasm.TargetInfo
---@param known table  is kept from one piece of code to the next
---@return tideasm.check.ClassIndex
function traits.index(classes, target, known)
  local having, wait_states = {}, {}
  local index = { having = having, masks = {}, known = known, wait_states = wait_states }
  for i = 1, #classes do
    local inst = classes[i] --[[@as tideasm.check.Traits]]
    inst = inst.wait_states and inst or traits.of(inst, target)
    index[i], wait_states[i] = inst, inst.wait_states ~= 1 and inst.wait_states or nil
    for word, holds in next, inst.is do
      local list = having[word]
      if holds == true and list then
        list[#list + 1] = i
      elseif holds == true then
        having[word] = { i }
      end
    end
  end
  return setmetatable(index, Index)
end

---The classes that have the traits of a selector.
---@param selector tideasm.check.Selector
---@return integer[]
function Index:candidates(selector)
  local having, text = self.having, selector.text or ""
  if not having[text] then
    local words, list, is_listed = words_of[text], {}, {}
    for i = 1, text == "" and #self or 0 do
      list[i] = i
    end
    for _, word in ipairs(words) do
      local classes = having[word]
      for k = 1, classes and #classes or 0 do
        local i = classes[k]
        if not (is_listed[i] or words.barred[1] and is_one_of(self[i], words.barred)) then
          list[#list + 1], is_listed[i] = i, true
        end
      end
    end
    having[text] = list
  end
  return having[text]
end

---@param selector tideasm.check.Selector
---@return table<integer, integer>  by class, the accesses that it selects; it is shared, and must not be changed
function Index:select(selector)
  local masks = self.masks[selector]
  if not masks then
    local list, mask_of = self:candidates(selector), selector.mask_of or selector.select
    local key = selector.key
    local known = self.known[key or selector] or {}
    masks, self.known[key or selector] = {}, known
    for k = 1, #list do
      local inst = self[list[k]]
      local subject = key and inst.uses or inst
      if known[subject] == nil then
        known[subject] = mask_of(inst) or false
      end
      if known[subject] then
        masks[list[k]] = known[subject]
      end
    end
    self.masks[selector] = masks
  end
  return masks
end

---What two selectors select, unless one finds nothing. The one with fewer candidates is asked first.
---@param first tideasm.check.Selector
---@param second tideasm.check.Selector
---@return table<integer, integer>?
---@return table<integer, integer>?
function Index:select_pair(first, second)
  local firsts = #self:candidates(first)
  local rarer = firsts > 0 and (firsts < #self:candidates(second) and first or second)
  if rarer and self:candidates(rarer)[1] and next(self:select(rarer)) then
    local one, other = self:select(first), self:select(second)
    return next(one) and one, next(other) and other
  end
end

return traits
