---@meta tideasm.object.elf
-- What src/bind/elf.c gives to Lua.

---@type table<string, integer>
return {}
