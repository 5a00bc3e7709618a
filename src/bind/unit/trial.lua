---@meta
-- unit.trial: trying single instructions, with nothing emitted.

---@class tideasm.core.Trial
local Trial = {}

---@param text string
---@return string? bytes  nil if it is refused
---@return integer form  the id of the one that it took
---@return integer? y_form  of a dual instruction
function Trial:try_line(text) end

---Why a line is refused. The unit keeps a little memory for each.
---@param text string
---@return string?
function Trial:refusal(text) end

---How many registers each operand of a form has, given these modifiers. An image's address has a count for each item of
---its list, or none if the form has no room for it.
---@param form integer
---@param modifiers string
---@return (integer|integer[])[]
function Trial:operand_sizes(form, modifiers) end
