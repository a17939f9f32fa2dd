"""Lets a module written in Python stand in for one of Cython's, whose functions other modules call from C."""

import ctypes
import inspect
import sysconfig
import typing
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

from anywarp import Unsupported, installation

# C's types, for annotations. A plain `int` is C's, and all other types are objects.
Address = Annotated[int, "intptr_t"]
Size = Annotated[int, "size_t"]
Unsigned = Annotated[int, "unsigned int"]
Handle = Annotated[int, "uintmax_t"]

# For each: the letter for Py_BuildValue, how to read a result, and what to return with an exception.
_CONVERSIONS = {
    "int": ("i", "PyLong_AsLong", "-1"),
    "unsigned int": ("I", "PyLong_AsLong", "0"),
    "intptr_t": ("n", "PyLong_AsSsize_t", "0"),
    "Py_ssize_t": ("n", "PyLong_AsSsize_t", "-1"),
    "size_t": ("k", "PyLong_AsSize_t", "0"),
    "uintmax_t": ("k", "PyLong_AsSize_t", "0"),
    "float": ("f", "PyFloat_AsDouble", "0"),
}
_OBJECT = "PyObject *"


def _c_type(annotation: object) -> str:
    if typing.get_origin(annotation) is Annotated:
        return str(typing.get_args(annotation)[1])
    return {int: "int", bool: "int", float: "float"}.get(typing.cast(type, annotation), _OBJECT)


def _scope(module: str) -> str:
    return "".join(f"{len(part)}{part}_" for part in module.split("."))


def _signature(module: str, name: str, function: Callable[..., object], is_for_python_too: bool) -> str:
    """As Cython spells it, which is how it checks that both sides agree."""
    described = inspect.signature(function)
    parameters = [_c_type(each.annotation) for each in described.parameters.values() if each.default is each.empty]
    has_options = len(parameters) < len(described.parameters)
    parameters += ["int __pyx_skip_dispatch"] * is_for_python_too
    parameters += [f"struct __pyx_opt_args_{_scope(module)}{name} *__pyx_optional_args"] * has_options
    result = _c_type(described.return_annotation)
    return f"{result}{'' if result.endswith('*') else ' '}({', '.join(parameters) or 'void'})"


def _thunk(number: int, function: Callable[..., object]) -> str:
    """C that calls functions[number]. Options come in a struct that starts with their count, and are all ints."""
    described = inspect.signature(function)
    required = [each for each in described.parameters.values() if each.default is each.empty]
    options = [each.default for each in described.parameters.values() if each.default is not each.empty]
    types = [kind if kind in _CONVERSIONS else "void*" for kind in (_c_type(each.annotation) for each in required)]
    parameters = "".join(f"{kind} a{at}, " for at, kind in enumerate(types))
    letters = "".join(_CONVERSIONS.get(kind, "O")[0] for kind in types) + "i" * len(options)
    arguments = [f", a{at}" for at in range(len(types))]
    arguments += [f", given && *given > {at} ? given[{at + 1}] : {default}" for at, default in enumerate(options)]
    call = f'PyObject_CallFunction(functions[{number}], "({letters})"{"".join(arguments)})'
    result = _c_type(described.return_annotation)
    head = f"thunk{number}({parameters}int skips_dispatch, int* given)"
    if result not in _CONVERSIONS:
        return f"void* {head} {{ return {call}; }}"
    _, read, failure = _CONVERSIONS[result]
    return f"""{result} {head} {{
        PyObject* object = {call};
        if (!object) return {failure};
        {result} result = {read}(object);
        Py_DECREF(object);
        return result;
    }}"""


def _capsule(address: int, name: str) -> object:
    python = ctypes.PyDLL(None)
    python.strdup.restype = ctypes.c_void_p  # A capsule keeps only a pointer to its name.
    python.PyCapsule_New.restype = ctypes.py_object
    return python.PyCapsule_New(ctypes.c_void_p(address), ctypes.c_void_p(python.strdup(name.encode())), None)


def build(source: str) -> ctypes.PyDLL:
    headers = sysconfig.get_path("include")
    if not Path(headers, "Python.h").exists():
        raise Unsupported(f"Python's headers are not in {headers}: install them, on Debian as python3-dev")
    text = f"#include <Python.h>\n#include <structmember.h>\n{source}"
    return ctypes.PyDLL(str(installation.build_library("libanywarp_cython.so", text, "-w", f"-I{headers}")))


def export(
    module: ModuleType,
    functions: Mapping[str, Callable[..., object]],
    only_for_c: Mapping[str, Callable[..., object]],
    variables: Mapping[str, int],
) -> None:
    everything = {**functions, **only_for_c}
    source = [f"PyObject* functions[{len(everything)}];"]
    source += [_thunk(number, function) for number, function in enumerate(everything.values())]
    source += [f"int variable_{name} = {value};" for name, value in variables.items()]
    library: Any = build("\n".join(source))
    table: Any = (ctypes.py_object * len(everything)).in_dll(library, "functions")
    capsules = {}
    for number, (name, function) in enumerate(everything.items()):
        table[number] = function
        address = ctypes.addressof(ctypes.c_char.in_dll(library, f"thunk{number}"))
        capsules[name] = _capsule(address, _signature(module.__name__, name, function, name in functions))
    for name in variables:
        capsules[name] = _capsule(ctypes.addressof(ctypes.c_int.in_dll(library, f"variable_{name}")), "int")
    vars(module).update(functions, __pyx_capi__=capsules, _only_for_c=only_for_c)
