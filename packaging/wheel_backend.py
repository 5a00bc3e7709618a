"""The hooks of PEP 517. `make python` lays the package out, with its libraries, and these archive it."""

from __future__ import annotations

import base64
import hashlib
import os
import re
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

VERSION = re.findall(r'#define TIDEASM_VERSION "(.*)"', Path("src/tideasm.h").read_text())[0]
NAME = f"tideasm-{VERSION}"
METADATA = f"""Metadata-Version: 2.1
Name: tideasm
Version: {VERSION}
Summary: An assembler, a checker and a simulator for AMD GPUs
License: MIT
Requires-Python: >=3.9
"""
SOURCES = ("LICENSE", "Makefile", "README.md", "pyproject.toml", "lua", "packaging", "src", "stdlib")


def _record(name: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(contents)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    build = Path(os.environ.get("TIDEASM_BUILD", "build"))
    subprocess.run(["make", f"-j{os.cpu_count()}", f"BUILD={build}", "python"], check=True)
    root, info = build / "python", f"{NAME}.dist-info"
    tag = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
    paths = sorted(path for path in root.rglob("*") if path.is_file() and path.suffix != ".pyc")
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    files[f"{info}/METADATA"] = METADATA.encode()
    files[f"{info}/LICENSE"] = Path("LICENSE").read_bytes()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: tideasm\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files[f"{info}/RECORD"] = "".join([*map(_record, files, files.values()), f"{info}/RECORD,,\n"]).encode()
    wheel = f"{NAME}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, wheel), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return wheel


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    with (
        tarfile.open(Path(sdist_directory, f"{NAME}.tar.gz"), "w:gz") as archive,
        tempfile.TemporaryDirectory() as work,
    ):
        Path(work, "PKG-INFO").write_text(METADATA)
        for path in (Path(work, "PKG-INFO"), *map(Path, SOURCES)):
            archive.add(path, f"{NAME}/{path.name}")
    return f"{NAME}.tar.gz"
