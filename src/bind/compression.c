// binary.decompress and binary.md5, by the system's zlib, zstd and libmd.
#include <md5.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "bind/binary.h"

typedef struct Stream {
    const char *from;
    char *to;
    size_t taken, made; // at first, the most that may be
} Stream;

// Each of the two gives the problem, or NULL.
static const char *from_zlib(lua_State *L, Stream *stream) {
    uLongf made = stream->made;
    uLong taken = stream->taken;
    int status = uncompress2((Bytef *)stream->to, &made, (const Bytef *)stream->from, &taken);
    if (status == Z_MEM_ERROR)
        bind_raise_exhausted(L);
    stream->made = made;
    stream->taken = taken;
    return status == Z_OK ? NULL : zError(status);
}

static const char *from_zstd(lua_State *L, Stream *stream, bool may_go_on) {
    if (may_go_on)
        stream->taken = ZSTD_findFrameCompressedSize(stream->from, stream->taken);
    if (ZSTD_isError(stream->taken))
        return ZSTD_getErrorName(stream->taken);
    stream->made = ZSTD_decompress(stream->to, stream->made, stream->from, stream->taken);
    if (ZSTD_getErrorCode(stream->made) == ZSTD_error_memory_allocation)
        bind_raise_exhausted(L);
    return ZSTD_isError(stream->made) ? ZSTD_getErrorName(stream->made) : NULL;
}

int bind_decompress(lua_State *L) {
    enum { ZLIB, ZSTD };
    static const char *const methods[] = {[ZLIB] = "zlib", [ZSTD] = "zstd", NULL};
    int method = luaL_checkoption(L, 1, NULL, methods);
    size_t size = (size_t)luaL_checkinteger(L, 3);
    bool may_go_on = lua_toboolean(L, 4);
    Stream stream = {.made = size};
    stream.from = luaL_checklstring(L, 2, &stream.taken);
    luaL_Buffer buffer;
    stream.to = luaL_buffinitsize(L, &buffer, size);
    const char *problem = method == ZLIB ? from_zlib(L, &stream) : from_zstd(L, &stream, may_go_on);
    if (problem || stream.made != size) {
        lua_pushnil(L);
        lua_pushstring(L, problem ? problem : "the data ends early");
        return 2;
    }
    luaL_pushresultsize(&buffer, size);
    lua_pushinteger(L, (lua_Integer)stream.taken);
    return 2;
}

int bind_md5(lua_State *L) {
    size_t size;
    const char *bytes = luaL_checklstring(L, 1, &size);
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5_CTX context;
    MD5Init(&context);
    MD5Update(&context, (const uint8_t *)bytes, size);
    MD5Final(digest, &context);
    lua_pushlstring(L, (const char *)digest, sizeof digest);
    return 1;
}
