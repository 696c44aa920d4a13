import ast
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import termloom
from termloom.core import fingerprints
from termloom.core.fingerprints import compute_code_fingerprint, list_code_paths, list_visible_files

PACKAGE_DIRECTORY = Path(termloom.__file__).parent
PRINT_FINGERPRINTS = """
from termloom.storage.fingerprints import compute_linking_fingerprint, compute_parsing_fingerprint
from termloom.storage.settings import Settings
print(compute_parsing_fingerprint(Settings()), compute_linking_fingerprint())
"""


def test_every_import_of_termloom_is_followed():
    for path in PACKAGE_DIRECTORY.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                assert not any(alias.name.startswith("termloom.") for alias in node.names), f"{path}: use `from`"
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path}: use an absolute import"
                if node.module.startswith("termloom"):
                    names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
                    expected = set(map(fingerprints._find_module_path, names)) - {None}
                    assert expected <= fingerprints._find_dependencies(path), path


def test_every_data_file_is_covered():
    covered = {file for path in list_code_paths("termloom") for file in list_visible_files(path)}
    for package in PACKAGE_DIRECTORY.glob("*/__init__.py"):
        if package.parent.name != "web":  # nothing that is stored depends on templates or static files
            assert set(list_visible_files(package.parent)) <= covered


def test_a_misspelled_module_is_an_error():
    with pytest.raises(ModuleNotFoundError, match="no_such_module"):
        compute_code_fingerprint("termloom.core.no_such_module")


def test_only_a_change_to_a_dependency_outdates_a_result(tmp_path):
    copy = shutil.copytree(PACKAGE_DIRECTORY, tmp_path / "src/termloom")
    for name in ("ontologies", "shapes", "queries"):
        (tmp_path / name).mkdir()
    (tmp_path / "queries/relations").mkdir()

    def compute_after_editing(*relative_paths):
        for relative_path in relative_paths:
            with (copy / relative_path).open("a") as file:
                file.write("# edited\n")
        return subprocess.check_output([sys.executable, "-c", PRINT_FINGERPRINTS], cwd=copy.parent).split()

    parsing, linking = compute_after_editing()
    assert compute_after_editing("web/app.py", "cli/__init__.py", "api/builds.py") == [parsing, linking]
    after_linker_edit = compute_after_editing("terminology/linking.py", "terminology/drafts.py")
    assert after_linker_edit[0] == parsing and after_linker_edit[1] != linking
    assert compute_after_editing("grammar/data/english.grammar")[0] != parsing
