"""Thresholds for each metric. A metric that was not measured, because its baseline is missing, is only listed."""

from math import inf
from typing import NamedTuple


class MetricRange(NamedTuple):
    low: float = -inf
    high: float = inf

    def __str__(self) -> str:
        return (
            f"= {self.low:g}"
            if self.low == self.high
            else f"≥ {self.low:g}"
            if self.high == inf
            else f"≤ {self.high:g}"
        )


def require_at_least(low: float) -> MetricRange:
    return MetricRange(low=low)


def require_at_most(high: float) -> MetricRange:
    return MetricRange(high=high)


YES, ZERO = MetricRange(1, 1), MetricRange(0, 0)

FLOORS: dict[str, dict[str, MetricRange]] = {
    "alignment": {
        "lay-hpo accuracy_at_1": require_at_least(0.74),
        "lay-hpo exact_match_precision": require_at_least(0.93),
        "lay-hpo exact_match_share": require_at_least(0.25),
        "topics-doid-strict accuracy_at_1": require_at_least(0.96),
        "topics-doid-strict exact_match_precision": require_at_least(0.984),
        "topics-doid-strict exact_match_share": require_at_least(0.88),
        "topics-doid accuracy_at_1": require_at_least(0.8),
    },
    "build": {
        "one worker, times as fast as the baseline extracts": require_at_least(1.5),
        "one worker, times as fast as version 0.1.0": require_at_least(1),
        "two workers, times as fast as one": require_at_least(1.7),
        "largest process, MB": require_at_most(1500),
        "one added article, share of the build with one worker": require_at_most(0.05),
        "same graph when shuffled, with two workers and in two steps": YES,
    },
    "seed": {
        "CPU time over the build without a seed": require_at_most(1.2),
        "seed terms with a changed label or parent": ZERO,
    },
    "commands": {
        "--help, s": require_at_most(0.2),
        "corpus: validates (1 is yes)": YES,
        "corpus: show, s": require_at_most(0.6),
        "corpus: facts, s": require_at_most(0.6),
        "corpus: query, s": require_at_most(0.6),
        "corpus: ask, s": require_at_most(0.6),
    },
    "decisions": {
        "a decision, 95th percentile s": require_at_most(1),
        "twenty at once, lost": ZERO,
        "same as when linked from nothing": YES,
    },
    "definitions": {
        "gold f1": require_at_least(0.925),
        "gold precision": require_at_least(0.948),
        "gold genus": require_at_least(0.957),
        "deft f1": require_at_least(0.53),
        "wcl f1": require_at_least(0.76),
        "held-out f1": require_at_least(0.87),
        "held-out precision": require_at_least(0.898),
        "times as fast as the baseline": require_at_least(4),
    },
    "facts": {
        "gold precision": require_at_least(0.945),
        "gold recall": require_at_least(0.715),
        "gold denied_count": ZERO,
        "held-out precision": require_at_least(0.92),
        "held-out recall": require_at_least(0.725),
    },
    "graphs": {
        "gold f1": require_at_least(0.925),
        "gold role_f1": require_at_least(0.917),
        "gold exact": require_at_least(0.74),
        "gold genus": require_at_least(0.975),
        "gold polarity": require_at_least(0.99),
        "sentences f1": require_at_least(0.92),
        "held-out f1": require_at_least(0.934),
        "held-out role_f1": require_at_least(0.925),
        "corpus share with a spanning parse": require_at_least(0.9),
        "corpus ms a definition, repeats parsed again": require_at_most(3),
    },
    "identity": {"duplicated classes": require_at_most(60)},
    "indexing": {
        "topics-doid-strict accuracy_at_1": require_at_least(0.898),
        "DOID: words a second": require_at_least(30_000),
        "knowledge base: words a second": require_at_least(30_000),
        "a document ten times as long, times the time": require_at_most(12),
    },
    "paper": {"facts of the graph that hold, share": YES, "questions: exact": YES},
    "publishing": {
        "HermiT unsatisfiable": ZERO,
        "HermiT finds the planted class (1 is yes)": YES,
        "oxigraph has the same triples and answers (1 is yes)": YES,
        "virtuoso has the same triples and answers (1 is yes)": YES,
        "validate seconds": require_at_most(60),
        "validate findings": ZERO,
        "validate and plain pySHACL find the same (1 is yes)": YES,
    },
    "questions": {
        "gold exact": require_at_least(0.96),
        "gold precision": require_at_least(0.97),
        "held-out exact": require_at_least(0.9),
        "held-out precision": require_at_least(0.97),
        "answers supported": require_at_least(0.82),
        "answers prevention": require_at_least(0.55),
        "answers susceptibility": require_at_least(0.65),
        "answers complications": require_at_least(0.8),
        "paraphrases judged": require_at_least(0.92),
        "paraphrases same": require_at_least(0.94),
        "paraphrases wrong": require_at_most(0.03),
        "held-out paraphrases same": require_at_least(0.89),
        "corpus, CPU ms a question: 95th percentile": require_at_most(50),
        "corpus, one `termloom ask`: share of importing spaCy": require_at_most(1),
    },
    "search": {
        "retrieval: nDCG@10": require_at_least(0.77),
        "retrieval, no embeddings: nDCG@10": require_at_least(0.715),
        "retrieval: CPU ms a search, 95th percentile": require_at_most(100),
        "corpus: CPU ms a search, 95th percentile": require_at_most(100),
    },
    "hierarchy": {
        "placed": require_at_least(0.7),
        "recall": require_at_least(0.25),
        "precision": require_at_least(0.72),
        "topic_coverage": require_at_least(0.92),
        "top_concept_count": require_at_most(20),
        "common clean": require_at_least(0.95),
        "common defined": require_at_least(0.92),
        "common classified": require_at_least(0.95),
    },
    "taxonomy": {
        "placed": require_at_least(0.765),
        "recall": require_at_least(0.328),
        "precision": require_at_least(0.735),
        "with embeddings precision": require_at_least(0.65),
        "CPU seconds": require_at_most(60),
        "MB": require_at_most(2000),
        "a page of links, CPU ms": require_at_most(100),
    },
    "tenfold": {
        "time, times the corpus's": require_at_most(12),
        "largest process, MB": require_at_most(1500),
        "export, MB": require_at_most(1000),
    },
    "traps": {
        "gold traps_avoided": require_at_least(0.96),
        "gold controls_found": require_at_least(0.9),
        "held-out traps_avoided": require_at_least(0.92),
    },
    "reading": {
        "PubMed records read": MetricRange(30_000, 30_000),
        "PubMed memory MB": require_at_most(500),
    },
    "umls": {
        "indexing seconds": require_at_most(900),
        "indexing memory MB": require_at_most(2000),
        "reopening and one term, seconds": require_at_most(2),
    },
    "review": {
        "page ms: 95th percentile": require_at_most(200),
        "page while publishing ms: 95th percentile": require_at_most(200),
        "decision ms: 95th percentile": require_at_most(500),
    },
    "web": {
        "page ms: 95th percentile": require_at_most(200),
        "decision ms: most": require_at_most(500),
        "20 clients: errors": ZERO,
        "20 clients: decisions lost": ZERO,
    },
    "workbench": {
        "slowest first command, CPU seconds": require_at_most(60),
        "largest command, MB": require_at_most(2000),
        "slowest match, CPU seconds": require_at_most(1),
    },
}
