---@meta tideasm.msgpack.core
-- What src/bind/msgpack.c gives to Lua.

local msgpack = {}

---The bytes of a value. What MessagePack cannot hold raises an error.
---@param root any
---@param map table  the metatable for maps
---@param kind_of fun(value: table): string  what any other table is
---@param keys_of fun(map: table): any[]  the order of keys, which for strings must be that of their bytes
---@return string
function msgpack.encode(root, map, kind_of, keys_of) end

return msgpack
