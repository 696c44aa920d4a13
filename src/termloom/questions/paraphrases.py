"""The paraphrase table: wordings that are equivalent in a question and a text. See docs/questions.md."""

from typing import NamedTuple


class RelationForm(NamedTuple):
    """One wording of a relation: a clause of one of `verbs`, or else a link with one of `link_roles`.

    `first` and `second` are the properties from the statement to the relation's two arguments. The first
    argument may be restricted to `nouns` or `classes`. A clause with `excluded_property` has another meaning.
    The second argument may be nested in a phrase with one of `container_heads`, as in *the risk of X*.
    `filter_template` is a SPARQL filter on `{first}`.
    """

    first: str
    second: str
    verbs: tuple[str, ...] = ()
    link_roles: tuple[str, ...] = ()
    nouns: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    excluded_property: str = ""
    container_heads: tuple[str, ...] = ()
    filter_template: str = ""


RelationForms = tuple[RelationForm, ...]

AG, TH, PROP, SUBJECT, OBJECT = "okr:ag", "okr:th", "okr:prop", "rdf:subject", "rdf:object"

_CAUSAL_VERBS = ("cause", "trigger", "induce", "bring on")
_SYMPTOM_NOUNS = ("symptom", "sign", "feature", "characteristic")
_TREATMENT_NOUNS = ("treatment", "therapy", "remedy")

CAUSES: RelationForms = (
    RelationForm(AG, TH, _CAUSAL_VERBS),
    RelationForm(TH, "prep:in", ("result",)),
    RelationForm(TH, "prep:to", ("lead",)),
    RelationForm("prep:from", TH, ("result", "stem")),
    RelationForm("okr:cause", TH, ("occur", "happen", "develop", "arise")),
    RelationForm(OBJECT, SUBJECT, link_roles=("okr:cause",)),
)
_CHARACTERIZES: RelationForms = (
    RelationForm(AG, TH, ("characterize", "characterise", "mark")),
    RelationForm(SUBJECT, OBJECT, link_roles=("okr:of",), nouns=_SYMPTOM_NOUNS),
)
_TREATS: RelationForms = (
    RelationForm(AG, TH, ("treat",)),
    RelationForm("prep:with", TH, ("treat",)),
    RelationForm(SUBJECT, OBJECT, link_roles=("okr:of", "okr:purpose"), nouns=_TREATMENT_NOUNS),
)
_COMPOSES: RelationForms = (
    RelationForm("prep:of", TH, ("consist", "compose", "make", "make up")),
    RelationForm(AG, TH, ("make up",)),
)
_PREVENTS: RelationForms = (
    RelationForm(AG, TH, ("prevent",), excluded_property="prep:from"),
    RelationForm(AG, "prep:from", ("prevent",)),
)

_RISK_NOUNS = ("risk", "chance", "likelihood")
_RISK_ROLES = ("okr:of", "okr:other", "okr:purpose")
_INCREASES_RISK: RelationForms = (
    RelationForm(AG, TH, ("increase", "raise", "elevate", "heighten"), container_heads=_RISK_NOUNS),
    RelationForm(TH, "prep:to", ("predispose",)),
    RelationForm(AG, "prep:to", ("predispose",)),
    RelationForm(SUBJECT, OBJECT, link_roles=_RISK_ROLES, nouns=("risk factor",)),
    RelationForm(
        SUBJECT,
        OBJECT,
        link_roles=_RISK_ROLES,
        nouns=("factor",),
        filter_template="EXISTS {{ {first} okr:of concept:risk }}",
    ),
)

_DIAGNOSES: RelationForms = (
    RelationForm(AG, TH, ("diagnose", "detect")),
    RelationForm("prep:with", TH, ("diagnose", "detect")),
    RelationForm(SUBJECT, OBJECT, link_roles=("okr:purpose",), nouns=("test", "exam", "examination")),
)
_INHERITS: RelationForms = tuple(RelationForm(f"prep:{word}", TH, ("inherit",)) for word in ("as", "in", "through"))

_PROVIDES: RelationForms = (
    RelationForm(AG, TH, ("provide", "supply"), excluded_property="prep:with"),
    RelationForm(AG, "prep:with", ("provide", "supply")),
)

RELATIONS = (CAUSES, _CHARACTERIZES, _TREATS, _COMPOSES, _PREVENTS, _DIAGNOSES, _INHERITS, _PROVIDES)

ACQUISITION_VERBS = ("get", "catch", "contract", "acquire")
_TRANSMISSION_VERBS = ("spread", "transmit", "pass on")
_TRANSMISSION_ROUTES = ("contact", "bite", "water", "food", "air", "sex", "droplet", "cough", "sneeze", "needle")
TRANSMITS: RelationForms = (
    RelationForm("prep:from", TH, ACQUISITION_VERBS),
    RelationForm("prep:through", TH, (*ACQUISITION_VERBS, "transmit")),
    RelationForm("prep:by", TH, (*ACQUISITION_VERBS, *_TRANSMISSION_VERBS)),
    RelationForm(AG, TH, _TRANSMISSION_VERBS),
    RelationForm(
        "prep:through",
        TH,
        _TRANSMISSION_VERBS,
        filter_template=" || ".join(
            f"EXISTS {{{{ {{first}} okr:isa* concept:{each} }}}}" for each in _TRANSMISSION_ROUTES
        ),
    ),
    *CAUSES,
)
"""The forms that entail *you get X from A*. The entailment is one-way, so this is not in `RELATIONS`.
A cancer that *spreads through the body* is not contracted from the body.
"""


def _invert_relation(relation: RelationForms) -> RelationForms:
    return tuple(form._replace(first=form.second, second=form.first) for form in relation)


def build_noun_relation(noun: str) -> RelationForms:
    """Return the relation that a definition states as *a `noun` of X*."""
    return (RelationForm(SUBJECT, OBJECT, link_roles=("okr:of",), nouns=(noun,)),)


RELATIONAL_NOUNS: dict[str, RelationForms] = {
    **dict.fromkeys(("cause", "trigger", "reason"), CAUSES),
    **dict.fromkeys(("result", "effect", "consequence"), _invert_relation(CAUSES)),
    **dict.fromkeys(_SYMPTOM_NOUNS, (*_CHARACTERIZES, RelationForm(TH, AG, _CAUSAL_VERBS, classes=("Symptom",)))),
    **dict.fromkeys(_TREATMENT_NOUNS, _TREATS),
    "risk factor": _INCREASES_RISK,
    "test": _DIAGNOSES,
    **{noun: build_noun_relation(noun) for noun in ("complication", "side effect", "gene")},
    **dict.fromkeys(("part", "component"), (RelationForm(SUBJECT, OBJECT, link_roles=("okr:partOf",)), *_COMPOSES)),
}
"""The relation that each noun expresses. *The cause of X* is its first argument, and X its second."""

CLASSIFYING_NOUNS = frozenset({"test", "gene"})
"""Relational nouns that a compound classifies: a *blood test* is no test for blood."""

CAUSE_RELATIONS, EFFECT_RELATIONS = ("cause", "gene"), ("symptom", "complication")
FACT_RELATIONS: dict[RelationForms, tuple[tuple[str, ...], tuple[str, ...]]] = {
    CAUSES: (CAUSE_RELATIONS, EFFECT_RELATIONS),
    _invert_relation(CAUSES): (EFFECT_RELATIONS, CAUSE_RELATIONS),
    TRANSMITS: (CAUSE_RELATIONS, ()),
    _CHARACTERIZES: (("symptom",), ()),
    RELATIONAL_NOUNS["symptom"]: (("symptom",), ()),
    _TREATS: (("treatment",), ()),
    _PREVENTS: (("prevention",), ()),
    _INCREASES_RISK: (("risk_factor",), ()),
    _DIAGNOSES: (("test",), ()),
    _INHERITS: (("inheritance",), ()),
}
"""For each relation, the relations of published facts whose term is its second argument, then its first."""

VARIETY_MODIFIERS = frozenset({"main", "different", "various"})
PROMINENCE_MODIFIERS = VARIETY_MODIFIERS | frozenset(
    "major common possible potential usual typical known primary leading likely warning".split()
)
"""Adjectives that a question is read without, as in *the main causes of X*."""

MERONYMIC_VERBS = frozenset({"affect", "damage", "attack", "harm", "injure"})
"""Verbs that extend from a part to its whole: what affects *the lining of the stomach* affects the stomach."""

REVERSING_MODIFIERS = ("absent", "decreased", "diminished", "false", "reduced")
"""A noun with one of these does not answer a question about the noun alone: *reduced sweating* is not sweating."""
PARTITIVE_NOUNS = (
    *("type", "kind", "form", "group", "family", "species", "strain", "variety", "part"),
    *("episode", "attack", "bout", "degree", "amount", "much", "enough"),
    *("combination", "association", "presence", "onset", "number", "percent", "range", "series", "set"),
)
"""Heads that are transparent before *of*: *episodes of fever* matches *fever*."""

GERUND_VERBS = frozenset({"involve", "include", "require", "entail"})
"""Verbs whose object may be a clause, as in *involves taking a sample*."""

CLAUSE_OBJECT_VERBS = frozenset({"affect", "control", "regulate", "determine", "measure", "show"})
"""Verbs whose object may be an indirect question, as in *affects how the heart beats*."""

JOINING_VERBS = frozenset({"connect", "join", "link"})
"""Verbs that hold of both ends: what connects the throat *to* the stomach connects the stomach."""

EXPERIENCER_VERBS = ("have", "develop", "experience", "get")

USAGE_VERBS = ("use", "do", "perform", "give", "take", "prescribe", "design", "need")
PURPOSE_VERBS = tuple(
    "treat cure prevent fight kill relieve ease reduce lower control regulate block stop relax remove replace repair "
    "correct restore improve protect support widen open drain deliver provide measure detect diagnose show record "
    "monitor check examine evaluate assess".split()
)
"""Verbs for the intended action of a treatment, test or tool."""

MOTION_VERBS = tuple(
    "spread go travel move carry send flow pass transport deliver pump drain release inject insert bring".split()
)
"""Verbs whose *where* may be a destination, and which mean the same with *back* or *away*."""

LOCATIVE_VERBS = ("occur", "happen", "locate", "find", "lie", "situate")
"""Verbs that add nothing to a location: *occurs in the lungs* is equivalent to *in the lungs*."""


def _index_synonym_groups(*groups: str) -> dict[str, tuple[str, ...]]:
    members = [tuple(word.replace("_", " ") for word in group.split()) for group in groups]
    return {word: group for group in members for word in group}


VERB_SYNONYMS = _index_synonym_groups(
    "begin start",
    "make produce",
    "damage harm injure",
    "spread transmit pass_on",
    "occur happen",
    "accumulate build_up",
    "control regulate",
)
NOUN_SYNONYMS = _index_synonym_groups(
    "disease disorder condition illness",
    "drug medicine medication",
    "treatment therapy",
    "test exam examination",
    "doctor physician",
    "tumor tumour",
    "person people",
)
QUALITY_SYNONYMS = _index_synonym_groups(
    "inherited hereditary",
    "fatal deadly lethal",
    "cancerous malignant",
    "noncancerous benign",
    "contagious communicable",
    "many multiple numerous",
    "distinctive characteristic",
    "mainly primarily mostly chiefly predominantly",
)
PREPOSITION_SYNONYMS = _index_synonym_groups(
    "in inside within throughout", "on onto upon", "under beneath underneath", "due_to because_of owing_to", "to into"
)

DISEASE_NOUNS = NOUN_SYNONYMS["disease"]
NOUN_CLASSES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((*DISEASE_NOUNS, "problem"), ("Disease", "Condition", "Lesion", "Injury")),
    **dict.fromkeys(("organ", "body part"), ("BodyPart",)),
    **dict.fromkeys(NOUN_SYNONYMS["drug"], ("Drug",)),
    **dict.fromkeys(("germ", "microbe", "microorganism"), ("Microorganism",)),
    **dict.fromkeys(("person", "people", "who", "whom"), ("Person",)),
    **dict.fromkeys(_SYMPTOM_NOUNS[:2], ("Symptom",)),
    "organism": ("Organism", "Microorganism", "Animal", "Plant"),
    "substance": ("Substance", "BodySubstance", "Chemical", "Protein", "Drug"),
    "chemical": ("Chemical", "Protein"),
    "age": ("Time",),
    **{name.lower(): (name,) for name in ("Animal", "Cell", "Device", "Food", "Gene", "Procedure", "Protein")},
}
"""The semantic classes that a noun also admits when it narrows the answers down, as in *which organs*."""
