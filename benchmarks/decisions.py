"""Decisions on the corpus's knowledge base: from the call until a newly opened reader has shown the term.

Targets are drawn at random, every other one among the hundred terms that the most documents define. Every third
decision is undone. At the end the graph is compared with one that is linked from nothing.
"""

import random
import shutil
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

from harness import BenchmarkContext

from termloom import KnowledgeBase, Reviewer, decision_log, decisions as d, readings
from termloom.core.errors import TermloomError

_ROUNDS, _CLIENTS = 6, 20


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    kb = bench.work_directory / "decided"
    shutil.rmtree(kb, ignore_errors=True)
    shutil.copytree(bench.corpus_kb, kb, ignore=shutil.ignore_patterns("derived"))
    times: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with Reviewer(kb) as reviewer:
        warm_up_time = _time_action(kb, reviewer.prepare)
        for number, (kind, decision) in enumerate(list(_generate_decisions(kb))):
            with suppress(TermloomError):  # a random decision may be refused
                times[kind].append(_time_action(kb, partial(reviewer.decide, decision)))
                if number % 3 == 0:
                    times["undo"].append(_time_action(kb, reviewer.undo))
        initial_count, started = len(decision_log(kb)), time.perf_counter()
        with ThreadPoolExecutor(_CLIENTS) as clients:
            list(clients.map(reviewer.decide, (d.AddLabel("asthma", f"asthma {n}") for n in range(_CLIENTS))))
        concurrent_seconds = time.perf_counter() - started
    metrics = {f"{kind}, median CPU s": statistics.median(cpu for _, cpu in samples) for kind, samples in times.items()}
    for unit, column in zip(("s", "CPU s"), zip(*chain(*times.values()), strict=True), strict=True):
        metrics[f"a decision, median {unit}"] = statistics.median(column)
        metrics[f"a decision, 95th percentile {unit}"] = statistics.quantiles(column, n=20)[-1]
        metrics[f"a decision, slowest {unit}"] = max(column)
    patched = _read_snapshot(kb)
    shutil.rmtree(kb / "versions")
    return metrics | {
        "warming up, CPU s": warm_up_time[1],
        "twenty at once, s": concurrent_seconds,
        "twenty at once, lost": _CLIENTS - sum(entry.applied for entry in decision_log(kb)[initial_count:]),
        "same as when linked from nothing": patched == _read_snapshot(kb),
    }


def _time_action(kb: Path, action: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    action()
    with KnowledgeBase(kb) as knowledge:
        knowledge.show("gout")
    return time.perf_counter() - wall, time.process_time() - cpu


def _generate_decisions(kb: Path) -> Iterator[tuple[str, d.Decision]]:
    with KnowledgeBase(kb) as knowledge:
        terms = sorted(
            (term for term in knowledge.terms() if term.definitions), key=lambda term: -len(term.definitions)
        )
        candidate_targets = [candidate.target for candidate in knowledge.candidates()]
    choice = random.Random(0).choice
    for round_index in range(_ROUNDS):
        term = partial(choice, terms[:100] if round_index % 2 else terms)
        yield (
            "accept a definition",
            d.Accept(choice([item for item in candidate_targets if isinstance(item, d.DefinitionRef)])),
        )
        yield (
            "accept a statement",
            d.Accept(choice([item for item in candidate_targets if isinstance(item, d.StatementRef)])),
        )
        yield "reject a definition", d.Reject(d.DefinitionRef(choice(term().definitions)))
        yield "reject a parent", d.Reject(d.StatementRef(term().id, "isa"))
        yield "reject a term", d.Reject(d.TermRef(term().id))
        key = choice(term().definitions)
        yield from (("choose a reading", d.ChooseReading(key, item.key)) for item in readings(key, kb)[-1:])
        yield "edit a definition", d.EditDefinition(choice(term().definitions), "a new wording")
        yield "add a label", d.AddLabel(term().id, f"label {round_index}")
        yield "rename", d.Rename(term().id, f"name {round_index}")
        yield "merge", d.Merge(term().id, term().id)
        yield "split", d.Split((split_term := term()).id, f"part {round_index}", split_term.definitions[:1])
        yield "move", d.Move(term().id, (term().id,))
        yield "link", d.Link(f"kind {round_index}", term().id)
        yield "map", d.Map(term().id, "exact", f"https://example.org/{round_index}")


def _read_snapshot(kb: Path) -> object:
    with KnowledgeBase(kb) as knowledge:
        return set(map(str, knowledge.graph)), knowledge.candidates(), knowledge.terms(), knowledge.counts
