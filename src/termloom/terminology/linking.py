"""Linking: all processing that spans documents. `link_pass` has its stages."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

from msgspec.structs import astuple

from termloom.terminology.decisions import Decision, LabelPreference
from termloom.terminology.drafts import DocumentDraft, prepare
from termloom.terminology.facts.name_plans import NamePlanner
from termloom.terminology.identity.index_builder import ConceptIndexBuilder
from termloom.terminology.link_pass import LinkInputs, LinkPass
from termloom.terminology.link_tasks import TaskRunner, run_task_in_process
from termloom.terminology.records import DocumentRecord
from termloom.terminology.results import LinkReport, ReleasedTerm, Terminology
from termloom.terminology.seed.vocabulary import NO_SEED, Seed
from termloom.terminology.serialization.blocks import BlockCallback, LinkState
from termloom.terminology.vocabulary import BASE


class LinkCache:
    """The work that one linking run leaves in memory for the next. Unless it `is_reused`, it serves only one run."""

    def __init__(self, *, is_reused: bool = True) -> None:
        self.is_reused = is_reused
        self.index_builder, self.planner = ConceptIndexBuilder(), NamePlanner()
        self.last_pass: LinkPass | None = None


def link(
    records: Iterable[DocumentRecord | DocumentDraft],
    decisions: Sequence[Decision] = (),
    released: Sequence[ReleasedTerm] = (),
    *,
    base: str = BASE,
    prefer: LabelPreference | None = None,
    seed: Seed = NO_SEED,
) -> Terminology:
    """Link `records` into one terminology, which does not depend on their order.

    `decisions` apply in order. `released` holds the released terms, oldest first. New IRIs start with `base`.
    `prefer` is the register of the preferred labels.
    The concepts of `seed` keep their IRIs, labels and parents.
    """
    blocks: dict[str, list[str]] = {}
    drafts = [prepare(record, decisions) if isinstance(record, DocumentRecord) else record for record in records]
    report, _ = link_incrementally(
        drafts,
        decisions,
        released,
        base,
        LinkState(),
        lambda name, lines, _: blocks.update({name: list(lines)}),
        prefer=prefer,
        seed=seed,
    )
    return Terminology(*astuple(report), triples=list(dict.fromkeys(chain.from_iterable(blocks.values()))))


def link_incrementally(
    drafts: Iterable[DocumentDraft],
    decisions: Sequence[Decision],
    released: Sequence[ReleasedTerm],
    base: str,
    previous_state: LinkState,
    write: BlockCallback,
    cache: LinkCache | None = None,
    *,
    prefer: LabelPreference | None = None,
    seed: Seed = NO_SEED,
    run_task: TaskRunner = run_task_in_process,
) -> tuple[LinkReport, LinkState]:
    """Link `drafts` as `link` does, and return the report and the state for the next run.

    `write` receives each block that may differ from `previous_state`, which must have the same `base`, and
    no lines for each removed block. Reusing a `cache` between runs saves time, most of all if the only change is
    further decisions on statements. `run_task` runs the stages that can be partitioned.
    """
    documents = list({draft.id: draft for draft in sorted(drafts, key=lambda draft: draft.id)}.values())
    inputs, cache = LinkInputs(documents, list(released), base, prefer, seed), cache or LinkCache(is_reused=False)
    link_pass, report, cache.last_pass = cache.last_pass, None, None
    with disable_garbage_collection():
        if link_pass and link_pass.state is previous_state and link_pass.inputs == inputs:
            applied_count = len(link_pass.decisions)
            if list(decisions[:applied_count]) == link_pass.decisions:
                report = link_pass.append_decisions(decisions[applied_count:], write)
        if not (link_pass and report):
            link_pass = LinkPass(inputs, decisions, cache.index_builder, cache.planner)
            if not cache.is_reused:
                cache.index_builder.clear_cache()
                cache.planner.clear_cache()
            report = link_pass.run(previous_state, write, run_task, is_final=not cache.is_reused)
    cache.last_pass = link_pass
    return report, link_pass.state


@contextmanager
def disable_garbage_collection() -> Iterator[None]:
    """Disable the cycle collector within the context: linking creates millions of objects but few cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
