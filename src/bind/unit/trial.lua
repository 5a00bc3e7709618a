---@meta
-- The methods of src/bind/unit/trial.c, which try single instructions and emit nothing.

---@class tideasm.Unit
local Unit = {}

---@param text string
---@return string? bytes  nil if it is refused
---@return integer form  the id of the one that it took
---@return integer? y_form  of a dual instruction
function Unit:try_line(text) end

---Why a line is refused. The unit keeps a little memory for each.
---@param text string
---@return string?
function Unit:refusal(text) end

---The text of the one instruction that the bytes are.
---@param bytes string
---@return string?
function Unit:decode(bytes) end

---How many registers each operand of a form has, given these modifiers. An image's address has a count for each item of
---its list, or none if the form has no room for it.
---@param form integer
---@param modifiers string
---@return (integer|integer[])[]
function Unit:operand_sizes(form, modifiers) end
