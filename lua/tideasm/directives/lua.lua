-- .lua ... .endlua

local unopened = require "tideasm.directives.unopened"

---@type table<string, tideasm.Handler>
return { [".lua"] = require("tideasm.script").run_block, [".endlua"] = unopened(".endlua", ".lua") }
