---@meta
-- The names of docs/scripting.md that make sections, data, symbols and kernels, for lua-language-server.

---@alias tideasm.SymbolName string|tideasm.Label  a name or a label

---@param name string
---@param traits { flags: string?, type: string?, entry_size: integer?, group: tideasm.SymbolName?, comdat: boolean? }?
---@param body function?
---@return any ...
---@overload fun(name: string, body: function): any
function section(name, traits, body) end

---@param bytes integer
---@param fill integer?
function align(bytes, fill) end

---@type table<"u8"|"u16"|"u32"|"u64"|"i8"|"i16"|"i32"|"i64"|"f32"|"f64"|"bytes"|"zeros", fun(...: any)>
data = {}

---@class tideasm.SymbolTraits
---@field binding "local"|"global"|"weak"|nil
---@field visibility "hidden"|"protected"|"internal"|nil
---@field type "function"|"object"|"notype"|nil
---@field size integer|tideasm.SymbolName|nil

---@generic T: tideasm.SymbolName
---@param name T
---@param traits tideasm.SymbolTraits
---@return T
function symbol(name, traits) end

---@param name tideasm.SymbolName
---@param specifier string
---@param addend integer?
---@return any operand
function reloc(name, specifier, addend) end

---@param name tideasm.SymbolName
---@param fields table<string, number|boolean|string>
function descriptor(name, fields) end

---@param document table
function metadata(document) end
