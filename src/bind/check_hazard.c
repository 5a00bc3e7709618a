#include "bind/check.h"

const luaL_Reg check_hazard_methods[] = {{NULL, NULL}};
