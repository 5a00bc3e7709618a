---@meta tideasm.core
-- What src/bind/core.c gives to Lua. The files in src/bind/unit describe a unit.

local core = { version = "" }

---@param processor string
---@param listing "none"|"text"|"encodings"?
---@param no_warnings boolean?
---@param annotates boolean?
---@return tideasm.Unit?  nil if there is no such processor
function core.new(processor, listing, no_warnings, annotates) end

---@return string[]
function core.processors() end

---@return string[]
function core.attributes() end

---@return { name: string, group: "all"|"extra"|nil, meaning: string }[]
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

---What a file is, and how to fix that, if its first bytes show that it is no source.
---@param file tideasm.Source|string  or its bytes
---@return string?
function core.source_rejection(file) end

---Calls a function in the C locale, since a host's own would change how numbers are written and strings are sorted.
---@param action function
---@return any ...
function core.in_c_locale(action, ...) end

---Calls a function, which cannot yield.
---@param fn function
---@return any ...
function core.call_without_yield(fn, ...) end

---Returns "; did you mean 'NAME'?" for the name that is nearest to a misspelt word, or "" if none is near.
---@param word string
---@param names string[]
---@return string
function core.suggest(word, names) end

---@param a string
---@param b string?  nil for standard input
---@return boolean
function core.is_same_file(a, b) end

---Makes a folder, unless the name is taken.
---@param path string
---@return boolean? done
---@return string? problem
function core.make_folder(path) end

---The path with no link or `..` in it. Nothing if it leads nowhere.
---@param path string
---@return string? real
---@return boolean? is_regular
function core.real_path(path) end

---@return boolean
function core.errors_go_to_terminal() end

---@param diagnostic tideasm.Diagnostic
---@param in_colour boolean?
---@return string
function core.format_diagnostic(diagnostic, in_colour) end

---The C half of the script environment: the functions of src/bind/script/, for this unit.
---@param unit tideasm.Unit
---@return table<string, function>
function core.script_functions(unit) end

return core
