# `make` builds the command $(BUILD)/tideasm, the C library and the Lua module. CONTRIBUTING.md has the targets that test and
# measure, and packaging/install.mk those that install.
# V=1 shows the commands. BUILD=dir keeps a build with other flags apart from the usual one.
# docs/install.md has STATIC and SNAPSHOT_MIB, which bear on how soon the command starts.
# LUA_LINES=1 keeps the names and line numbers of all built-in Lua, for its errors to show.

BUILD ?= build
CFLAGS ?= -O2 -g -flto=auto
PKG_CONFIG ?= pkg-config
OBJCOPY ?= objcopy
CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
STYLUA ?= scripts/stylua

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: all clean test test-python bench soak coverage exhaustion fuzz format rule-tables FORCE
.PHONY: lint $(addprefix lint-,format layers lua types python c)
.PHONY: conformance $(addprefix conformance-,sim std macros debug passes programs link lit bundles)

say = $(if $(V),,@printf '  %-5s %s\n' '$1' '$2';)
files = $(sort $(shell find $1 -type f -name '$2' 2>/dev/null))

VERSION := $(shell sed -n 's/^.define TIDEASM_VERSION "\(.*\)"/\1/p' src/tideasm.h)
SONAME := libtideasm.so.$(firstword $(subst ., ,$(VERSION)))

all: $(BUILD)/tideasm $(BUILD)/$(SONAME) $(BUILD)/libtideasm.a $(BUILD)/native.so

# ---- The libraries, under the names that the common systems give them

package = $(firstword $(foreach name,$1,$(shell $(PKG_CONFIG) --exists $(name) 2>/dev/null && echo $(name))))
LUA_PACKAGE := $(call package,lua5.4 lua-5.4 lua54)
ifeq ($(LUA_PACKAGE),)
LUA_PACKAGE := $(shell $(PKG_CONFIG) --exists 'lua >= 5.4' 'lua < 5.5' 2>/dev/null && echo lua)
endif
LPEG_PACKAGE := $(call package,lua5.4-lpeg lua54-lpeg lpeg)
ifndef LUA
LUA := $(firstword $(foreach name,lua5.4 lua54 lua,$(shell command -v $(name))))
endif

# A library's archive where the system has one, as the binary then starts sooner and its interpreter runs faster.
archive = $(or $(filter /%,$(shell $(CC) -print-file-name=lib$(1:-l%=%).a)),$1)
libraries = $(foreach flag,$1,$(if $(filter -llua% -llpeg -lyaml -lzstd -lz -lmd,$(flag)),$(call archive,$(flag)),$(flag)))

ifneq ($(filter-out clean format uninstall rockspec,$(or $(MAKECMDGOALS),all)),)
ifeq ($(shell command -v $(PKG_CONFIG)),)
$(error cannot find pkg-config (Debian: pkgconf))
endif
ifeq ($(LUA_PACKAGE),)
$(error pkg-config cannot find the Lua 5.4 library (Debian: liblua5.4-dev))
endif
ifeq ($(LUA),)
$(error cannot find the Lua 5.4 interpreter (Debian: lua5.4); name it with LUA=)
endif
ifeq ($(LPEG_PACKAGE)$(LPEG_LIBS),)
$(error pkg-config cannot find the LPeg library for Lua 5.4 (Debian: lua-lpeg-dev); name it with LPEG_LIBS=)
endif
ifeq ($(call package,yaml-0.1),)
$(error pkg-config cannot find libyaml (Debian: libyaml-dev))
endif
ifeq ($(call package,libzstd),)
$(error pkg-config cannot find zstd (Debian: libzstd-dev))
endif
ifeq ($(call package,zlib),)
$(error pkg-config cannot find zlib (Debian: zlib1g-dev))
endif
ifeq ($(call package,libmd),)
$(error pkg-config cannot find libmd (Debian: libmd-dev))
endif
FORMAT_PACKAGES := yaml-0.1 libzstd zlib libmd
FORMAT_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(FORMAT_PACKAGES)))
FORMAT_LIBS := $(shell $(PKG_CONFIG) --libs $(FORMAT_PACKAGES))
LUA_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LUA_PACKAGE)))
LUA_LIBS := $(shell $(PKG_CONFIG) --libs $(LUA_PACKAGE))
ifndef LPEG_LIBS
LPEG_LIBS := $(filter-out $(LUA_LIBS),$(shell $(PKG_CONFIG) --libs $(LPEG_PACKAGE)))
endif
LIBS := $(strip $(FORMAT_LIBS) $(LPEG_LIBS) $(LUA_LIBS) -lm -ldl)
endif

# ---- The objects, and the command

SOURCES := $(call files,src,*.c)
HEADERS := $(call files,src,*.h)
ISA_DESCRIPTION := $(call files,lua/isa,*.lua) lua/tideasm/sorted_keys.lua
EMBEDDED := $(call files,lua/tideasm stdlib,*.lua) $(call files,stdlib,*.inc)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/gen/isa_tables.o $(BUILD)/gen/embedded_files.o $(EXTRA_OBJECTS)
COMMAND_OBJECTS := $(filter $(BUILD)/src/command/%,$(OBJECTS))

LANGUAGE := -std=c11 -D_XOPEN_SOURCE=700 -Wall -Wextra -Wformat-security -Isrc -I$(BUILD) $(LUA_CFLAGS) $(FORMAT_CFLAGS)
# Position-independent, so that libraries can be linked from the same objects; hidden, so that this costs no speed.
COMPILE := $(CC) $(LANGUAGE) -fPIC -fvisibility=hidden -fno-plt $(CPPFLAGS) $(CFLAGS)
# At a fixed address, the tables need no relocation at start-up.
FIXED_ADDRESS := $(if $(filter Linux,$(shell uname -s)),-no-pie)

# The room for the snapshot of src/command/snapshot.c, which needs Lua and LPeg at fixed addresses too.
CAN_SNAPSHOT = $(and $(FIXED_ADDRESS),$(if $(filter -fsanitize=% --coverage,$(CFLAGS)),,yes), \
    $(if $(filter-out -L% -lm -ldl %.a,$(call libraries,$(LPEG_LIBS) $(LUA_LIBS))),,yes))
SNAPSHOT_MIB ?= $(if $(CAN_SNAPSHOT),4,0)
$(BUILD)/src/command/snapshot.o: private COMPILE += -DSNAPSHOT_MIB=$(SNAPSHOT_MIB)
$(BUILD)/src/command/snapshot.o: $(BUILD)/snapshot.flags

# Loading the C library takes a fifth of a small assembly. A dynamic command exports Lua's functions, for C modules.
STATIC ?= $(if $(and $(CAN_SNAPSHOT),$(filter /%,$(call archive,-lc)),\
    $(if $(filter -l%,$(call libraries,$(FORMAT_LIBS))),,yes)),yes,no)
LINKAGE = $(if $(filter yes,$(STATIC)),-static -Xlinker --wrap=dlopen -Xlinker --wrap=dlerror,-rdynamic)

# objcopy writes in scraps. A copy lies in the page cache in large pieces, which the system maps sooner.
define link_command
$(call say,LINK,$@) $(CC) $(CFLAGS) $(LDFLAGS) $(FIXED_ADDRESS) $(LINKAGE) -o $@.linked $(filter %.o,$^) $(call libraries,$(LIBS))
$(if $(filter 0,$(SNAPSHOT_MIB)),,@$@.linked > $@.snapshot && $(OBJCOPY) --update-section .snapshot=$@.snapshot $@.linked)
@install $@.linked $@ && rm -f $@.linked $@.snapshot
endef

$(BUILD)/tideasm: $(filter-out $(BUILD)/src/library/%,$(OBJECTS)) $(BUILD)/link.flags
	$(link_command)

# GCC 12 can crash when it partitions functions that have clones for other processors.
$(BUILD)/src/sim/%.o: private COMPILE += -fno-lto

$(BUILD)/src/%.o: src/%.c $(BUILD)/compile.flags | $(BUILD)/gen/isa_ids.h
	@mkdir -p $(@D)
	$(call say,CC,$<) $(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c $(BUILD)/compile.flags | $(BUILD)/gen/isa_ids.h
	$(call say,CC,$<) $(COMPILE) -MMD -MP -c -o $@ $<

# The generator leaves an unchanged header alone, so that a new opcode does not recompile everything.
$(addprefix $(BUILD)/gen/isa_,ids.h semantics.h arrays.h tables.c): $(BUILD)/gen/isa.stamp ;
$(BUILD)/gen/isa.stamp: $(ISA_DESCRIPTION)
	@mkdir -p $(@D)
	$(call say,GEN,lua/isa) $(LUA) lua/isa/generate.lua $(@D) && touch $@

$(BUILD)/gen/embedded_files.c: lua/embed.lua $(EMBEDDED) $(BUILD)/embedded.list
	@mkdir -p $(@D)
	$(call say,EMBED,lua/tideasm stdlib) $(LUA) lua/embed.lua $(if $(LUA_LINES),-g) $@ $(EMBEDDED)

# Each of these files changes only when its text does, so other flags or a removed file rebuild what they affect.
record = @mkdir -p $(@D); echo '$1' | cmp -s - $@ || echo '$1' > $@
$(BUILD)/compile.flags: FORCE
	$(call record,$(COMPILE))
$(BUILD)/link.flags: FORCE
	$(call record,$(LINKAGE) $(LDFLAGS))
$(BUILD)/snapshot.flags: FORCE
	$(call record,$(SNAPSHOT_MIB))
$(BUILD)/embedded.list: FORCE
	$(call record,$(LUA_LINES) $(EMBEDDED))

-include $(OBJECTS:.o=.d)

# ---- The C library and the Lua module

# One object serves all three, so link-time optimization runs once, and what is hidden can be made local in an archive.
MACHINE_CODE = $(shell $(CC) -flinker-output=nolto-rel -E - </dev/null >/dev/null 2>&1 && echo -flinker-output=nolto-rel)
$(BUILD)/library.o: $(filter-out $(COMMAND_OBJECTS),$(OBJECTS))
	$(call say,LINK,$@) $(CC) $(CFLAGS) -r -nostdlib $(MACHINE_CODE) -o $@ $^

# exporting PATTERN: the start of a command that links a shared object in which only those names are public.
exporting = echo '{ global: $1; local: *; };' > $@.map && \
    $(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,--version-script=$@.map -o $@ $<

$(BUILD)/$(SONAME): $(BUILD)/library.o
	$(call say,LINK,$@) $(call exporting,tideasm_*) -Wl,-soname,$(SONAME) $(LIBS)

# Lua's own functions come from the program that loads the module.
$(BUILD)/native.so: $(BUILD)/library.o
	$(call say,LINK,$@) $(call exporting,luaopen_tideasm_native) $(FORMAT_LIBS) $(LPEG_LIBS) -lm

$(BUILD)/libtideasm.a: $(BUILD)/library.o
	$(call say,AR,$@) $(OBJCOPY) --wildcard --keep-global-symbol='tideasm_*' $< $(BUILD)/tideasm.o && \
	    $(AR) rcs $@ $(BUILD)/tideasm.o

# Some specs load the module, and so does installing. Stock Lua cannot load one that has AddressSanitizer.
SPEC_HOST := $(if $(findstring -fsanitize=address,$(CFLAGS)),$(BUILD)/tests/support/host)

include packaging/install.mk

clean:
	rm -rf $(BUILD)

# ---- Tests and measures. Each takes ARGS, and finds the binary in $TIDEASM.

STAGED = LUA_PATH_5_4='$(BUILD)/stage/share/lua/5.4/?.lua;;' LUA_CPATH_5_4='$(BUILD)/stage/lib/lua/5.4/?.so;;'

test conformance conformance-link conformance-lit conformance-bundles conformance-programs bench exhaustion: export TIDEASM = $(abspath $(BUILD)/tideasm)

# The first on the path may be a version manager's, which does not see the system's packages.
PYTHON ?= $(shell for each in python3 /usr/bin/python3; do \
    $$each -c 'import numpy, pytest, sys; print(sys.executable)' 2>/dev/null && break; done)

test: export TIDEASM_CC = $(CC) $(CFLAGS)
test: export TIDEASM_PYTHON = $(PYTHON)
test: stage python $(SPEC_HOST)
	@$(or $(SPEC_HOST),$(LUA)) tests/run.lua $(ARGS)

test-python: export TIDEASM_BUILD = $(BUILD)
test-python: python $(BUILD)/tideasm
	@PYTHONPATH='$(abspath $(BUILD)/python)' PYTHONDONTWRITEBYTECODE=1 $(or $(PYTHON),python3) -m pytest -q $(ARGS)

conformance: stage
	@$(STAGED) $(LUA) tests/conformance/run.lua $(ARGS)

conformance-sim: stage
	@$(STAGED) $(LUA) tests/conformance/sim.lua $(ARGS)

conformance-std: stage
	@$(STAGED) $(LUA) tests/conformance/std.lua $(ARGS)
	@$(STAGED) $(LUA) tests/conformance/descriptors.lua
	@$(STAGED) $(LUA) tests/conformance/options.lua
	@$(STAGED) $(LUA) tests/conformance/examples.lua

conformance-macros: stage
	@$(STAGED) $(LUA) tests/conformance/macros.lua $(ARGS)

conformance-debug: stage
	@TIDEASM=$(abspath $(BUILD))/tideasm $(STAGED) $(LUA) tests/conformance/debug.lua $(ARGS)

conformance-passes: stage
	@$(STAGED) $(LUA) tests/conformance/passes.lua $(ARGS)

conformance-link conformance-lit: conformance-%: stage
	@$(LUA) tests/conformance/$*.lua $(ARGS)

conformance-bundles conformance-programs: conformance-%: stage
	@$(STAGED) $(LUA) tests/conformance/$*.lua $(ARGS)

bench: stage python $(BUILD)/tests/bench/library
	@$(LUA) tests/bench/run.lua $(ARGS)

# It finds leaks only in a build with sanitizers.
soak: $(BUILD)/tests/library/soak
	@$<

# The specs in a build of their own, where tests/coverage/hook.c stands between the product and Lua. Those
# tagged #starved are left out, as they deny gcov the memory that it needs to write its counts.
COUNTING = $(MAKE) --no-print-directory BUILD=$(BUILD)/coverage LUA_LINES=1 CFLAGS='-Og --coverage' \
    CPPFLAGS='-Dlua_sethook=coverage_sethook -DluaL_loadbufferx=coverage_load' EXTRA_OBJECTS=$(BUILD)/coverage/hook.o
coverage:
	@+$(COUNTING) stage
	@$(LUA) tests/coverage/lines.lua reset $(BUILD)/coverage
	@+$(COUNTING) test ARGS='--exclude-tags=starved $(ARGS)'; status=$$?; \
	    $(LUA) tests/coverage/lines.lua report $(BUILD)/coverage && exit $$status

$(BUILD)/hook.o: tests/coverage/hook.c
	@mkdir -p $(@D)
	$(call say,CC,$<) $(filter-out --coverage,$(COMPILE)) -O2 -DLINE_MARKS='"$(abspath $(BUILD)/marks)"' -c -o $@ $<

$(BUILD)/tests/%: tests/%.c $(BUILD)/libtideasm.a
	@mkdir -p $(@D)
	$(call say,CC,$<) $(COMPILE) $(LDFLAGS) -o $@ $^ $(LIBS)

# Only a dynamic command takes a preloaded library, or a C module.
$(BUILD)/tideasm-dynamic: private override STATIC = no
$(BUILD)/tideasm-dynamic: $(BUILD)/library.o $(COMMAND_OBJECTS)
	$(link_command)

EXHAUSTION := $(BUILD)/tideasm-dynamic $(BUILD)/tests/exhaustion/shim.so $(BUILD)/tests/exhaustion/host
test: $(EXHAUSTION)
exhaustion: stage $(EXHAUSTION) $(SPEC_HOST)
	@$(or $(SPEC_HOST),$(LUA)) tests/exhaustion/run.lua $(ARGS)

# It has no sanitizer, since it runs before one has started.
$(BUILD)/tests/exhaustion/shim.so: tests/exhaustion/shim.c
	@mkdir -p $(@D)
	$(call say,CC,$<) $(CC) $(LANGUAGE) -O1 -fPIC -shared -o $@ $< -ldl

# The fuzzers have a build of their own, inside which $(BUILD)/fuzzer is made.
FUZZ_CC ?= clang-22
FUZZ_CFLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
fuzz: $(BUILD)/fuzz/seeds.stamp
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz LUA_LINES=1 CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_CFLAGS)' \
	    CPPFLAGS='-include tests/fuzz/limits.h' $(BUILD)/fuzz/fuzzer
	@tests/fuzz/run $(BUILD)/fuzz

# The specs of the limits quote scripts that only the command can end.
SEED_FILES = $(filter-out tests/script/limits_spec.lua,$(call files,docs examples stdlib tests,*.*))
$(BUILD)/fuzz/seeds.stamp: tests/fuzz/seeds.lua | stage
	$(call say,GEN,$(@D)/seeds) $(STAGED) $(LUA) $< $(@D) $(SEED_FILES) && touch $@

# Suggesting a name for each bad line would take most of the time, if each comparison in it were traced.
%/fuzz/src/base/nearest.o: private COMPILE += -fno-sanitize=fuzzer-no-link

$(BUILD)/fuzzer: tests/fuzz/fuzzer.c $(filter-out $(COMMAND_OBJECTS),$(OBJECTS))
	$(call say,LINK,$@) $(COMPILE) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(call libraries,$(LIBS))

# ---- Lint and format

C_FILES := $(SOURCES) $(HEADERS) $(call files,tests examples,*.[ch])
LUA_FOLDERS := $(wildcard lua packaging stdlib examples tests)

lint: lint-format lint-layers lint-lua lint-types lint-python lint-c

lint-format:
	$(call say,LINT,clang-format) $(CLANG_FORMAT) --dry-run --Werror $(C_FILES)
	$(call say,LINT,stylua) $(STYLUA) --check src $(LUA_FOLDERS)

lint-layers:
	$(call say,LINT,layers) $(LUA) tests/layers/run.lua $(call files,src,*.[ch]) $(call files,src,*.def) \
	    $(call files,src lua stdlib,*.lua)

lint-lua:
	$(call say,LINT,luacheck) luacheck --quiet $(LUA_FOLDERS)

lint-python:
	$(call say,LINT,ruff) ruff check --quiet . && ruff format --check --quiet .
	$(call say,LINT,mypy) mypy

lint-types:
	$(call say,LINT,lua-language-server) lua-language-server --check=. --checklevel=Warning --check_format=pretty \
	    --logpath=$(abspath $(BUILD)/luals) --metapath=$(abspath $(BUILD)/luals/meta)

# A stamp for each file, so that `make -j` shares the work and a second run checks only what has changed.
# TIDY_NODES bounds the steps that the static analyser takes in each function.
# The kernels of tests/conformance are for another machine, and do on purpose what the checks look for.
lint-c: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter-out tests/conformance/%,$(filter %.c,$(C_FILES))))
$(BUILD)/tidy/%.ok: %.c $(HEADERS) .clang-tidy $(BUILD)/gen/isa_ids.h
	@mkdir -p $(@D)
	$(call say,TIDY,$<) $(CLANG_TIDY) --quiet $< -- $(LANGUAGE) -Werror -fno-caret-diagnostics \
	    $(if $(TIDY_NODES),-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)) && touch $@

rule-tables: $(BUILD)/native.so
	@$(or $(SPEC_HOST),$(LUA)) packaging/generate.lua $< rule_tables docs/checks.md

format:
	$(CLANG_FORMAT) -i $(C_FILES)
	$(STYLUA) src $(LUA_FOLDERS)
	ruff format .
