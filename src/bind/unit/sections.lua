---@meta
-- unit.sections: sections, and data at the end of the current one. Both list themselves.
-- A method that can fail reports why, and returns false.

---@class tideasm.Section: lightuserdata

---@class tideasm.SectionTraits  with ELF's numbers, which tideasm.object.elf names
---@field type integer?  SHT_PROGBITS by default
---@field flags integer?
---@field alignment integer?  raises that of an existing section too
---@field entry_size integer?
---@field group string?
---@field comdat boolean?
---@field linked string?
---@field unique integer?

---@class tideasm.core.Sections
local Sections = {}

---Emits at most `count` of a file's bytes, from `skip` on, if it has that many. A byte order mark is among them.
---@param source tideasm.Source
---@param skip integer
---@param count integer
---@return integer size  of the file
function Sections:emit_file(source, skip, count) end

---Has the checker blame the current location for the data that is next added to the current section.
function Sections:add_site() end

---Has the unit note the source line of each instruction and label in a section of code.
function Sections:keep_lines() end

---Has it note their locations for the checker, as turning on one of its warnings does.
function Sections:keep_sites() end

---Adds those lines to the line table. Call it once, when the gaps are closed.
---@param number_of fun(path: string?): integer  gives a file's number in the table
---@return tideasm.Section[] code  the sections that have rows
function Sections:add_kept_rows(number_of) end

---One of those labels, in the order of assembly. Nothing after the last.
---@param index integer  from 1
---@return string? name
---@return tideasm.Value address
---@return integer line
---@return string? path
function Sections:kept_label(index) end

---Finds the section of that name, `group`, `linked` and `unique`, or makes it with these traits.
---@param name string
---@param traits tideasm.SectionTraits
---@return tideasm.Section
---@return boolean is_new
function Sections:get(name, traits) end

---Finds or makes a subsection, which serves as a section does; see src/unit/subsection.h.
---@param section tideasm.Section  or any of its subsections
---@param number integer  0 gives the section itself
---@return tideasm.Section
function Sections:subsection(section, number) end

---@param section tideasm.Section
---@return tideasm.Section previous
function Sections:switch(section) end

---@return integer offset
---@return tideasm.Section current
---@return integer gaps  how many of the section's lie before it; see src/unit/gap.h
function Sections:position() end

---Joins the subsections, gives every gap its size, and moves the code and the labels that follow.
function Sections:close_gaps() end

---Where an offset lies once the gaps are closed. That of a subsection becomes one in its section.
---@param section tideasm.Section
---@param offset integer
---@param gaps integer?  as `position` gave it; without it, the offset is that of a byte
---@return integer
function Sections:moved(section, offset, gaps) end

---Makes the bytes that a .org is about to add a gap, in a subsection or after a gap, and says whether it did.
---@param target tideasm.Value
---@param size integer
---@param byte integer
---@return boolean
function Sections:add_org_gap(target, size, byte) end

---@param section tideasm.Section
---@return { type: integer, flags: integer, entry_size: integer, size: integer, group: string?, comdat: boolean? }
function Sections:describe(section) end

---@param bytes string
---@return boolean
function Sections:emit_bytes(bytes) end

---A late value is filled in by `finish`, or becomes a relocation.
---@param value tideasm.Value
---@param size 1|2|4|8
---@return boolean
function Sections:emit_value(value, size) end

---@param count integer
---@param pattern integer
---@param size integer  of the pattern, up to 8
---@return boolean
function Sections:fill(count, pattern, size) end

---@param alignment integer  a power of two
---@param pattern integer?  by default s_nop in code, and zeros elsewhere
---@param size integer?  of the pattern
---@param most integer?  if it takes more bytes than this, none are added
---@return boolean
function Sections:align(alignment, pattern, size, most) end

---Overwrites bytes that were emitted before. The listing does not show it.
---@param section tideasm.Section
---@param offset integer
---@param bytes string
function Sections:patch(section, offset, bytes) end

---The listing does not show it.
---@param offset tideasm.Value  a label's address, or a number of bytes into the current section
---@param target tideasm.Value
---@param type integer  R_AMDGPU_*
---@param size integer  of what a linker writes there
function Sections:add_relocation(offset, target, type, size) end

---Lets .loc name the file of this number.
---@param number integer
function Sections:add_line_file(number) end

---Gives the rows of .loc their final offsets. Call it once, when the gaps are closed.
function Sections:settle_rows() end

---Emits the line table's programs, one for each section that has rows.
function Sections:emit_rows() end
