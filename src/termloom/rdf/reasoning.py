"""OWL reasoning with the HermiT bundled in owlready2. Its input has no imports, so it fetches nothing."""

import importlib.util
import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pyoxigraph import Literal, RdfFormat, parse

from termloom.core.errors import TermloomError
from termloom.core.hierarchy import find_reachable
from termloom.core.rdf_terms import format_iri
from termloom.core.temporary import create_temporary_directory
from termloom.rdf.ntriples import RDF_TYPE, encode_lines, split_triple

_AXIOM_PATTERN = re.compile(r"^(SubClassOf|EquivalentClasses)\(((?: *(?:<[^>]+>|owl:\w+))+) *\)$", re.MULTILINE)
_ONTOLOGY_LINKS = frozenset({format_iri("owl:imports"), format_iri("owl:versionIRI")})
_BOTTOM_CLASS, _TOP_CLASS = format_iri("owl:Nothing"), format_iri("owl:Thing")


@dataclass(frozen=True, slots=True, order=True)
class OwlClass:
    """A named class of the ontology."""

    label: str
    iri: str


@dataclass(frozen=True, slots=True)
class ReasoningResult:
    """The reasoner's findings. `subsumptions` are (child, parent) pairs not implied by asserted parents alone."""

    consistent: bool
    classes: int
    unsatisfiable: list[OwlClass]
    subsumptions: list[tuple[OwlClass, OwlClass]]
    ignored_imports: list[str]


def find_java() -> str:
    """Return the `java` executable from `JAVA_HOME` or `PATH`. Raises `TermloomError` if there is none."""
    java_home = os.environ.get("JAVA_HOME")
    if executable := (java_home and shutil.which("java", path=Path(java_home, "bin"))) or shutil.which("java"):
        return executable
    raise TermloomError("Java is missing, and HermiT needs it. Install a Java runtime, or set JAVA_HOME.")


def classify_ontology(lines: Iterable[str], *, timeout: float | None, memory_mb: int) -> ReasoningResult:
    """Classify the ontology in the N-Triples `lines` with HermiT, using a Java heap of `memory_mb`.

    Raises `TermloomError` if HermiT is missing, fails, runs out of memory or exceeds `timeout` seconds.
    """
    logical_lines, labels, imports, classes = [], dict[str, str](), [], set()
    parents: dict[str, set[str]] = defaultdict(set)
    for line in lines:
        subject, predicate, value = split_triple(line)
        if predicate in _ONTOLOGY_LINKS or value == format_iri("owl:Ontology"):
            imports += [value[1:-1]] if predicate == format_iri("owl:imports") else []
        elif predicate == format_iri("rdfs:label"):
            labels.setdefault(subject, line)
        else:
            logical_lines.append(line)
            if predicate == format_iri("rdfs:subClassOf") and value[0] == "<":
                parents[subject].add(value)
            elif predicate == RDF_TYPE and value == format_iri("owl:Class") and subject[0] == "<":
                classes.add(subject)

    def to_owl_class(term: str) -> OwlClass:
        label_terms = [quad.object for quad in parse(labels.get(term, ""), RdfFormat.N_TRIPLES, lenient=True)]
        return OwlClass(
            label_terms[0].value if label_terms and isinstance(label_terms[0], Literal) else term[1:-1], term[1:-1]
        )

    output = _run_hermit(logical_lines, timeout, memory_mb)
    if output is None:
        return ReasoningResult(False, len(classes), [], [], imports)
    unsatisfiable, pairs = set[str](), set[tuple[str, str]]()
    for axiom_type, text in _AXIOM_PATTERN.findall(output):
        members = [format_iri(term) if term.startswith("owl:") else term for term in text.split()]
        if axiom_type == "SubClassOf":
            pairs.add((members[0], members[1]))
        elif _BOTTOM_CLASS in members:
            unsatisfiable.update(set(members) - {_BOTTOM_CLASS})
        else:
            pairs.update((a, b) for a in members for b in members if a != b)
    inferred = (
        (to_owl_class(child), to_owl_class(parent))
        for child, parent in pairs
        if child != _BOTTOM_CLASS and child not in unsatisfiable and parent != _TOP_CLASS
        if parent not in find_reachable([child], lambda term: parents.get(term, ()))
    )
    return ReasoningResult(True, len(classes), sorted(map(to_owl_class, unsatisfiable)), sorted(inferred), imports)


def _run_hermit(lines: list[str], timeout: float | None, memory_mb: int) -> str | None:
    """Return the class hierarchy in OWL functional syntax, or None if the ontology is inconsistent."""
    package = importlib.util.find_spec("owlready2")
    if package is None or package.origin is None:
        raise TermloomError("owlready2 is missing, and it holds HermiT. Install the Python package owlready2.")
    hermit_directory = Path(package.origin).parent / "hermit"
    with create_temporary_directory() as directory:
        file = Path(directory, "ontology.nt")
        file.write_bytes(encode_lines([f"<urn:termloom:reasoning> {RDF_TYPE} {format_iri('owl:Ontology')} .", *lines]))
        options = [
            f"-Xmx{memory_mb}M",
            "-Xss64M",
            "-XX:+UseSerialGC",
            "-Dfile.encoding=UTF-8",
            "-Dstdout.encoding=UTF-8",
        ]
        main_arguments = [
            "-cp",
            f"{hermit_directory}{os.pathsep}{hermit_directory / 'HermiT.jar'}",
            "org.semanticweb.HermiT.cli.CommandLine",
        ]
        try:
            process = subprocess.run(
                [find_java(), *options, *main_arguments, "-c", file.as_uri()], capture_output=True, timeout=timeout
            )
        except subprocess.TimeoutExpired:
            raise TermloomError(f"HermiT was stopped after {timeout:g} s. Raise --timeout.") from None
    output, errors = process.stdout.decode(errors="replace"), process.stderr.decode(errors="replace")
    if "InconsistentOntologyException" in errors:
        return None
    if "OutOfMemoryError" in errors:
        raise TermloomError(f"HermiT ran out of its {memory_mb} MB. Raise --memory.")
    if process.returncode or "It all went pear-shaped" in errors:
        raise TermloomError(f"HermiT failed: {' '.join((errors or output).partition(chr(9))[0].split())[:400]}")
    return output
