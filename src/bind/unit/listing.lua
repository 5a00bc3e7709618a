---@meta
-- unit.listing: the text that directives add to the listing.

---@class tideasm.core.Listing
local Listing = {}

---@return boolean
function Listing:is_on() end

---Gives each instruction from now on a comment with its address, if there is a listing.
function Listing:show_addresses() end

---Adds text to the listing, if there is one. A line brings its own end.
---@param ... string|integer
function Listing:add(...) end

---Calls a function, with nothing that it does listed.
---@param action function
---@return any ...
function Listing:without(action, ...) end
