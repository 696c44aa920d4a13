"""Drawings: the time and size of every tenth term's in the corpus, and how many have to leave something out."""

import time
from statistics import median, quantiles

from harness import BenchmarkContext

from termloom.api.knowledge_base import KnowledgeBase
from termloom.storage.graph_nodes import expand_curie, find_subjects
from termloom.storage.term_entries import find_top_level_statements
from termloom.storage.term_figures import build_term_figure


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    times, widths, truncated_count = [], [], 0
    with KnowledgeBase(bench.corpus_kb) as kb:
        for term in find_subjects(kb.graph, "rdf:type", expand_curie("skos:Concept"))[::10]:
            statements = find_top_level_statements(term)
            started = time.process_time()
            figure = build_term_figure(term, statements)
            svg = figure.svg()
            times.append(1000 * (time.process_time() - started))
            widths.append(int(svg.partition(' width="')[2].partition('"')[0]))
            truncated_count += any("statements" in note for note in figure.notes)
    return {
        "terms": len(times),
        "terms with statements left out": truncated_count,
        "CPU ms a drawing, with reading the graph: median": median(times),
        "CPU ms a drawing, with reading the graph: 99th percentile": quantiles(times, n=100)[-1],
        "CPU ms a drawing, with reading the graph: most": max(times),
        "pixels wide: median": median(widths),
        "pixels wide: most": max(widths),
    }
