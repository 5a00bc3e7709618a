// Code:borders, the nodes at which the flow graph does not show all that happens.
#include "bind/check/check.h"
#include "bind/fields.h"

static void add_border(lua_State *L, uint32_t index, const CodeNode *node, const char *kind) {
    lua_createtable(L, 0, 3);
    set_integer(L, "node", index + 1);
    set_integer(L, "size", node->size);
    set_string(L, "kind", kind);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

int check_borders(lua_State *L) {
    const Code *code = &check_to_code(L, 1)->code;
    lua_newtable(L);
    set_integer(L, "count", code_nodes_count(code));
    for (uint32_t i = 0; i < code_nodes_count(code); i++) {
        const CodeNode *node = &code_nodes(code)[i];
        const Form *form = code_classes(code)[node->class_id].form;
        if (node->flow == FLOW_CALL) {
            add_border(L, i, node, "call");
        } else if (node->flow == FLOW_LEAVE) {
            add_border(L, i, node, code_is_return(code, i) ? "return" : "jump");
        } else if (node->flow != FLOW_NEXT && node->target == NO_NODE && form_has_label(form)) {
            add_border(L, i, node, "branch");
        } else if (form_is(form, TRAIT_INDEXED)) {
            add_border(L, i, node, "index");
        }
        if (node->next == NO_NODE && flow_goes_on(node->flow) && !form_is(form, TRAIT_CODE_END))
            add_border(L, i, node, "end");
    }
    return 1;
}
