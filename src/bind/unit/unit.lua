---@meta tideasm.core
-- What src/bind/unit/ gives to Lua. A unit has a stack of frames, each reading a text. The statement that the
-- innermost frame read last is "in hand". Offsets into a frame's text count from 0, indices into operands from 1.

---@class tideasm.Source: lightuserdata
---@class tideasm.Signature: lightuserdata

---@class tideasm.Unit
local Unit = {}

-- Set-up and output

---@param name string
---@param on boolean
---@return boolean known
---@return boolean supported  whether the processor has a feature of that name
function Unit:set_attribute(name, on) end

---Makes a file known, so that diagnostics can stand in it and quote it.
---@param path string
---@param text string
---@return tideasm.Source
function Unit:add_source(path, text) end

---@param path string?  nil for standard input
---@return tideasm.Source? source
---@return string? problem
---@return boolean? is_absent
function Unit:read_source(path) end

---@param source tideasm.Source
---@return string
function Unit:source_text(source) end

---Emits at most `count` of a file's bytes, from `skip` on, if it has that many. A byte order mark is among them.
---@param source tideasm.Source
---@param skip integer
---@param count integer
---@return integer size  of the file
function Unit:emit_file(source, skip, count) end

---Fills in all that waited for a value.
function Unit:finish() end

---Readies a finished unit for a type of output, which for a code object is to link it, or reports why it cannot be that.
---@param filetype string
---@param system string
---@param may_import boolean  undefined symbols are left to the loader
---@return boolean
function Unit:prepare(filetype, system, may_import) end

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

-- Disassembly

---Lists raw bytes.
---@param bytes string
function Unit:disassemble(bytes) end

---Lists the bytes that a source writes as numbers, and reports those that are no instruction.
---@param source tideasm.Source
function Unit:disassemble_source(source) end

-- Directives and macros

---@param unknown tideasm.Handler  for a directive that is not defined
---@param interpolate tideasm.Handler  for a statement with a ${...}, all of which it gets as operands
function Unit:set_fallbacks(unknown, interpolate) end

---@param name string
---@param handler tideasm.Handler?  nil to forget the name
---@param signature tideasm.Signature?
function Unit:define(name, handler, signature) end

---Makes skim stop at this directive.
---@param name string
---@param blocks integer  8 bits, one for each kind of search
function Unit:mark_structural(name, blocks) end

---Has the core run this directive as it runs `name = value`, until it is defined anew.
---@param name string
function Unit:mark_assigning(name) end

---Lets the core read the directive as `read_data` would, without handing back, until it gets another handler.
---@param name string
---@param size 1|2|4|8
function Unit:mark_data(name, size) end

---@param dialect "plain"|"alternate"|"legacy"
function Unit:set_dialect(dialect) end

---@param name string
---@param parameters tideasm.Parameter[]
---@param body tideasm.Body?  of a macro, whose handler must keep it alive
---@return tideasm.Signature
function Unit:signature(name, parameters, body) end

-- Frames. Each way to enter one returns the depth that `leave` takes to come back.

---@param source tideasm.Source
---@return integer
function Unit:enter_file(source) end

---@return integer
function Unit:enter_text() end

---In this frame the current place is found only when it is needed: it is the line of the innermost running function
---whose chunk is named "@PATH" for a known source.
---@return integer
function Unit:enter_script() end

---@param rounds integer
---@param in_place boolean?  it reads the text of the frame around it, with that frame's arguments
---@return integer
function Unit:enter_repetition(rounds, in_place) end

---@param signature tideasm.Signature?  its parameter, if it has one, takes the value
---@param value string?
function Unit:begin_round(signature, value) end

---@param depth integer?  by default, that of the next frame out
function Unit:leave(depth) end

---@return integer
function Unit:depth() end

---@param depth integer?  by default, the innermost
---@return "file"|"macro"|"repetition"|"script"|"text"
function Unit:frame_kind(depth) end

---Gives the innermost frame its text, which stands at the frame's place unless another is given.
---@param text string
---@param source tideasm.Source?
---@param line integer?
---@param pinned boolean?  all of the text stands at that one line
---@return boolean  whether an argument in scope could change what its lines are
function Unit:open(text, source, line, pinned) end

---@param index integer
---@return string
function Unit:argument(index) end

---The arguments of the text macro and the .irp blocks around here, by name.
---@param only string?  the one name that is wanted
---@return table<string, string>
function Unit:arguments(only) end

-- Reading

---Whole lines of a text, which begin `line` lines into it. Nil if the text is too long for that.
---@param from integer
---@param to integer
---@param line integer
---@return integer?
function Unit:passage(from, to, line) end

---`run` and `proceed` assemble statements up to one that needs a handler. For a text macro they enter its frame, and
---give in place of operands whether an argument could change what its lines are; `proceed` leaves that frame.
---@class tideasm.Reader
---@field run fun(passage: integer): tideasm.Handler?, any
---@field proceed fun(last_operands: any): tideasm.Handler?, any
---@field take fun(passage: integer): string  takes a directive in hand without running it, and gives its operands
---@field test fun(passage: integer): boolean  the same, and tells whether they come to other than 0

---@return tideasm.Reader
function Unit:reader() end

---Leaves the rest of the innermost frame's text unread.
function Unit:skip_rest() end

---Replaces the operands in hand.
---@param operands string
function Unit:restate(operands) end

---Assembles the statement in hand.
---@param numbers integer[]  the offsets in it of the numbers that came from Lua
---@return tideasm.Handler? handler
---@return string operands
function Unit:resume(numbers) end

---Counts numbers from Lua in (1) or out (-1) as arguments of a macro call in progress.
---@param texts string[]
---@param step integer
function Unit:count_script_numbers(texts, step) end

---Skips to the next structural directive (with one of some bits), or over raw text to a closer, and takes it in hand.
---@param closer string|integer?
---@return string? word  nil at the end of the text
---@return string operands
---@return integer start
function Unit:skim(closer) end

---Where reading goes on.
---@return integer offset
---@return integer line
---@return boolean pinned
function Unit:cursor() end

---@param from integer
---@param to integer
---@param raw boolean?  without substituting arguments
---@return string
function Unit:text(from, to, raw) end

-- The statement in hand. Each `read` reports its own errors, and then returns nothing.

---@return string
function Unit:callee() end

---@return integer?
function Unit:read_number() end

---Whether the symbol that the operands name is defined.
---@return boolean?
function Unit:read_defined() end

---@param kind string  variable, constant or formula
function Unit:read_assignment(kind) end

---@param size integer  of each value, in bytes
function Unit:read_data(size) end

---@param index integer
---@return string? argument
---@return integer? next_index
function Unit:read_argument(index) end

---The number that a text comes to, or nil. It reports nothing.
---@param text string
---@return integer?
function Unit:evaluate(text) end

---@param name string
---@param value tideasm.Value
function Unit:assign(name, value) end

-- Diagnostics

---An error at the current place, or between two indices of the operands in hand.
---@param message string
---@param from integer?
---@param to integer?
---@return nil
function Unit:error(message, from, to) end

---@param name string
---@param message string
function Unit:warning(name, message) end

---An error at a line of a known source, with the current expansions as its notes.
---@param path string
---@param line integer
---@param message string
---@param place lightuserdata?  a kept place, whose notes it gets instead
function Unit:error_at(path, line, message, place) end

---@param name string
---@param level "off"|"on"|"fatal"
---@param is_asked boolean?  by a flag; for a warning of the checker's, the unit then keeps each instruction's line
---@return string? before  nil if there is no such warning
function Unit:set_warning(name, level, is_asked) end

---Turns warnings off for the statements from here on, and all others back to their levels.
---@param bits integer  one for each, in the order of `core.warnings`
function Unit:mute(bits) end

---Calls a function, which cannot yield.
---@param fn function
---@return any ...
function Unit:call_whole(fn, ...) end

---@param name string
---@return boolean
function Unit:is_warning_on(name) end

---Whether any warning of the checker's is on.
---@return boolean
---@return boolean has_sites  for its instructions
function Unit:is_checked() end

---Has the checker blame the current place for the data that is next added to the current section.
function Unit:add_site() end

---@return integer line
---@return string path
---@return tideasm.Source source
function Unit:where() end

---Makes an earlier line the current place. Reading goes on where it was.
---@param line integer
function Unit:return_to(line) end

---Whether a limit was passed and reported. Whoever catches an error must then raise it again.
---@return boolean
function Unit:stopped() end

---@return boolean
function Unit:failed() end

---@param index integer
---@return tideasm.Diagnostic?
function Unit:diagnostic(index) end

local core = { version = "" }

---@param processor string
---@param listing "none"|"text"|"encodings"?
---@param no_warnings boolean?
---@return tideasm.Unit?  nil if there is no such processor
function core.new(processor, listing, no_warnings) end

---@return string[]
function core.processors() end

---@return string[]
function core.attributes() end

---@return { name: string, by_default: boolean, meaning: string }[]
function core.warnings() end

---A file that is written whole or not at all. Closing it as a variable, without `commit`, leaves the earlier one.
---@class tideasm.Output
---@field write fun(self: tideasm.Output, text: string): boolean?, string?, integer?
---@field commit fun(self: tideasm.Output): boolean?, string?, integer?

---@param path string?  nil for standard output
---@return tideasm.Output? output
---@return string? problem
function core.open_output(path) end

---The next ${...} of a statement, outside strings and comments.
---@param text string
---@param index integer
---@return integer? from
---@return integer? to  nil if it is not closed
function core.find_interpolation(text, index) end

---What a file is, and the mend, if its first bytes show that it is no source.
---@param file tideasm.Source|string  or its bytes
---@return string?
function core.misfit(file) end

---Calls a function in the C locale, since a host's own would change how numbers are written and strings are sorted.
---@param action function
---@return any ...
function core.in_c_locale(action, ...) end

---@param a string
---@param b string?  nil for standard input
---@return boolean
function core.is_same_file(a, b) end

---The path with no link or `..` in it. Nothing if it leads nowhere.
---@param path string
---@return string? real
---@return boolean? is_regular
function core.real_path(path) end

---@return boolean
function core.errors_go_to_terminal() end

return core
