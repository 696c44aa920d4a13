"""The build hook that compiles the hot modules with Cython. If that fails, the package is installed as pure Python.

Run `python hatch_build.py` to compile again after an edit in a checkout.
"""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE_DIRECTORY = Path(__file__).absolute().parent / "src"
COMPILATION = runpy.run_path(str(SOURCE_DIRECTORY / "termloom/core/compilation.py"))
SETUP_SCRIPT = f"""
import os, sys
from Cython.Build import cythonize
from Cython.Compiler.Options import get_directive_defaults
from setuptools import Extension, setup

get_directive_defaults().update(no_gc=False, freelist=0)  # lets these class directives be set for whole modules
runtime = "termloom.grammar._cython_runtime"
directives = dict(annotation_typing=False, infer_types=True, initializedcheck=False, auto_pickle=False, binding=False)
cyclic_paths = [path for path in sys.argv[1:] if path.endswith({COMPILATION["CYCLIC_SOURCES"]!r})]
extensions = []
for paths, options in (
    ([runtime.replace(".", "/") + ".c", *cyclic_paths], dict()),
    ([path for path in sys.argv[1:] if path not in cyclic_paths], dict(no_gc=True, freelist=1024)),
):
    extensions += cythonize(
        [
            Extension(path.split(".")[0].replace("/", "."), [path], extra_compile_args=["-O1", "-g0", "-fwrapv"])
            for path in paths
        ],
        compiler_directives=directives | options,
        shared_utility_qualified_name=runtime,
        quiet=True,
    )
setup(packages=[], ext_modules=extensions, script_args=["build_ext", "--build-lib=lib", f"-j{{os.cpu_count()}}"])
"""
"""The script that compiles the sources in its arguments. Cython's support code goes in one shared module."""


def compile_modules() -> Path:
    """Return the directory of the extension modules, after compiling them unless they are current.

    Raises `CalledProcessError`, with the compiler's output, if compilation fails.
    """
    output_directory = COMPILATION["get_compiled_directory"]()
    if not output_directory.is_dir():
        with TemporaryDirectory() as build_directory:
            source_paths = write_sources(Path(build_directory))
            subprocess.run(
                [sys.executable, "-P", "-c", SETUP_SCRIPT, *source_paths],
                cwd=build_directory,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=True,
            )
            shutil.rmtree(output_directory.parent, ignore_errors=True)
            partial_directory = output_directory.with_suffix(".partial")
            shutil.copytree(Path(build_directory, "lib/termloom"), partial_directory)
            partial_directory.rename(output_directory)
    return output_directory


def write_sources(build_directory: Path) -> list[str]:
    """Write each module to compile, with its declarations, to `build_directory`. Return their relative paths."""
    paths = {f"termloom.{name[:-3].replace('/', '.')}": f"termloom/{name}" for name in COMPILATION["COMPILED_SOURCES"]}
    sources = {module: (SOURCE_DIRECTORY / path).read_text("utf-8") for module, path in paths.items()}
    writer = runpy.run_path(str(SOURCE_DIRECTORY.with_name("hatch_declarations.py")))["DeclarationWriter"](sources)
    for module, path in paths.items():
        (build_directory / path).parent.mkdir(parents=True, exist_ok=True)
        for package_directory in Path(path).parents[:-1]:
            (build_directory / package_directory / "__init__.py").touch()
        (build_directory / path).write_text(sources[module], "utf-8")
        (build_directory / path).with_suffix(".pxd").write_text(writer.format_declarations(module), "utf-8")
    return list(paths.values())


class CompilationHook(BuildHookInterface):
    """Adds the extension modules to a wheel. An editable install uses them where they are built."""

    def initialize(self, version: str, build_data: dict) -> None:
        """Compile, and record the result in `build_data` unless `version` is "editable"."""
        if os.environ.get(COMPILATION["DISABLING_VARIABLE"]):
            return
        try:
            directory = compile_modules()
        except (OSError, subprocess.CalledProcessError) as error:
            self.app.display_info(f"termloom was not compiled, and runs as Python: {getattr(error, 'output', error)}")
            return
        if version != "editable":
            build_data["force_include"][str(directory)] = directory.relative_to(SOURCE_DIRECTORY).as_posix()
            build_data.update(pure_python=False, infer_tag=True)


if __name__ == "__main__":
    try:
        print(compile_modules())
    except subprocess.CalledProcessError as error:
        sys.exit(error.output)
