rockspec_format = "3.0"
package = "tideasm"
version = "dev-1"

-- `luarocks make` builds the checkout that it is run in. `make rockspec` writes a copy of this file that names a URL.
source = { url = "git+file://." }

description = {
  summary = "An assembler for AMD GPUs, scripted in Lua",
  detailed = "The command tideasm, and the modules tideasm, tideasm.sim and tideasm.gen.",
  license = "MIT",
}

supported_platforms = { "linux" }

-- LPeg, libyaml, zstd, zlib and libmd are linked as C libraries. The Makefile finds them with pkg-config, and names
-- what is missing.
dependencies = { "lua >= 5.4, < 5.5" }

build = {
  type = "make",
  variables = { CFLAGS = "$(CFLAGS) -flto=auto", LUA = "$(LUA)" },
  install_target = "install-rock",
  install_variables = { PREFIX = "$(PREFIX)", LUA_LMOD = "$(LUADIR)", LUA_CMOD = "$(LIBDIR)" },
  copy_directories = { "docs", "examples" },
}
