// The module tideasm.core, and those of its functions that need no unit.
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/nearest.h"
#include "bind/bind.h"
#include "bind/fields.h"
#include "bind/script/script.h"
#include "tideasm.h"

void bind_raise_exhausted(void *L) {
    lua_pushliteral((lua_State *)L, "not enough memory");
    lua_error(L);
}

void bind_push_metatable(lua_State *L, const char *name, const luaL_Reg *methods, const luaL_Reg *more) {
    if (luaL_getmetatable(L, name) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    lua_newtable(L);
    set_string(L, "__name", name);
    luaL_setfuncs(L, methods, 0);
    if (more)
        luaL_setfuncs(L, more, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, name);
}

static int core_processors(lua_State *L) {
    lua_newtable(L);
    for (unsigned i = 0; target_processor(i); i++)
        append_string(L, target_processor(i)->name);
    return 1;
}

static int core_attributes(lua_State *L) {
    lua_newtable(L);
    for (unsigned i = 0; target_attribute(i); i++)
        append_string(L, target_attribute(i));
    return 1;
}

static int core_warnings(lua_State *L) {
    lua_newtable(L);
    for (unsigned i = 0; warning_at(i); i++) {
        lua_newtable(L);
        set_string(L, "name", warning_at(i)->name);
        WarningGroup group = warning_at(i)->group;
        set_string(L, "group", group == GROUP_EXTRA ? "extra" : group == GROUP_ALL ? "all" : NULL);
        set_string(L, "meaning", warning_at(i)->meaning);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static int core_find_interpolation(lua_State *L) {
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    size_t skipped = (size_t)luaL_checkinteger(L, 2) - 1;
    const char *from = skipped < size ? scan_interpolation(text + skipped) : NULL;
    if (!from)
        return 0;
    const char *past = scan_past_interpolation(from);
    lua_pushinteger(L, from - text + 1);
    if (past)
        lua_pushinteger(L, past - text);
    return past ? 2 : 1;
}

static int core_is_same_file(lua_State *L) {
    lua_pushboolean(L, file_is_same(luaL_checkstring(L, 1), luaL_optstring(L, 2, NULL)));
    return 1;
}

static int core_make_folder(lua_State *L) {
    return luaL_fileresult(L, mkdir(luaL_checkstring(L, 1), 0777) == 0 || errno == EEXIST, NULL);
}

static int core_real_path(lua_State *L) {
    size_t length;
    const char *path = luaL_checklstring(L, 1, &length);
    char real[PATH_MAX];
    struct stat status;
    errno = 0;
    if (strlen(path) != length || !realpath(path, real) || stat(real, &status) != 0) {
        if (errno == ENOMEM)
            bind_raise_exhausted(L);
        return 0;
    }
    lua_pushstring(L, real);
    lua_pushboolean(L, S_ISREG(status.st_mode));
    return 2;
}

static int core_errors_go_to_terminal(lua_State *L) {
    lua_pushboolean(L, isatty(STDERR_FILENO));
    return 1;
}

int bind_in_c_locale(lua_State *L) {
    luaL_checkany(L, 1);
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        bind_raise_exhausted(L);
    locale_t hosts = uselocale(plain);
    int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    uselocale(hosts);
    freelocale(plain);
    return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

static int core_call_without_yield(lua_State *L) {
    luaL_checkany(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
}

static int core_suggest(lua_State *L) {
    size_t length;
    const char *word = luaL_checklstring(L, 1, &length);
    Nearest nearest = {word, length, NULL, (length < 9 ? length / 3 : 3) + 1};
    for (lua_Integer i = 1; lua_geti(L, 2, i) == LUA_TSTRING; i++, lua_pop(L, 1)) {
        // A tie goes to the name that sorts first, as the list may be in any order.
        const char *name = lua_tostring(L, -1);
        Nearest trial = {word, length, NULL, nearest.distance + (nearest.best && strcmp(name, nearest.best) < 0)};
        nearest_offer(&trial, name);
        nearest = trial.best ? trial : nearest;
    }
    lua_pushfstring(L, nearest.best ? "; did you mean '%s'?" : "", nearest.best);
    return 1;
}

static int core_source_rejection(lua_State *L) {
    const Source *source = lua_islightuserdata(L, 1) ? lua_touserdata(L, 1) : NULL;
    size_t size = source ? source->size : 0;
    const char *text = source ? source->text : luaL_checklstring(L, 1, &size);
    lua_pushstring(L, source_rejection(text, size));
    return 1;
}

int bind_open_core(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"processors", core_processors},
        {"attributes", core_attributes},
        {"warnings", core_warnings},
        {"open_output", bind_open_output},
        {"find_interpolation", core_find_interpolation},
        {"in_c_locale", bind_in_c_locale},
        {"call_without_yield", core_call_without_yield},
        {"suggest", core_suggest},
        {"source_rejection", core_source_rejection},
        {"is_same_file", core_is_same_file},
        {"make_folder", core_make_folder},
        {"real_path", core_real_path},
        {"format_diagnostic", bind_format_diagnostic},
        {"script_functions", script_functions},
        {"errors_go_to_terminal", core_errors_go_to_terminal},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    bind_push_unit_constructor(L);
    lua_setfield(L, -2, "new");
    set_string(L, "version", TIDEASM_VERSION);
    return 1;
}
