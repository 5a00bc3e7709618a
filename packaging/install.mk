# The targets install, uninstall, stage, python, deb, rockspec, lint-definitions and test-editors. See docs/install.md.

.PHONY: install install-rock uninstall stage python deb rockspec lint-definitions test-editors

PREFIX ?= /usr/local
LIBDIR = $(prefix)/lib
LUA_LMOD = $(prefix)/share/lua/5.4
LUA_CMOD = $(LIBDIR)/lua/5.4
ZSH_COMPLETIONS = $(prefix)/share/zsh/site-functions

# tideasm.pc must serve from any folder, and not every shell expands PREFIX=~/folder.
prefix = $(if $(filter-out /% ~/%,$(firstword $(PREFIX))),$(CURDIR)/)$(PREFIX:~/%=$(HOME)/%)

bin = $(DESTDIR)$(prefix)/bin
include = $(DESTDIR)$(prefix)/include
share = $(DESTDIR)$(prefix)/share
lib = $(DESTDIR)$(LIBDIR)
lmod = $(DESTDIR)$(LUA_LMOD)
cmod = $(DESTDIR)$(LUA_CMOD)
man_page = $(share)/man/man1/tideasm.1
bash_completion = $(share)/bash-completion/completions/tideasm
zsh_completion = $(DESTDIR)$(ZSH_COMPLETIONS)/_tideasm
definitions = $(share)/tideasm/luals
editors = $(share)/tideasm
vim_package = $(share)/vim/vimfiles/pack/tideasm
neovim_package = $(share)/nvim/site/pack/tideasm

# A path as sed must be given it, to write it as pkg-config reads it.
space := $() $()
for_pc = $(subst $(space),\\ ,$(subst &,\&,$(subst |,\|,$1)))

define install_command_and_module
install -d '$(bin)' '$(lmod)/tideasm' '$(cmod)/tideasm'
install -m 755 $(BUILD)/tideasm '$(bin)'
install -m 755 $(BUILD)/native.so '$(cmod)/tideasm'
install -m 644 lua/tideasm.lua '$(lmod)'
install -m 644 lua/tideasm/gen.lua lua/tideasm/sim.lua '$(lmod)/tideasm'
endef

define install_library
install -d '$(include)' '$(lib)/pkgconfig'
install -m 644 src/tideasm.h '$(include)'
install -m 644 $(BUILD)/libtideasm.a '$(lib)'
install -m 755 $(BUILD)/$(SONAME) '$(lib)'
ln -sf $(SONAME) '$(lib)/libtideasm.so'
sed -e 's|@PREFIX@|$(call for_pc,$(prefix))|; s|@LIBDIR@|$(call for_pc,$(subst $(prefix)/lib,$${prefix}/lib,$(LIBDIR)))|' \
    -e 's|@VERSION@|$(VERSION)|; s|@LIBS@|$(LIBS)|' src/library/tideasm.pc.in > '$(lib)/pkgconfig/tideasm.pc'
chmod 644 '$(lib)/pkgconfig/tideasm.pc'
endef

# generate NAME,PATH: packaging/NAME.lua writes it, from the tables of the module that was just built.
generate = umask 022 && mkdir -p "$$(dirname '$2')" && \
    $(or $(SPEC_HOST),$(LUA)) packaging/generate.lua $(BUILD)/native.so $1 '$2'

define install_definitions
rm -rf '$(definitions)'
install -d '$(definitions)/tideasm'
install -m 644 src/bind/script/script*.lua '$(definitions)'
install -m 644 packaging/luals/std.lua stdlib/tideasm/lds.lua '$(definitions)/tideasm'
$(call generate,instructions,$(definitions))
endef

define install_editors
rm -rf '$(editors)/vim'
install -d $(foreach part,autoload compiler ftdetect ftplugin syntax,'$(editors)/vim/$(part)')
$(call generate,editors.vim,$(editors)/vim)
install -d '$(editors)/vscode/extension'
$(call generate,editors.vscode,$(editors)/vscode)
cd '$(editors)/vscode' && rm -f ../tideasm.vsix && umask 022 && zip -qrXD ../tideasm.vsix . && rm -r ../vscode
endef

# copy_vim_plugin PACKAGE: to where an editor with this prefix loads it unasked.
copy_vim_plugin = umask 022 && rm -rf '$1' && mkdir -p '$1/start' && cp -R '$(editors)/vim' '$1/start/tideasm'

define install_vim_packages
$(call copy_vim_plugin,$(vim_package))
$(call copy_vim_plugin,$(neovim_package))
endef

define install_help
$(call generate,man,$(man_page))
$(call generate,bash,$(bash_completion))
$(call generate,zsh,$(zsh_completion))
$(install_definitions)
$(install_editors)
endef

install install-rock deb lint-definitions test-editors: $(SPEC_HOST)

install: all
	$(install_command_and_module)
	$(install_library)
	$(install_help)
	$(install_vim_packages)

install-rock: $(BUILD)/tideasm $(BUILD)/native.so
	$(install_command_and_module)
	$(install_help)

# Folders that other packages share stay, even if they are empty.
uninstall:
	rm -f '$(bin)/tideasm' '$(include)/tideasm.h' '$(man_page)' '$(bash_completion)' '$(zsh_completion)'
	rm -f '$(lib)/libtideasm.a' '$(lib)/libtideasm.so' '$(lib)/$(SONAME)' '$(lib)/pkgconfig/tideasm.pc'
	rm -rf '$(lmod)/tideasm.lua' '$(lmod)/tideasm' '$(cmod)/tideasm' '$(share)/tideasm'
	rm -rf '$(vim_package)' '$(neovim_package)'

# The specs use the libraries as users do: from a prefix. No folder on the command line may lead out of it.
stage: override DESTDIR =
stage: override PREFIX = $(abspath $(BUILD)/stage)
stage: override LIBDIR = $(prefix)/lib
stage: override LUA_LMOD = $(prefix)/share/lua/5.4
stage: override LUA_CMOD = $(LIBDIR)/lua/5.4
stage: all
	@$(install_command_and_module)
	@$(install_library)

# The Python package as it goes into a wheel. It brings Lua, LPeg and libyaml, whose archives no shared object can take.
python_package = $(BUILD)/python/tideasm
python: $(BUILD)/libtideasm-python.so
	@rm -rf $(python_package) && install -d $(python_package)
	@install -m 644 src/python/tideasm/*.py src/python/tideasm/py.typed $(python_package)
	@install $< $(python_package)/libtideasm.so && $(OBJCOPY) --strip-debug $(python_package)/libtideasm.so
	@packaging/bundle $(python_package)

$(BUILD)/libtideasm-python.so: $(BUILD)/library.o
	$(call say,LINK,$@) $(call exporting,tideasm_*) -Wl,--disable-new-dtags,-rpath,'$$ORIGIN' $(LIBS)

deb: override DESTDIR = $(BUILD)/deb/debian/tideasm
deb: override STATIC = no
deb: override PREFIX = /usr
deb: override LIBDIR = /usr/lib/$(shell dpkg-architecture -qDEB_HOST_MULTIARCH)
deb: override LUA_LMOD = /usr/share/lua/5.4
deb: override LUA_CMOD = $(LIBDIR)/lua/5.4
deb: override ZSH_COMPLETIONS = /usr/share/zsh/vendor-completions
deb: all
	@rm -rf $(BUILD)/deb
	@$(install_command_and_module)
	@$(install_library)
	@$(install_help)
	@$(install_vim_packages)
	@packaging/deb $(BUILD)/deb $(VERSION) $(BUILD)

# The rockspec of this version, for the git repository at URL.
URL = file://$(CURDIR)
rockspec:
	@mkdir -p $(BUILD)
	$(call say,GEN,$(BUILD)/tideasm-$(VERSION)-1.rockspec) \
	    sed 's|^version = .*|version = "$(VERSION)-1"|; s|^source = .*|source = { url = "git+$(URL)" }|' \
	    tideasm-dev-1.rockspec > $(BUILD)/tideasm-$(VERSION)-1.rockspec

# The examples must pass lua-language-server as a user's files do, with nothing but the installed definitions.
lint-definitions: override definitions = $(abspath $(BUILD)/editor/definitions)
lint-definitions: $(BUILD)/native.so
	@rm -rf $(BUILD)/editor
	@$(install_definitions)
	@cp -R examples $(BUILD)/editor
	@echo '{ "runtime.version": "Lua 5.4", "workspace.library": ["$(definitions)"] }' > $(BUILD)/editor/examples/.luarc.json
	$(call say,LINT,definitions) lua-language-server --check=$(BUILD)/editor/examples --checklevel=Warning \
	    --check_format=pretty --logpath=$(abspath $(BUILD)/editor/log) --metapath=$(abspath $(BUILD)/editor/meta)

# The editors' files in Vim, in Neovim, and in VS Code's tokenizer with its grammar of Lua, which npm fetches.
NPM_PACKAGES = vscode-textmate@9.4.1 vscode-oniguruma@2.0.1 tm-grammars@1.32.22
test-editors: override DESTDIR =
test-editors: override PREFIX = $(abspath $(BUILD)/editors)
test-editors: export TIDEASM = $(abspath $(BUILD)/tideasm)
test-editors: $(BUILD)/tideasm $(BUILD)/native.so
	@$(install_editors)
	@$(install_vim_packages)
	@npm install --silent --prefix '$(prefix)' --prefer-offline --ignore-scripts --no-audit --no-save $(NPM_PACKAGES)
	@$(or $(SPEC_HOST),$(LUA)) tests/run.lua tests/editors/run.lua $(ARGS)
