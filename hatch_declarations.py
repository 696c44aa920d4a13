"""Cython declaration files (`.pxd`) that are derived from the type annotations of plain Python modules.

- A class with no decorator, and no base class other than such a class, becomes an extension type. Its
  attributes are those that its body annotates.
- A function or a method of an extension type becomes a C function, unless it is decorated, a generator or a special
  method, or has other than positional parameters. A public one must also contain no closure.
- `int`, `float` and `bool` become C types. A `list`, `dict`, `set`, `tuple` or `str` must be of exactly that type.
- A `memoryview[int]` or `memoryview[float]` becomes a typed view of contiguous `intp` or `double` values.
- Imported and private constants become C variables, with the type of their literal, of the class that they call, or
  `T` if they are annotated as `Final[T]`.
- A private function or method that consists of one `return` statement is inlined.
"""

import ast
import re
from collections.abc import Iterator, Mapping

_SCALAR_TYPES = {"int": "Py_ssize_t", "float": "double", "bool": "bint"}
_BUILTIN_TYPES = ("str", "bytes", "list", "dict", "set", "frozenset", "tuple")
_CLOSURE_NODES = (ast.GeneratorExp, ast.Lambda, ast.FunctionDef)


class DeclarationWriter:
    """Writes the declarations of the modules in `sources`, which maps each module's name to its source code.

    A module must come after those that have its base classes.
    """

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._trees = {name: ast.parse(source) for name, source in sources.items()}
        self._modules_by_class: dict[str, str] = {}
        self._base_names: set[str] = set()
        self._aliases: dict[str, ast.expr] = {}
        self._constant_types: dict[str, ast.expr] = {"NO_HEAD": ast.Name("int")}
        for module, tree in self._trees.items():
            for node in tree.body:
                match node:
                    case ast.ClassDef(name, bases, decorator_list=[]):
                        if all(ast.unparse(base) in self._modules_by_class for base in bases):
                            self._modules_by_class[name] = module
                            self._base_names.update(map(ast.unparse, bases))
                    case ast.Assign([ast.Name(name)], ast.Subscript() as value):
                        self._aliases[name] = value
                    case ast.AnnAssign(ast.Name(name), ast.Subscript(ast.Name("Final"), annotation)):
                        self._constant_types[name] = annotation
                    case ast.AnnAssign(
                        ast.Name(name), value=ast.Constant(literal) | ast.UnaryOp(operand=ast.Constant(literal))
                    ):
                        self._constant_types[name] = ast.Name(type(literal).__name__)
                    case ast.AnnAssign(ast.Name(name), value=ast.Call(ast.Name() as class_name)):
                        self._constant_types[name] = class_name

    def format_declarations(self, module: str) -> str:
        """Return the text of the `.pxd` file of `module`."""
        text = "\n".join(self._iter_module_lines(self._trees[module]))
        imports = [
            f"from {owner} cimport {name}"
            for name, owner in self._modules_by_class.items()
            if owner != module and re.search(rf"\b{name}\b", text + ast.unparse(self._trees[module]))
        ]
        return "\n".join(["cimport cython", *imports, text, ""])

    def _iter_module_lines(self, tree: ast.Module) -> Iterator[str]:
        classes = [node for node in tree.body if isinstance(node, ast.ClassDef) and node.name in self._modules_by_class]
        for node in tree.body:
            match node:
                case ast.ImportFrom(names=names):
                    yield from (self._declare_constant(alias.name) for alias in names if alias.name.isupper())
                case ast.AnnAssign(ast.Name(name)) if name.startswith("_"):
                    yield self._declare_constant(name)
                case ast.FunctionDef():
                    yield from self._iter_function_lines(node)
                case ast.ClassDef() if node in classes:
                    yield from [] if node.bases or node.name in self._base_names else ["@cython.final"]
                    yield f"cdef class {node.name}{''.join(f'({ast.unparse(base)})' for base in node.bases)}:"
                    yield from (f"    {line}" for line in self._iter_class_lines(node))

    def _declare_constant(self, name: str) -> str:
        return f"cdef {self._to_c_type(self._constant_types.get(name))} {name}"

    def _iter_class_lines(self, node: ast.ClassDef) -> Iterator[str]:
        for member in node.body:
            match member:
                case ast.AnnAssign(ast.Name(name), annotation):
                    yield f"cdef {'' if name.startswith('_') else 'public '}{self._to_c_type(annotation)} {name}"
                case ast.FunctionDef():
                    yield from self._iter_function_lines(member)

    def _iter_function_lines(self, function: ast.FunctionDef) -> Iterator[str]:
        signature, is_private = function.args, function.name.startswith("_")
        nodes = [node for statement in function.body for node in ast.walk(statement)]
        if (
            function.decorator_list
            or function.name.startswith("__")
            or any((signature.vararg, signature.kwarg, signature.kwonlyargs, signature.posonlyargs))
            or any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in nodes)
            or (not is_private and any(isinstance(node, _CLOSURE_NODES) for node in nodes))
        ):
            return
        local_types = [
            f"{node.target.id}={self._to_c_type(node.annotation)}"
            for node in nodes
            if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name)
        ]
        if local_types:
            yield f"@cython.locals({', '.join(local_types)})"
        required_count = len(signature.args) - len(signature.defaults)
        parameters = [
            f"{self._to_c_type(parameter.annotation)} {parameter.arg}{'' if index < required_count else '=*'}"
            if parameter.annotation
            else parameter.arg
            for index, parameter in enumerate(signature.args)
        ]
        is_one_return = isinstance(function.body[bool(ast.get_docstring(function))], ast.Return)
        keyword = "cpdef" if not is_private else "cdef inline" if is_one_return else "cdef"
        yield f"{keyword} {self._to_c_type(function.returns)} {function.name}({', '.join(parameters)})"

    def _to_c_type(self, annotation: ast.expr | None) -> str:
        match annotation:
            case ast.Name(name) if name in self._aliases:
                return self._to_c_type(self._aliases[name])
            case ast.Name(name) if name in _BUILTIN_TYPES or name in self._modules_by_class:
                return name
            case ast.Name(name):
                return _SCALAR_TYPES.get(name, "object")
            case ast.BinOp(left, ast.BitOr(), ast.Constant(None)):
                return self._to_nullable_type(left)
            case ast.Subscript(ast.Name("tuple"), ast.Tuple([item, ast.Constant()])):
                return f"tuple[{self._to_c_type(item)}, ...]"
            case ast.Subscript(ast.Name("dict"), ast.Tuple([_, value])):
                return f"dict[object, {self._to_nullable_type(value)}]"  # `get` may return None
            case ast.Subscript(ast.Name("memoryview"), item):
                return f"{self._to_c_type(item)}[::1]"
            case ast.Subscript(ast.Name("list"), item):
                return f"list[{self._to_c_type(item)}]"
            case ast.Subscript(ast.Name(name)) if name in _BUILTIN_TYPES:
                return name
        return "object"

    def _to_nullable_type(self, annotation: ast.expr) -> str:
        c_type = self._to_c_type(annotation)
        return "object" if c_type in _SCALAR_TYPES.values() else c_type
