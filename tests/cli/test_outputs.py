"""No output replaces an input or a file of a knowledge base, and no export leaks a secret."""

import json
import shutil

import pytest
from click.testing import CliRunner

import termloom
from termloom.cli import main
from termloom.core.errors import UsageError
from tests.storage.helpers import MEASLES, build_kb_from_texts, read_file_contents

TURTLE = "<urn:a> <urn:b> <urn:c> .\n"
ROW = {
    "id": "https://example.org/private-id?token=hunter2",
    "title": "Private title",
    "url": "https://ann:hunter2@example.org/private-page?id=7&api_key=hunter2",
    "text": "Gout (also called podagra) is an arthritis that is caused by crystals.",
}


def run_command(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


@pytest.fixture(scope="module")
def built_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("outputs")
    (directory / "articles").mkdir()
    (directory / "articles/rows.json").write_text(json.dumps(ROW))
    (directory / "articles/rest.md").write_text("# Glossary\n\n## Rest\n\nRest is a pause.")
    build_kb_from_texts(directory, MEASLES).rename(directory / "terminology")
    (directory / "x.ttl").write_text(TURTLE)
    (directory / "terms.tsv").write_text("gout\n")
    return directory


@pytest.fixture
def directory(built_directory, tmp_path, monkeypatch):
    shutil.copytree(built_directory, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link.ttl").symlink_to("x.ttl")
    (tmp_path / "hard.ttl").hardlink_to(tmp_path / "x.ttl")
    (tmp_path / "database.ttl").symlink_to("terminology/termloom.sqlite")
    (tmp_path / "alias").symlink_to("terminology/versions")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "validate x.ttl --report x.ttl",
        "validate x.ttl --report link.ttl",
        "validate x.ttl --report hard.ttl",
        "validate --shapes x.ttl --report x.ttl",
        "validate --report database.ttl",
        "export -o terminology/termloom.sqlite --format ttl",
        "export -o terminology/TERMLOOM.SQLITE --format ttl",
        "export -o terminology/termloom.sqlite-journal --format ttl",
        "export -o terminology/workbench/accepted-classes.ttl",
        "export -o alias/new.ttl",
        "export -o database.ttl",
        "export -o articles/rows.json",
        "extract articles -o articles/rest.md",
        "extract articles --target terms.tsv -o terms.tsv",
        "index articles -o articles/rows.json",
        "index articles --ontology x.ttl -o link.ttl",
        "align --target x.ttl --terms terms.tsv -o terms.tsv --no-embeddings",
        "mappings list -o terminology/termloom.sqlite --force",
        "mappings list -o articles/1.txt",
        "taxonomy --background x.ttl -o hard.ttl",
        "grammar learn terms.tsv --shapes x.ttl -o x.ttl",
        "workbench shapes -o terminology/termloom.sqlite --overwrite",
    ],
)
def test_command_refuses_to_overwrite(directory, command):
    contents = read_file_contents(directory)
    result = run_command(command)
    assert (result.exit_code, "Write to another file" in result.stderr) == (2, True)
    assert read_file_contents(directory).items() >= contents.items()


def test_api_refuses_to_overwrite(directory):
    with pytest.raises(UsageError, match="is an input"):
        termloom.extract("articles").write_glossary("articles/rest.md")
    with termloom.Indexer() as indexer, pytest.raises(UsageError, match="is an input"):
        shutil.copy("articles/rows.json", "copy.json")
        indexer.write_annotations(indexer.index_files("copy.json"), "copy.json")


@pytest.mark.parametrize(
    "command",
    ["export -o terminology/export.ttl", "extract articles -o articles/new.md", "extract articles -o articles/new.csv"],
)
def test_earlier_output_is_replaced(directory, command):
    assert [run_command(command).exit_code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    "command",
    [
        *(f"export -o out.ttl --profile {profile}" for profile in ("okr", "skos", "owl")),
        "index articles -o out.ttl",
        "extract articles -o out.csv",
    ],
)
def test_output_has_no_secret_of_source_url(directory, command):
    assert run_command(command).exit_code == 0
    text = next(directory.glob("out.*")).read_text()
    assert "hunter2" not in text and "https://example.org/private-" in text


@pytest.mark.parametrize("profile", ["okr", "skos", "owl"])
def test_export_without_sources_has_no_file_name_url_or_quotation(directory, profile):
    assert run_command(f"export -o out.nt --no-sources --profile {profile}").exit_code == 0
    text = (directory / "out.nt").read_text()
    assert "podagra" in text and "an arthritis that is caused by crystals" in text
    assert [part for part in ("rivate", "1.txt", "also called podagra", MEASLES, "/id/document/") if part in text] == []
    if profile != "owl":
        assert run_command("validate out.nt").exit_code == 0
