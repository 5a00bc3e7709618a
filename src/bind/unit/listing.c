// unit.listing: the text that directives add to the listing.
#include "bind/bind.h"

static int method_is_on(lua_State *L) {
    lua_pushboolean(L, bind_check_unit(L, 1)->listing.lister != NULL);
    return 1;
}

static int method_show_addresses(lua_State *L) {
    Listing *listing = &bind_check_unit(L, 1)->listing;
    listing->shows_addresses = listing->lister != NULL;
    return 0;
}

static int method_add(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    for (int i = 2; unit->listing.lister && i <= lua_gettop(L); i++) {
        size_t size;
        const char *text = luaL_checklstring(L, i, &size);
        buffer_add(&unit->listing.text, text, size);
    }
    return 0;
}

static int method_without(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const Lister *lister = unit->listing.lister;
    unit->listing.lister = NULL;
    int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
    unit->listing.lister = lister;
    return status == LUA_OK ? lua_gettop(L) - 1 : lua_error(L);
}

const luaL_Reg bind_listing_methods[] = {
    {"is_on", method_is_on},
    {"show_addresses", method_show_addresses},
    {"add", method_add},
    {"without", method_without},
    {NULL, NULL},
};
