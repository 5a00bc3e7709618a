-- busted's own launcher starts plain `lua`, which may be any version. This one runs in the Lua that it is given to.
require "busted.runner" { standalone = false }
