"""Calls libtideasm from Python, with nothing but ctypes."""

from ctypes import CDLL, POINTER, byref, c_char_p, c_size_t, c_void_p, string_at

lib = CDLL("libtideasm.so.0")
lib.tideasm_new.restype = c_void_p
lib.tideasm_free.argtypes = [c_void_p]
lib.tideasm_assemble.argtypes = [c_void_p, c_char_p, c_char_p, c_size_t, POINTER(c_char_p)]
lib.tideasm_output.argtypes = [c_void_p, POINTER(c_size_t)]
lib.tideasm_output.restype = c_void_p
lib.tideasm_report.argtypes = [c_void_p]
lib.tideasm_report.restype = c_char_p


def assemble(assembler, source, *flags, name="kernel.s"):
    """Returns the output, or raises ValueError with the diagnostics."""
    text, size = source.encode(), c_size_t()
    words = (c_char_p * (len(flags) + 1))(*(flag.encode() for flag in flags))
    if lib.tideasm_assemble(assembler, name.encode(), text, len(text), words) != 0:
        raise ValueError(lib.tideasm_report(assembler).decode(errors="replace"))
    return string_at(lib.tideasm_output(assembler, byref(size)), size.value)


if __name__ == "__main__":
    assembler = lib.tideasm_new()
    for offset in (16, 65536):
        try:
            code = assemble(assembler, f"ds_read_b32 v0, v1 offset:{offset}", "-mcpu=gfx900", "-filetype=bin")
            print(code.hex(" "))
        except ValueError as problem:
            print(problem, end="")
    lib.tideasm_free(assembler)
