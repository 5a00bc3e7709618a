// tideasm.std as macros.
.lua
require "tideasm.std.macros"
.endlua
