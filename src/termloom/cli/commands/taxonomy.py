"""`termloom taxonomy`: a hierarchy learned from the whole text."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from termloom.cli.options import add_embeddings_options, json_option, kb_option
from termloom.cli.output import print_json, print_message, print_text, show_progress
from termloom.core.errors import TermloomError, UsageError
from termloom.core.files import check_output_path

if TYPE_CHECKING:
    from termloom.acquisition.taxonomy.records import LearnedConcept, Taxonomy
    from termloom.storage.term_entries import Source

_DEFAULT_DEPTH, _MAX_CHILDREN, _MAX_ROOTS, _MAX_LINKS, _MAX_SENTENCES = 3, 8, 12, 50, 3


@click.command()
@click.argument("words", metavar="[TERM]", nargs=-1)
@kb_option
@click.option(
    "--background",
    type=click.Path(exists=True, path_type=Path),
    help="An ontology that adds links and informs the clustering, in any format that `align` reads.",
)
@add_embeddings_options(default=False)
@click.option(
    "--min-confidence", type=click.FloatRange(0, 1), default=0, help="Leave out learned links that are less sure."
)
@click.option("--depth", type=click.IntRange(1), help=f"Levels of the tree.  [default: {_DEFAULT_DEPTH}]")
@click.option("--all", "everything", is_flag=True, help="Do not shorten the tree or a list.")
@click.option("--links", is_flag=True, help="List the undecided learned links with their evidence, doubtful first.")
@click.option("--atoms", is_flag=True, help="List the wordings of TERM with their sentences.")
@click.option("--accept", metavar="PARENT", help="Put TERM's learned link to PARENT into the terminology.")
@click.option("--reject", metavar="PARENT", help="Reject TERM's learned link to PARENT.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write SKOS to this RDF file.")
@json_option
def command(
    *,
    words: tuple[str, ...],
    kb: Path,
    background: Path | None,
    embeddings: bool | Path,
    min_confidence: float,
    depth: int | None,
    everything: bool,
    links: bool,
    atoms: bool,
    accept: str | None,
    reject: str | None,
    output: Path | None,
    as_json: bool,
) -> None:
    """Learn parents for the concepts of the whole text, and print the hierarchy, or the part around TERM.

    A learned link is followed by its method and confidence, and stays out of the terminology until it is accepted.
    A number counts the concepts below, and * marks a derived parent.

    \b
    Examples:
      termloom taxonomy
      termloom taxonomy "kidney disease" --links
      termloom taxonomy nephritis --accept "kidney disease"
      termloom taxonomy --background doid.obo -o taxonomy.ttl
    """
    from termloom.api.taxonomy import learn_taxonomy, write_taxonomy
    from termloom.rdf.formats import resolve_syntax

    term, parent = " ".join(words).strip(), reject if accept is None else accept
    if sum([links, atoms, accept is not None, reject is not None, bool(output)]) > 1:
        raise UsageError("Give only one of --links, --atoms, --accept, --reject and --output.")
    if not term and (atoms or parent is not None):
        raise UsageError("--atoms, --accept and --reject need a TERM.")
    if parent is not None:
        _decide_link(kb, term, parent, accept is not None)
        return
    if output:
        resolve_syntax(str(output))
        if term or as_json:
            raise UsageError("--output writes the whole taxonomy as RDF, so it takes no TERM and no --json.")
        check_output_path(output, [background])
    with show_progress("Learning") as advance:
        taxonomy = learn_taxonomy(kb, background=background, embeddings=embeddings, progress=advance)
    taxonomy = taxonomy.at_least(min_confidence) if min_confidence else taxonomy
    concepts = taxonomy.find(term) if term else []
    if term and not concepts:
        raise TermloomError(f"{term!r} is no concept of the taxonomy.")
    if output:
        print_message(f"Wrote {write_taxonomy(taxonomy, output, kb):,} triples to {output}.")
    elif links:
        _print_links(kb, concepts, min_confidence, as_json, None if everything or as_json else _MAX_LINKS)
    elif atoms:
        _print_atoms(kb, concepts, as_json, None if everything or as_json else _MAX_SENTENCES)
    elif as_json:
        for concept in concepts or taxonomy.concepts:
            for row in taxonomy.ancestry(concept):
                print_json(row)
    else:
        _print_tree(taxonomy, concepts, depth or (None if everything else _DEFAULT_DEPTH), everything)


def _print_tree(taxonomy: Taxonomy, concepts: list[LearnedConcept], depth: int | None, show_all: bool) -> None:
    from termloom.acquisition.taxonomy.tree_rendering import TaxonomyTreeRenderer

    for concept in concepts:
        names = ["Names", "; ".join(concept.labels), ""]
        parent_lines = (
            ["Parents", *TaxonomyTreeRenderer(taxonomy).render_ancestors(concept), ""] if concept.parents else []
        )
        child_lines = TaxonomyTreeRenderer(taxonomy, depth, None if show_all else 4 * _MAX_CHILDREN).render_descendants(
            concept
        )
        print_text(
            "\n".join([*names, *parent_lines, *(["Children", *child_lines, ""] if taxonomy.size(concept) else [])])
        )
    if concepts:
        return
    roots, tree = taxonomy.roots(), TaxonomyTreeRenderer(taxonomy, depth, None if show_all else _MAX_CHILDREN)
    shown = roots if show_all else roots[:_MAX_ROOTS]
    for root in shown:
        print_text("\n".join(tree.render_descendants(root)))
    edges = [edge for concept in taxonomy.concepts for _, edge in taxonomy.parents(concept)]
    stated_count = sum(edge.confidence is None for edge in edges)
    hidden_note = f" --all shows {len(roots) - len(shown):,} more trees." if len(shown) < len(roots) else ""
    print_message(
        f"Concepts: {len(taxonomy.concepts):,}. Links: {stated_count:,} stated, "
        f"{len(edges) - stated_count:,} learned.{hidden_note}"
    )


def _print_links(
    kb: Path, concepts: list[LearnedConcept], min_confidence: float, as_json: bool, limit: int | None
) -> None:
    from termloom.api.taxonomy import learned_links

    pages = [learned_links(kb, term=concept.label, limit=None) for concept in concepts] or [
        learned_links(kb, limit=None)
    ]
    links = list(
        dict.fromkeys(link for page in pages if page for link in page.links if link.confidence >= min_confidence)
    )
    links.sort(key=lambda link: link.confidence)
    for link in links[:limit]:
        if as_json:
            print_json(link)
        else:
            print_text(f"{link.term} → {link.parent}  [{link.method} {link.confidence:.2f}: {link.reason}]")
            print_text("".join(map(_format_quote, link.evidence)))
    print_message(
        f"Undecided links: {len(links):,}.{f' --all shows more than {limit}.' if limit and len(links) > limit else ''}"
    )


def _print_atoms(kb: Path, concepts: list[LearnedConcept], as_json: bool, limit: int | None) -> None:
    from termloom.api.taxonomy import concept_atoms

    atoms = [atom for concept in concepts for atom in concept_atoms(concept, kb, limit=limit)]
    for atom in atoms:
        if as_json:
            print_json(atom)
        else:
            print_text(f"{atom.phrase}\n{_format_quote(atom.source)}")
    if not atoms:
        print_message(f"No sentence has {concepts[0].label!r} as a noun phrase.")


def _format_quote(source: Source) -> str:
    return f"  “{' '.join(source.sentence.split())}” ({source.document})\n"


def _decide_link(kb: Path, term: str, parent: str, accept: bool) -> None:
    """Accept or reject the link from `term` to `parent` in the saved taxonomy, without learning it again."""
    from termloom.api.reviews import decide
    from termloom.api.taxonomy import learned_links, link_decision

    page = learned_links(kb, term=term, parent=parent)
    if page is None:
        raise TermloomError("No taxonomy has been learned yet. Run `termloom taxonomy` first.")
    if not page.links:
        raise TermloomError(
            f"No undecided link leads from {term!r} to {parent!r}. --links lists them, "
            "and `termloom review link` makes any other."
        )
    link = page.links[0]
    decide(link_decision(link, accept), kb=kb)
    print_message(
        f"{'Accepted' if accept else 'Rejected'}: {link.term} → {link.parent}. `termloom review undo` takes it back."
    )
