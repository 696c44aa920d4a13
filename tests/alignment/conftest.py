import pytest
from click.testing import CliRunner

from termloom.cli import main

_CONCEPTS = """
disease
liver disease < 1
hepatomegaly < 2 | xref: UMLS_CUI:C9000003 | xref: SNOMEDCT_US_2099_01_01:9000031 | xref: SCTID:9000032 | xref: MESH:D9
hepatitis < 2 | def: "An inflammation of the liver, often from a virus." []
diabetes mellitus < 1 | synonym: "diabetes" EXACT []
type 1 diabetes mellitus < 5 | synonym: "type I diabetes" EXACT []
hyperthyroidism < 1
short 5th finger < 1
left ventricular hypertrophy < 1
multiple sclerosis < 1 | synonym: "MS" EXACT []
Ménière's disease < 1
nephrolithiasis < 1
gout < 15 | def: "An arthritis in which crystals of uric acid form in a joint." [] | xref: UMLS_CUI:C9000013
small cell lung carcinoma < 1
arthritis < 1 | synonym: "joint trouble" BROAD []
CADASIL < 1
hemochromatosis < 1
vitamin A deficiency < 1
"""


@pytest.fixture(scope="session")
def ontology(tmp_path_factory):
    """An invented ontology, in which TOY:N is the concept on line N above."""
    text = "format-version: 1.2\n"
    for number, line in enumerate(_CONCEPTS.strip().splitlines(), 1):
        head, *tags = line.split(" | ")
        name, *parents = head.split(" < ")
        text += "\n".join(
            ["\n[Term]", f"id: TOY:{number}", f"name: {name}", *tags, *(f"is_a: TOY:{p}" for p in parents), ""]
        )
    path = tmp_path_factory.mktemp("target") / "toy.obo"
    path.write_text(text, "utf-8")
    return path


@pytest.fixture
def run():
    def run_command(*arguments, status=0, **options):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result

    return run_command
