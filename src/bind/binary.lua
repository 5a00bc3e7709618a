---@meta tideasm.binary
-- What src/bind/binary.c gives to Lua. Numbers have ELF's own codes, and every index is checked.

---@class tideasm.ElfSymbol
---@field name string
---@field binding integer
---@field type integer
---@field visibility integer
---@field index integer  of its section, or a reserved code
---@field value integer
---@field size integer

---@class tideasm.ElfRelocation
---@field offset integer
---@field type integer
---@field symbol integer  0 for none
---@field addend integer?  nil if it lies in the relocated bytes

---@class tideasm.ElfSection
---@field name string
---@field index integer
---@field type integer
---@field flags integer
---@field address integer
---@field size integer
---@field alignment integer
---@field entry_size integer
---@field link integer
---@field info integer
---@field symbols tideasm.ElfSymbol[]?
---@field relocations tideasm.ElfRelocation[]?
---@field bytes string?  unless it is one of those tables, or has none in the file
---@field own tideasm.Section?  in place of `bytes`, in the outline of a unit

---@class tideasm.ElfFile
---@field is_linked boolean
---@field os_abi integer
---@field abi_version integer
---@field flags integer
---@field processor string?
---@field sections tideasm.ElfSection[]

local binary = {}

---@param bytes string
---@return tideasm.ElfFile? file
---@return string? problem  words that follow the file's name
function binary.read_elf(bytes) end

---The instruction that starts at one offset and ends by another, as a line of the unit's listing.
---@param unit tideasm.Unit
---@param bytes string
---@param from integer
---@param to integer
---@param banks integer?  of its VGPRs, as s_set_vgpr_msb has them
---@return string? line  nil if there is none
---@return integer size  without a line, that of the bytes to skip
---@return integer? branch  the words from its end to its target
---@return integer? literal  the offset of its literal, which runs to its end
---@return string row  the name of its row in lua/isa, which later renames leave alone
---@return integer? banks  for the next instruction
function binary.decode(unit, bytes, from, to, banks) end

---@param method "zlib"|"zstd"
---@param bytes string
---@param size integer  that they must come to; so much is allocated
---@param may_go_on boolean?  other data may follow the first frame
---@return string? contents
---@return integer|string taken  of the bytes; or the library's words for the problem
function binary.decompress(method, bytes, size, may_go_on) end

---@param bytes string
---@return string digest  of 16 bytes
function binary.md5(bytes) end

return binary
