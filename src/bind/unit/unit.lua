---@meta
-- What src/bind/unit/unit.c gives to Lua. The files beside this one describe the parts of a unit.

---@class tideasm.Target
---@field name string  as a target id has it
---@field generation integer  for scripts; our own code asks for features
---@field wave_size 32|64
---@field sgprs integer  how many an instruction can name
---@field constant_bus integer  how many values it carries for one instruction
---@field code_object_version integer  so far
---@field cumode boolean
---@field tgsplit boolean
---@field xnack "any"|"off"|"on"|nil  nil where the processor has no such mode
---@field sramecc "any"|"off"|"on"|nil
---@field has table<string, true>  its features, by their names in lua/isa

---@class tideasm.Unit
---@field sources tideasm.core.Sources
---@field diagnostics tideasm.core.Diagnostics
---@field expansion tideasm.core.Expansion
---@field statement tideasm.core.Statement
---@field symbols tideasm.core.Symbols
---@field sections tideasm.core.Sections
---@field listing tideasm.core.Listing
---@field trial tideasm.core.Trial
local Unit = {}

---@param name string
---@param on boolean
---@return boolean known
---@return boolean supported  whether the processor has a feature of that name
function Unit:set_attribute(name, on) end

---@return tideasm.Target
function Unit:target() end

---@param version integer  4, 5 or 6
function Unit:set_code_object_version(version) end

---Fills in all that waited for a value.
function Unit:finish() end

---Readies a finished unit for a type of output, which for a code object is to link it, or reports why it cannot be that.
---@param filetype string
---@param system string
---@param may_import boolean  undefined symbols are left to the loader
---@param build_id integer?  the size of a code object's
---@return boolean
function Unit:prepare(filetype, system, may_import, build_id) end

---@alias tideasm.LinkFile { name: string, bytes: string, sites: string?, is_lazy: boolean? }  see src/object/object.h

---In place of `prepare`: makes an empty unit's "hsaco" of objects, which must be kept until it is written.
---@param files tideasm.LinkFile[]
---@param may_import boolean?
---@param build_id integer?
---@return tideasm.ElfFile?  its header alone; nil after errors
function Unit:link(files, may_import, build_id) end

---The source lines of a finished unit's relocations, which its object lacks.
---@return string
function Unit:relocation_sites() end

---@param filetype string  asm, bin, obj or hsaco, after `prepare`
---@param path string?  nil for standard output
---@param system string  amdhsa, amdpal, mesa3d or none
---@return boolean? written
---@return string? problem
function Unit:write(filetype, path, system) end

---What `write` would write.
---@param filetype string
---@param system string?
---@return string
function Unit:output(filetype, system) end

---Frees the unit before the collector would. No function of its scripts may be called afterwards.
function Unit:free() end

---Lists raw bytes.
---@param bytes string
function Unit:disassemble(bytes) end

---Lists the bytes that a source writes as numbers, and reports those that are no instruction.
---@param source tideasm.Source
function Unit:disassemble_source(source) end

---An error at the current location, or between two indices of the current operands.
---@param message string
---@param from integer?
---@param to integer?
---@return nil
function Unit:error(message, from, to) end

---@param name string
---@param message string
function Unit:warning(name, message) end

---Defines .amdgcn.next_free_vgpr and the like, or the symbols that the other triples have for them.
---@param is_hsa boolean
function Unit:predefine(is_hsa) end

---@class tideasm.Source: lightuserdata

---@class tideasm.core.Sources
local Sources = {}

---Makes a file known, so that diagnostics can stand in it and quote it.
---@param path string
---@param text string
---@return tideasm.Source
function Sources:add(path, text) end

---@param path string?  nil for standard input
---@return tideasm.Source? source
---@return string? problem
---@return boolean? is_absent
function Sources:read(path) end

---@param source tideasm.Source
---@return string
function Sources:text(source) end
