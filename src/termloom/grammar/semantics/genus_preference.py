"""The tie-break between readings of a defining phrase that attach a clause to different nouns."""

from termloom.grammar.semantics.tkr import MeaningGraph

_MAX_SCORE_GAP = 1.0


def prefer_genus_clauses(readings: tuple[MeaningGraph, ...]) -> tuple[MeaningGraph, ...]:
    """Return the ranked `readings` with a close one first if it attaches more clauses to the genus than the best.

    The ranker cannot decide *a tumor of the gland that produces…*, but a definition describes its genus.
    """
    if len(readings) < 2 or len(readings[0].genus) != 1:
        return readings
    close_readings = (each for each in readings if readings[0].score - each.score < _MAX_SCORE_GAP)
    preferred = max(close_readings, key=lambda reading: _count_genus_clauses(reading, readings[0]))
    return (preferred, *(reading for reading in readings if reading is not preferred))


def _count_genus_clauses(reading: MeaningGraph, best: MeaningGraph) -> int:
    """Return the number of verbs that `reading` attaches to its genus, and `best` to any noun."""
    starts = {
        node.start
        for node in best.nodes
        if node.pos == "verb" and node.governors and best.nodes[node.governors[-1]].pos == "noun"
    }
    is_same_genus = [reading.nodes[index].start for index in reading.genus] == [best.nodes[best.genus[0]].start]
    return is_same_genus * sum(node.start in starts and node.governors == reading.genus for node in reading.nodes)
