"""Compiles kernels into an extension module that needs no numba. The wheel's build runs it.

    python -m compress.numeric.prebuild FOLDER/_prebuilt.abi3.so

Numba's NUMBA_CPU_NAME and NUMBA_CPU_FEATURES say which processors the module is for.
"""

import os
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from llvmlite import binding as llvm

from .compiled import Kernel
from .jit import without_python
from .signatures import parameters

_C_TYPES = {"pointer": "void *", "integer": "int64_t", "real": "double"}
_LLVM_TYPES = {"i64": "integer", "double": "real"}


def all_kernels() -> list[Kernel]:
    """Those that Python calls."""
    root, package = Path(__file__).parent.parent, str(__package__).rpartition(".")[0]
    names = (".".join(path.relative_to(root).with_suffix("").parts) for path in root.rglob("kernels.py"))
    values = (value for name in sorted(names) for value in vars(import_module(f"{package}.{name}")).values())
    return list(dict.fromkeys(value for value in values if isinstance(value, Kernel) and not value.is_inner))


def _slots(kernel: Kernel) -> list[str]:
    """Its arguments as numba flattens them, and as prebuilt.c lays them out."""
    slots = []
    for dtype, axes in parameters(kernel.function):
        if axes:
            slots += ["pointer", "pointer", "integer", "integer", "pointer", *["integer"] * (2 * axes)]
        else:
            slots.append("real" if dtype == "float64" else "integer")
    return slots


def _module(kernel: Kernel, symbol: str) -> llvm.ModuleRef:
    """Numba's optimised code, with the kernel under this symbol and all else private."""
    dispatcher = without_python(kernel)
    ((signature, compiled),) = dispatcher.overloads.items()
    module = llvm.parse_assembly(dispatcher.inspect_llvm(signature))
    entry = module.get_function(compiled.fndesc.mangled_name)
    found = ["pointer" if each.type.is_pointer else _LLVM_TYPES[str(each.type)] for each in entry.arguments]
    if found != ["pointer", "pointer", *_slots(kernel)]:  # the result and the exception come first
        raise RuntimeError(f"this numba passes the arguments of {kernel.name} in an unknown way")
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration:
            value.linkage = "internal"
    entry.name, entry.linkage = symbol, "external"
    return module


def _object_code(kernels: Sequence[Kernel]) -> bytes:
    module, *others = (_module(kernel, f"kernel_{index}") for index, kernel in enumerate(kernels))
    for other in others:
        module.link_in(other)
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        os.environ.get("NUMBA_CPU_NAME", llvm.get_host_cpu_name()),
        os.environ.get("NUMBA_CPU_FEATURES", llvm.get_host_cpu_features().flatten()),
        opt=3,
        reloc="pic",
        codemodel="default",
    )
    code: bytes = machine.emit_object(module)
    return code


def _header(kernels: Sequence[Kernel], module_name: str) -> str:
    lines = [
        f'#define MODULE_NAME "{module_name}"',
        f"#define MODULE_INIT PyInit_{module_name}",
        f"#define MOST_SLOTS {max(len(_slots(kernel)) for kernel in kernels)}",
        f"#define MOST_PARAMETERS {max(len(parameters(kernel.function)) for kernel in kernels)}",
    ]
    table = []
    for index, kernel in enumerate(kernels):
        slots, declared = _slots(kernel), parameters(kernel.function)
        types = ", ".join(_C_TYPES[slot] for slot in slots)
        values = ", ".join(f"slots[{at}].{slot}" for at, slot in enumerate(slots))
        formats = ", ".join(f"{{'{np.dtype(dtype).char}', {axes}}}" for dtype, axes in declared)
        lines += [
            f"int kernel_{index}(int64_t *, void **, {types});",
            f"static int call_{index}(int64_t *result, Slot *slots) {{",
            f"    void *exception; return kernel_{index}(result, &exception, {values});",
            "}",
            f"static const Parameter parameters_{index}[] = {{{formats}}};",
        ]
        method = f'{{"{kernel.name}", (PyCFunction)(void (*)(void))run, METH_FASTCALL, NULL}}'
        table.append(
            f"{{{method}, call_{index}, {kernel.returns_integer:d}, {len(declared)}, parameters_{index}}},"
        )
    return "\n".join([*lines, "static Kernel kernels[] = {", *table, "};", ""])


def build(kernels: Sequence[Kernel], target: Path) -> None:
    with TemporaryDirectory() as folder:
        Path(folder, "kernels.o").write_bytes(_object_code(kernels))
        Path(folder, "kernels.h").write_text(_header(kernels, target.name.partition(".")[0]))
        compiler, headers = shlex.split(os.environ.get("CC") or "cc"), sysconfig.get_path("include")
        sources = [Path(__file__).with_name("prebuilt.c"), Path(folder, "kernels.o")]
        options = ["-O2", "-shared", "-fPIC", f"-I{headers}", f"-I{folder}"]
        subprocess.run([*compiler, *options, *sources, "-lm", "-o", target], check=True)


if __name__ == "__main__":
    build(all_kernels(), Path(sys.argv[1]))
