"""`termloom parse`: a sentence's meaning, at each level."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from termloom.cli.options import classes_option, grammar_option, json_option, model_option, shapes_option, svg_option
from termloom.cli.output import print_json, print_table, print_text
from termloom.core.errors import UsageError

if TYPE_CHECKING:
    from termloom.api.parsing import Parse, ParseReading


@click.command()
@click.argument("sentence", required=False)
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    help="Parse each line of a file, or of standard input for -.",
)
@click.option(
    "--level",
    "levels",
    type=click.Choice(["graph", "ontoser", "tkr", "okr", "all"], case_sensitive=False),
    multiple=True,
    help="What to show: the edges (the default), OntoSeR before and after C_i, the TKR, or the OKR in Turtle.",
)
@click.option("--readings", type=int, metavar="N", help="Show up to N readings, and what C_i rejected.")
@svg_option
@json_option
@grammar_option
@shapes_option
@classes_option
@model_option
def command(
    sentence: str | None,
    file: Path | None,
    levels: tuple[str, ...],
    readings: int | None,
    as_svg: bool,
    as_json: bool,
    **resources: Any,
) -> None:
    """Show what a definition, phrase or question means.

    \b
    Examples:
      termloom parse "Gout is a form of arthritis that can cause sudden pain."
      termloom parse "a virus that does not spread in the air" --level ontoser
      termloom parse "a rash on the arms caused by mites" --readings 3
      termloom parse --file sentences.txt --json
      termloom parse "a rash on the arms caused by mites" --readings 2 --svg > readings.svg
    """
    from termloom.api import parsing
    from termloom.grammar.notation import read_text_file
    from termloom.visualization.svg import render_svg

    if (sentence is None) == (file is None):
        raise UsageError("Give a SENTENCE or --file, and not both.")
    if as_svg and (file or levels or as_json):
        raise UsageError("--svg draws one SENTENCE, and does not go with --file, --level or --json.")
    lines = [sentence] if sentence is not None else _split_lines(read_text_file(None if str(file) == "-" else file))
    levels = ("ontoser", "tkr", "graph", "okr") if "all" in levels else levels or ("graph",)
    for number, parse in enumerate(parsing.parse(lines, readings=1 if readings is None else readings, **resources)):
        if as_svg:
            click.echo(render_svg(parse.figures()).encode(), nl=False)
            continue
        turtle = parsing.okr(parse.text, **resources) if "okr" in levels else None
        if as_json:
            print_json(
                _build_json_row(parse, levels, readings is not None) | ({} if turtle is None else {"okr": turtle})
            )
            continue
        if file:
            print_text(("\n" if number else "") + parse.text)
        if levels != ("okr",):
            _print_parse(parse, levels, readings is not None)
        if turtle is not None:
            print_text(f"OKR\n{turtle}" if turtle and len(levels) > 1 else turtle or "OKR: this defines no term.")


def _split_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n") if text else []


def _build_json_row(parse: Parse, levels: tuple[str, ...], show_alternatives: bool) -> dict[str, object]:
    def serialize_reading(number: int) -> dict[str, object]:
        reading = parse.readings[number]
        row: dict[str, object] = {"genus": parse.genus(number), "edges": parse.edges(number)}
        row |= {"unparsed": reading.meaning.unparsed, "score": reading.meaning.score}
        row |= {"ontoser": {"before": reading.before, "after": reading.after}} if "ontoser" in levels else {}
        return row | ({"tkr": _format_tkr_atoms(reading)} if "tkr" in levels else {})

    empty_reading = {"genus": [], "edges": [], "unparsed": [(0, len(parse.text))] if parse.text.strip() else []}
    row = {
        "text": parse.text,
        **(serialize_reading(0) if parse.readings else empty_reading),
        "rejected": parse.rejected,
    }
    return row | ({"readings": list(map(serialize_reading, range(len(parse.readings))))} if show_alternatives else {})


def _format_tkr_atoms(reading: ParseReading) -> list[str]:
    nodes, atoms = reading.meaning.nodes, []
    for number, node in enumerate(nodes, 1):
        features = {"isa": node.lemma, "det": node.determiner, "neg": node.negated and "y", "modal": node.modal}
        atoms += [f"{number}.{label}={value}" for label, value in features.items() if value]
    label = {index: str(index + 1) for index in range(len(nodes))}
    return atoms + [
        f"{label.get(e.head, 'TERM')}.{e.role}={label.get(e.dependent, 'TERM')}" for e in reading.meaning.edges
    ]


def _print_parse(parse: Parse, levels: tuple[str, ...], show_alternatives: bool) -> None:
    for number, reading in enumerate(parse.readings, 1):
        if show_alternatives:
            print_text(("\n" if number > 1 else "") + f"Reading {number}, score {reading.meaning.score}")
        if "ontoser" in levels:
            print_text(f"OntoSeR before C_i\n  {', '.join(reading.before)}")
            print_text(f"OntoSeR after C_i\n  {', '.join(reading.after)}")
        if "tkr" in levels:
            print_text(f"TKR\n  {', '.join(_format_tkr_atoms(reading))}")
        if "graph" in levels:
            _print_graph(reading)
        for start, end in reading.meaning.unparsed:
            print_text(f"Not parsed: {parse.text[start:end]}")
    if not parse.readings:
        print_text("Not parsed.")
    if show_alternatives or not parse.readings or parse.readings[0].meaning.unparsed:
        for rejection in parse.rejected:
            print_text(
                f"Rejected by C_i: {rejection.head} {rejection.role} {rejection.dependent} ({rejection.shape}: "
                f"{rejection.message})"
            )


def _print_graph(reading: ParseReading) -> None:
    meaning = reading.meaning
    words = {index: node.text for index, node in enumerate(meaning.nodes)}
    rows = [
        (
            words.get(e.head, "TERM"),
            f"{e.role} ({e.preposition})" if e.preposition else e.role,
            words.get(e.dependent, "TERM"),
        )
        for e in sorted(meaning.edges, key=lambda edge: (edge.head, edge.dependent))
    ]
    rows += [(node.text, "neg", "y") for node in meaning.nodes if node.negated]
    rows += [(node.text, "modal", node.modal) for node in meaning.nodes if node.modal]
    if meaning.genus:
        print_text(f"Genus: {', '.join(words[index] for index in meaning.genus)}")
    if rows:
        print_table(("head", "role", "dependent"), rows)
    for group in meaning.alternatives:
        print_text(f"Alternatives: {' or '.join(words[index] for index in group)}")
