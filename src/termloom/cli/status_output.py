"""The state of a knowledge base, as `build` and `status` print it."""

from typing import TYPE_CHECKING

from termloom.cli.output import print_message, print_text

if TYPE_CHECKING:
    from termloom.api.status import Status
    from termloom.storage.erasure import Erasure


def print_status(status: Status) -> None:
    """Print the document, definition, graph and decision counts in `status`."""
    graph = status.graph
    parsed_count = status.definitions - status.partial - status.unparsed
    rows = [
        (
            "Documents",
            status.documents,
            f"{status.missing:,} more missing, kept until --prune" if status.missing else "",
        ),
        (
            "Definitions",
            status.definitions,
            f"{parsed_count:,} parsed, {status.partial:,} in part, {status.unparsed:,} unparsed",
        ),
    ]
    if graph:
        rows += [
            ("Terms", graph.get("terms", 0), f"{graph['deprecated']:,} deprecated" if graph.get("deprecated") else ""),
            *([("From the seed", graph["seeded"], "")] if "seeded" in graph else []),
            ("Parent links", graph.get("isa", 0), ""),
            ("Statements", graph.get("statements", 0), ""),
            ("Facts", graph.get("facts", 0), "termloom facts" if graph.get("facts") else ""),
            ("Triples", graph["triples"], ""),
            ("Candidates", graph["candidates"], "termloom review candidates" if graph["candidates"] else ""),
            (
                "Contradictions",
                graph["contradictions"],
                "termloom review contradictions" if graph["contradictions"] else "",
            ),
            ("Possible merges", graph.get("merges", 0), "termloom review merges" if graph.get("merges") else ""),
        ]
    if status.decisions:
        rows.append(("Decisions", status.decisions, ""))
    for name, count, remark in rows:
        print_text(f"{name:<15}{count:>10,}{f'  ({remark})' if remark else ''}")
    report_orphaned_decisions(status)


def report_remaining_copies(erasure: Erasure) -> None:
    """Print where copies of the text that `erasure` deleted remain."""
    if erasure.releases:
        print_message(f"Releases are never changed. These still quote the removed text: {', '.join(erasure.releases)}.")
    if erasure.open_versions:
        print_message(
            "A running termloom, such as `serve`, holds an old version with the removed text. "
            "Stop it and run `termloom build` to erase that too."
        )


def report_orphaned_decisions(status: Status) -> None:
    """Print a warning if `status` counts decisions whose target no longer exists."""
    if status.waiting:
        print_message(f"Decisions whose target is gone: {status.waiting:,}. They are kept; see `termloom review log`.")
