---@meta
-- unit.expansion: a stack of frames, each reading a text. Offsets into a text count from 0.
-- Each way to enter a frame returns the depth that `leave` takes to come back.

---@class tideasm.Signature: lightuserdata

---`proceed` takes a TextStep of src/expand/flow.h, and assembles up to the next line for the driver. It returns a
---TextEvent, or for a directive its handler; a value; and if the frame has a conditional open, its index and the current
---line. The value is whether a .if holds, the rounds of what was entered, the whole of a statement to interpolate, or the
---operands: of a directive, of a kin of .if, and of a .elseif if they have a ${...}.
---@class tideasm.Reader
---@field proceed fun(step: integer?): integer|tideasm.Handler?, any, integer?, integer?
---@field resume fun(numbers: integer[]): integer|tideasm.Handler?, any, integer?, integer?  for the current line alone
---@field holds fun(): boolean  whether the current operands are a number other than 0

---@class tideasm.core.Expansion
local Expansion = {}

---@param name string
---@param handler tideasm.Handler|string|nil  or the body of a text macro; nil to forget the name
---@param signature tideasm.Signature?  of a text macro
---@param is_macro boolean?
function Expansion:define(name, handler, signature, is_macro) end

---@param roles table<string, integer>  by directive, its BlockRole of src/expand/block.h
function Expansion:mark_structural(roles) end

---@param dialect "plain"|"alternate"|"legacy"
function Expansion:set_dialect(dialect) end

---Reads the operands of the current .macro.
---@return tideasm.Signature?  nil after an error
---@return string name
function Expansion:read_signature() end

---@param word string  the directive of a repetition
---@param parameter string?
---@return tideasm.Signature
function Expansion:round_signature(word, parameter) end

---@param signature tideasm.Signature
---@param body string  as `read_block` has just given it; `define` keeps it alive
---@param line integer
function Expansion:set_body(signature, body, line) end

---@param source tideasm.Source
---@return integer
function Expansion:enter_file(source) end

---@param rounds integer
---@return integer
function Expansion:enter_repetition(rounds) end

---Counts work as so many expanded lines. Past the limit the unit stops.
---@param lines integer
---@return boolean
function Expansion:charge(lines) end

---@param signature tideasm.Signature?  its parameter, if it has one, takes the value
---@param value string?
function Expansion:begin_round(signature, value) end

---@param depth integer?  by default, that of the next frame out
function Expansion:leave(depth) end

---@return integer
function Expansion:depth() end

---@param depth integer?  by default, the innermost
---@return "file"|"macro"|"repetition"|"script"|"text"
function Expansion:frame_kind(depth) end

---Gives the innermost frame its text.
---@param text string
---@param line integer?  from `read_block` in the frame around; else all of the text stands at the frame's location
function Expansion:open(text, line) end

---The arguments of the text macro and the .irp blocks around here, by name.
---@param only string?  the one name that is wanted
---@return table<string, string>
function Expansion:arguments(only) end

---Call it once, before `define` and `open`.
---@param handlers { unknown: tideasm.Handler }  that for a directive with none; the core keeps all others in it too
---@return tideasm.Reader
function Expansion:reader(handlers) end

---Leaves the rest of the innermost frame's text unread.
function Expansion:skip_rest() end

---Counts numbers from Lua in (1) or out (-1) as arguments of a macro call in progress.
---@param texts string[]
---@param step integer
function Expansion:count_script_numbers(texts, step) end

---Skips over raw text to a closer, and makes it current.
---@param closer string
---@return string? operands  nil at the end of the text
---@return integer start
function Expansion:skim(closer) end

---Reads past the closer of the block that the current directive opens, and makes the directive's line current again.
---@return string? text  with the arguments in scope substituted, but not in raw blocks; nil if it is never closed
---@return integer line  of its start
function Expansion:read_block() end

---Where reading goes on.
---@return integer offset
---@return integer line
---@return boolean pinned
function Expansion:cursor() end

---@param from integer
---@param to integer
---@param raw boolean?  without substituting arguments
---@return string
function Expansion:text(from, to, raw) end

---@return integer line
---@return string path
---@return tideasm.Source source
function Expansion:where() end

---Makes an earlier line the current location. Reading goes on where it was.
---@param line integer
function Expansion:return_to(line) end

---In a script's frame the current location is found only when it is needed: it is the line of the innermost running
---function whose chunk is named "@PATH" for a known source.
---@param kind "text"|"script"
---@return integer
function Expansion:enter(kind) end

---While they are off, the name of a macro is read as if it were none.
---@param is_off boolean
function Expansion:set_macros_off(is_off) end
