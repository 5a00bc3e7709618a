---@meta
-- unit.expansion: a stack of frames, each reading a text. Offsets into a text count from 0.
-- Each way to enter a frame returns the depth that `leave` takes to come back.

---@class tideasm.Signature: lightuserdata

---`run`, `proceed` and `resume` assemble statements up to one that needs a handler, and return that with its operands.
---For a text macro the core has read the operands and entered a frame. They then return true as well, and the caller
---passes it to `proceed`, which leaves that frame.
---@class tideasm.Reader
---@field run fun(passage: integer): tideasm.Handler?, string, boolean?
---@field proceed fun(entered: boolean?): tideasm.Handler?, string, boolean?
---@field resume fun(numbers: integer[]): tideasm.Handler?, string, boolean?  the current statement alone; see Driver:interpolate
---@field take fun(passage: integer): string  makes a directive current without running it, and gives its operands
---@field test fun(passage: integer): boolean  the same, and tells whether they come to other than 0

---@class tideasm.core.Expansion
local Expansion = {}

---@param name string
---@param handler tideasm.Handler?  nil to forget the name
---@param signature tideasm.Signature?  of a text macro
---@param plain tideasm.Runner?  of a text macro: replaces the handler where an argument may change the body's structure
function Expansion:define(name, handler, signature, plain) end

---Makes skim stop at this directive.
---@param name string
---@param blocks integer  8 bits, one for each kind of search
function Expansion:mark_structural(name, blocks) end

---@param dialect "plain"|"alternate"|"legacy"
function Expansion:set_dialect(dialect) end

---@param name string
---@param parameters tideasm.Parameter[]
---@param body tideasm.Body?  of a macro, whose handler must keep it alive
---@return tideasm.Signature
function Expansion:signature(name, parameters, body) end

---@param source tideasm.Source
---@return integer
function Expansion:enter_file(source) end

---@param rounds integer
---@param in_place boolean?  it reads the text of the frame around it, with that frame's arguments
---@return integer
function Expansion:enter_repetition(rounds, in_place) end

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

---Gives the innermost frame its text, which stands at the frame's location unless another is given.
---@param text string
---@param source tideasm.Source?
---@param line integer?
---@param pinned boolean?  all of the text stands at that one line
---@return boolean  whether an argument in scope could change what its lines are
function Expansion:open(text, source, line, pinned) end

---@param index integer
---@return string
function Expansion:argument(index) end

---The arguments of the text macro and the .irp blocks around here, by name.
---@param only string?  the one name that is wanted
---@return table<string, string>
function Expansion:arguments(only) end

---Whole lines of a text, which begin `line` lines into it. Nil if the text is too long for that.
---@param from integer
---@param to integer
---@param line integer
---@return integer?
function Expansion:passage(from, to, line) end

---Call it once, before `define` and `open`.
---`unknown` is for a directive that is not defined, and `interpolate` gets the whole of a statement with a ${...}.
---@param handlers { unknown: tideasm.Handler, interpolate: tideasm.Handler }  the core keeps all others in it too
---@return tideasm.Reader
function Expansion:reader(handlers) end

---Leaves the rest of the innermost frame's text unread.
function Expansion:skip_rest() end

---Counts numbers from Lua in (1) or out (-1) as arguments of a macro call in progress.
---@param texts string[]
---@param step integer
function Expansion:count_script_numbers(texts, step) end

---Skips to the next structural directive (with one of some bits), or over raw text to a closer, and makes it current.
---@param closer string|integer?
---@return string? word  nil at the end of the text
---@return string operands
---@return integer start
function Expansion:skim(closer) end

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
