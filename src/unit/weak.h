// Weak references: .weakref gives a symbol an alias, through which it may be used without having to be defined.
#ifndef TIDEASM_UNIT_WEAK_H
#define TIDEASM_UNIT_WEAK_H

#include "unit/unit.h"

// It is an error if the alias is defined already.
bool weak_refer(Unit *unit, Symbol *alias, Symbol *target);

// Makes weak each undefined symbol that was used only through such aliases. Call it after the last statement.
void weak_finish(Unit *unit);

#endif
