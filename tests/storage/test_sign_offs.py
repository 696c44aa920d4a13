"""Sign-offs, the order of candidates, and contradictions, through real builds."""

import json
import random
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from termloom.api.builds import build
from termloom.api.knowledge_base import KnowledgeBase
from termloom.api.review_progress import (
    ReviewIndexes,
    ReviewSnapshot,
    build_sign_offs,
    get_review_progress,
    rank_candidates,
)
from termloom.api.reviews import Reviewer, decide, decision_log, undo
from termloom.storage.database import DATABASE_FILE_NAME
from termloom.storage.term_entries import UnknownTermError
from termloom.terminology.decisions import Accept, AddLabel, Move, Reject, SignOff, StatementRef
from termloom.terminology.review.claim_text import describe_claim
from tests.storage.helpers import ARTICLES, MEASLES, build_kb_from_texts, get_entry, run_kb_command

DOUBTFUL_TEXT = "Scabies is a rash near bites caused by mites. Severe pain in the big toe (gout) wakes people."


def get_states(kb):
    return {term.id: term.state for term in get_review_progress("arthritis", kb).terms}


def parse_documents_again(kb):
    """Build `kb` again as a new release of the parser would: from its stored text."""
    with closing(sqlite3.connect(kb / DATABASE_FILE_NAME)) as connection, connection:
        document_count = connection.execute("UPDATE documents SET recipe = 'outdated'").rowcount
    assert not build([], kb, workers=0).problems
    with closing(sqlite3.connect(kb / DATABASE_FILE_NAME)) as connection:
        assert connection.execute("SELECT count(*) FROM documents WHERE recipe != 'outdated'").fetchone() == (
            document_count,
        )


def test_sign_off_survives_rebuilds_and_lapses_only_for_a_changed_term(tmp_path):
    kb = build_kb_from_texts(tmp_path, *ARTICLES)
    with KnowledgeBase(kb) as before:
        entries = decide(build_sign_offs("arthritis", kb, branch=True), kb)
        assert before.is_current()
    done = {"arthritis": "done", "gout": "done", "rheumatoid-arthritis": "done"}
    assert get_states(kb) == done and all(entry.applied for entry in decision_log(kb))
    parse_documents_again(kb)
    build_kb_from_texts(tmp_path, *ARTICLES, ARTICLES[0] + " Call us today.")
    assert get_states(kb) == done
    build_kb_from_texts(tmp_path, *ARTICLES, ARTICLES[0], "Symptoms of gout include fever and swelling.")
    assert get_states(kb) == done | {"gout": "changed"}
    assert [sign_off.term for sign_off in build_sign_offs("arthritis", kb, branch=True)] == ["gout"]
    undo([entry.number for entry in entries], kb)
    assert set(get_states(kb).values()) == {"open"}
    with pytest.raises(UnknownTermError):
        decide(SignOff("nothing", ()), kb)


def test_command_signs_off_a_term_whose_candidates_then_stay_out(tmp_path):
    kb = build_kb_from_texts(tmp_path, *ARTICLES, DOUBTFUL_TEXT)
    candidates = rank_candidates(kb)
    term = next(candidate.term for candidate in candidates if isinstance(candidate.target, StatementRef))
    assert "Decision 1: sign-off" in run_kb_command(kb, "review", "sign-off", term, "--reviewer", "first").stdout
    assert rank_candidates(kb) == [candidate for candidate in candidates if candidate.term.lower() != term.lower()]
    assert "signed off already" in run_kb_command(kb, "review", "sign-off", term).stderr
    assert json.loads(run_kb_command(kb, "review", "progress", "--json").stdout)["progress"]["done"] == 1
    assert "changed since" in run_kb_command(kb, "review", "progress", "arthritis").stdout
    run_kb_command(kb, "review", "undo")
    assert rank_candidates(kb) == candidates


def test_incremental_indexes_equal_new_ones(tmp_path):
    kb, rng, indexes = build_kb_from_texts(tmp_path, *ARTICLES, DOUBTFUL_TEXT), random.Random(1), ReviewIndexes()

    def read_state(snapshot):
        sign_offs = {id: snapshot.tracker.build_sign_off(id) for id in snapshot.terms}
        return (
            sign_offs,
            snapshot.tracker.index.child_ids,
            [row.value for row in snapshot.candidates.get_groups("statements")],
        )

    decisions = [
        AddLabel("gout", "podagra"),
        Move("wart", ("arthritis",)),
        Reject(StatementRef("gout", "cause", "crystal")),
        Reject(StatementRef("rheumatoid arthritis", "isa", "arthritis")),
        *(rng.choice((Accept, Reject))(candidate.target) for candidate in rank_candidates(kb)[:2]),
    ]
    rng.shuffle(decisions)
    with Reviewer(kb) as reviewer:
        steps = [
            reviewer.prepare,
            *(partial(reviewer.decide, decision) for decision in decisions),
            partial(reviewer.undo, [1, 3]),
            partial(build_kb_from_texts, tmp_path, MEASLES, *ARTICLES[1:], "Symptoms of gout include fever."),
        ]
        for run_step in steps:
            run_step()
            with KnowledgeBase(kb) as knowledge_base:
                assert read_state(ReviewSnapshot(knowledge_base, indexes)) == read_state(ReviewSnapshot(knowledge_base))


def test_contradiction_and_its_resolution_survive_a_full_reparse(tmp_path):
    def list_sentences():
        with KnowledgeBase(kb) as knowledge_base:
            return [[side.sentence for side in item.sides] for item in knowledge_base.contradictions()]

    sentences = ["A wart is a growth that causes pain.", "A wart is a growth that does not cause pain."]
    kb = build_kb_from_texts(tmp_path, *sentences)
    parse_documents_again(kb)
    assert list_sentences() == [sentences]
    with KnowledgeBase(kb) as knowledge_base:
        decide(knowledge_base.contradictions()[0].sides[0].reject, kb)
    parse_documents_again(kb)
    assert list_sentences() == []
    assert [item.negated for item in get_entry(kb, "wart").properties if item.relation == "cause"] == [True]
    undo(kb=kb)
    parse_documents_again(kb)
    assert list_sentences() == [sentences]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (StatementRef("", "other", "6 inches", roles="subject:object"), "the statement “6 inches” about “pancreas”"),
        (StatementRef("", "loc", "abdomen", roles="subject:in"), "the statement “in abdomen” about “pancreas”"),
        (StatementRef("", "make", "bile", True, roles="ag:th"), "the statement “does not make bile” about “pancreas”"),
        (StatementRef("", "risk_factor", "age"), "“age” as a risk factor for “pancreas”"),
        (StatementRef("", "loc"), "every statement about “pancreas” with the relation “loc”"),
    ],
)
def test_claim_is_described_in_english(target, expected):
    assert describe_claim(target, "pancreas") == expected
