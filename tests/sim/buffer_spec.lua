local sim = require "tests.support.sim"

local failure = sim.failure

describe("a buffer", function()
  it("is made of zeros, from a list or from bytes, and counts from 0", function()
    assert.same({ 0, 0 }, sim.buffer("f64", 2):list())
    local buffer = sim.buffer("u16", { 1, 0x302 })
    assert.same({ 2, 1, 0x302, "\1\0\2\3" }, { #buffer, buffer[0], buffer[1], buffer:string() })
    assert.same({ 0x03020001 }, sim.buffer("u32", buffer:string()):list())
    assert.equal("buffer of 2 u16", tostring(buffer))
  end)

  it("takes an integer that fits with a sign or without, and reads it as its type says", function()
    for _, bits in ipairs { 8, 16, 32 } do
      local top = 1 << bits
      assert.same({ top - 1, top // 2 }, sim.buffer("u" .. bits, { -1, -top // 2 }):list())
      assert.same({ -1, -top // 2 }, sim.buffer("i" .. bits, { top - 1, top / 2 }):list())
      assert.matches("item 2 of the list is %d+, which is no u", failure(sim.buffer, "u" .. bits, { 0, top }))
      assert.matches("which is no i", failure(sim.buffer, "i" .. bits, { -top // 2 - 1 }))
    end
    assert.same({ math.mininteger }, sim.buffer("u64", { 1 << 63 }):list())
  end)

  it("rounds to the nearest even value of a floating type", function()
    assert.same({ 2048, 2052, math.huge, 2 ^ -24 }, sim.buffer("f16", { 2049, 2051, 65520, 2 ^ -24 }):list())
    assert.same({ 256, 260 }, sim.buffer("bf16", { 257, 259 }):list())
    assert.equal(("<f"):pack(0.1), sim.buffer("f32", { 0.1 }):string())
  end)

  it("holds the 8-bit floats of OCP and of gfx942", function()
    local list = { 1, -0.0, 240, 17, 1e6 }
    assert.equal("\x38\x80\x77\x58\x7f", sim.buffer("fp8", list):string())
    assert.equal("\x3c\x80\x5c\x4c\x7c", sim.buffer("bf8", list):string())
    assert.equal("\x40\x00\x7f\x60\x80", sim.buffer("fp8_fnuz", list):string())
    assert.equal("\x40\x00\x60\x50\x80", sim.buffer("bf8_fnuz", list):string())
    assert.same({ 2 ^ -127, 1, 2 ^ 127 }, sim.buffer("e8m0", "\0\x7f\xfe"):list())
    assert.same({ 2 ^ -17, 1, 114688 }, sim.buffer("e5m3", "\1\x78\xfe"):list())
  end)

  it("packs floats of 4 and 6 bits from the low bits up", function()
    local buffer = sim.buffer("fp4", { 0.5, -100, 2.5 })
    assert.same({ 3, "\xf1\x04" }, { #buffer, buffer:string() })
    buffer[0] = 3
    assert.same({ 3, -6, 2, 0 }, sim.buffer("fp4", buffer:string()):list())
    assert.equal("\xc1\x8f\x00", sim.buffer("fp6", { 0.125, -7.5, 1, 0 }):string())
    assert.same({ 0.0625, -28, 0.5, 0 }, sim.buffer("bf6", "\xc1\x8f\x00"):list())
  end)

  it("gives back every number of a small float as the same bits", function()
    for type in ("fp8 bf8 fp8_fnuz bf8_fnuz fp6 bf6 fp4 e8m0 e5m3"):gmatch "%S+" do
      for byte = 0, (1 << tonumber(type:match "^..([46])" or 8)) - 1 do
        local value = sim.buffer(type, string.char(byte))[0]
        assert(value ~= value or sim.buffer(type, { value }):string():byte() == byte, type .. " " .. byte)
      end
    end
  end)

  it("refuses a NaN or a sign that its type lacks, and a scale that is no power of two", function()
    assert.matches("nan is no fp4", failure(sim.fp4, 0 / 0))
    assert.equal("-1 is no e5m3", failure(sim.e5m3, -1))
    assert.equal("127 is no e8m0", failure(sim.e8m0, 127))
    assert.equal("0 is no e8m0", failure(sim.e8m0, 0))
  end)

  it("refuses an index or a value that it has no place for", function()
    local buffer = sim.buffer("i32", 3)
    local function get(index)
      return buffer[index]
    end
    local function set(index, value)
      buffer[index] = value
    end
    assert.equal("index 3 is outside the buffer, which has 3 elements from 0 on", failure(get, 3))
    assert.matches("index %-1 is outside", failure(set, -1, 0))
    assert.equal("a buffer's index is an integer, not 0.5", failure(get, 0.5))
    assert.equal("a buffer has the methods list and string, and no 'size'", failure(get, "size"))
    assert.equal("1.5 is no i32", failure(set, 0, 1.5))
    assert.equal("'1' is no i32", failure(set, 0, "1"))
  end)

  it("is not made from what it cannot hold", function()
    assert.matches("^'float' is no type; the types are u8 i8", failure(sim.buffer, "float", 1))
    assert.matches("elements, not %-1$", failure(sim.buffer, "u8", -1))
    assert.matches("elements, not %d+$", failure(sim.buffer, "f64", 1 << 61))
    assert.equal("a string of 3 bytes holds no whole number of u16", failure(sim.buffer, "u16", "abc"))
    assert.matches("has an item 0, which would be lost", failure(sim.buffer, "u8", { [0] = 1, 2 }))
    assert.matches("not from nil$", failure(sim.buffer, "u8"))
    assert.equal("256 is no u8", failure(sim.u8, 256))
  end)
end)
