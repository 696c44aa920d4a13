"""Export of a terminology as a table of concepts in CSV or TSV, or as a workbook that also has the facts."""

import shutil
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import batched, chain, islice
from typing import TYPE_CHECKING, BinaryIO

from termloom.core.delimited import CONTROL_CHARACTERS, format_spreadsheet
from termloom.core.temporary import create_temporary_directory
from termloom.rdf.export_options import ExportOptions
from termloom.rdf.graph_view import decode_term
from termloom.rdf.selection import TermSelection
from termloom.rdf.term_summaries import build_term_summary, format_source
from termloom.storage.fact_entries import Fact, FactLoader
from termloom.storage.graph_nodes import GraphNode, parse_review_status
from termloom.targets.identifiers import compress_code

if TYPE_CHECKING:
    from xlsxwriter import Workbook

Row = Sequence[str | float]

VALUE_SEPARATOR = " | "
"""Separates the values in one cell. Labels often contain commas and semicolons."""
_CONCEPT_COLUMN_WIDTHS = {
    "label": 30,
    "lay names": 25,
    "synonyms": 25,
    "abbreviations": 14,
    "definition": 60,
    "source": 25,
    "source title": 25,
    "source sentence": 60,
    "parents": 25,
    "codes": 25,
    "review status": 15,
    "IRI": 50,
    "parent IRIs": 50,
}
_SEED_ID_COLUMN_WIDTHS = {"seed id": 15}
_FACT_COLUMN_WIDTHS = {
    "term": 30,
    "relation": 14,
    "value": 35,
    "status": 22,
    "hedge": 10,
    "confidence": 12,
    "sentence count": 16,
    "review status": 15,
    "source": 25,
    "source sentence": 80,
    "term IRI": 50,
    "value IRI": 50,
}
_BATCH_ROW_COUNT = 1000
_MAX_SHEET_ROW_COUNT = 1_048_575
"""Excel's limit, without the header row."""
_CREATION_TIME = datetime(1980, 1, 1)
"""The earliest time of a zip archive. A fixed time keeps the workbook reproducible."""


def write_delimited(selection: TermSelection, options: ExportOptions, stream: BinaryIO, separator: str) -> None:
    """Write a row for each term in `selection` to `stream`, as `options` specify, with `separator` between cells."""
    header = _get_concept_column_widths(selection)
    stream.write(format_spreadsheet([header], separator))
    for rows in batched(_iter_concept_rows(selection, options), _BATCH_ROW_COUNT, strict=False):
        stream.write(format_spreadsheet(rows, separator).removeprefix(BOM_UTF8))


def write_workbook(selection: TermSelection, options: ExportOptions, stream: BinaryIO) -> None:
    """Write the terms and the facts in `selection` to `stream` as the sheets of an XLSX file, as `options` specify."""
    from xlsxwriter import Workbook

    with create_temporary_directory() as directory:
        path = directory / "terminology.xlsx"
        with Workbook(path, {"constant_memory": True, "tmpdir": directory}) as workbook:
            properties = {"title": options.title, "Version": options.version, "License": options.license}
            workbook.set_properties({"title": properties.pop("title"), "created": _CREATION_TIME})
            for name, value in properties.items():
                if value:
                    workbook.set_custom_property(name, value, "text")
            _write_sheets(
                workbook, "Concepts", _get_concept_column_widths(selection), _iter_concept_rows(selection, options)
            )
            _write_sheets(workbook, "Facts", _FACT_COLUMN_WIDTHS, _iter_fact_rows(selection, options))
        with path.open("rb") as file:
            shutil.copyfileobj(file, stream)


def _write_sheets(workbook: Workbook, name: str, column_widths: dict[str, int], rows: Iterable[Row]) -> None:
    """Write `rows` to the sheet `name`, continuing on numbered sheets beyond `_MAX_SHEET_ROW_COUNT`."""
    # The text format keeps a cell from becoming a formula, a date or a number when a user edits it.
    text_format, header_format = workbook.add_format({"num_format": "@"}), workbook.add_format({"bold": True})
    number_format = workbook.add_format({"num_format": "General"})
    remaining_rows, sheet_count, pending_rows = iter(rows), 0, list[Row]()
    while pending_rows or not sheet_count:
        sheet_count += 1
        sheet, row_index = workbook.add_worksheet(name if sheet_count == 1 else f"{name} {sheet_count}"), 0
        for column, (heading, width) in enumerate(column_widths.items()):
            sheet.set_column(column, column, width, text_format)
            sheet.write_string(0, column, heading, header_format)
        for row_index, row in enumerate(islice(chain(pending_rows, remaining_rows), _MAX_SHEET_ROW_COUNT), 1):
            for column, cell in enumerate(row):
                if not isinstance(cell, str):
                    sheet.write_number(row_index, column, cell, number_format)
                elif cell:
                    sheet.write_string(row_index, column, _prepare_text_cell(cell), text_format)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, row_index, len(column_widths) - 1)
        pending_rows = list(islice(remaining_rows, 1))


def _prepare_text_cell(text: str) -> str:
    """Return `text` on one line. XlsxWriter copies text in an `r` element as markup, which a final space prevents."""
    text = CONTROL_CHARACTERS.sub(" ", text)
    return f"{text} " if text.startswith("<r>") else text


def _sort_by_label(selection: TermSelection, terms: list[str]) -> list[str]:
    return sorted(terms, key=lambda term: selection.graph.get_text(term, "rdfs:label").casefold())


def _has_notations(selection: TermSelection) -> bool:
    return any(selection.graph.iter_pairs("skos:notation"))


def _get_concept_column_widths(selection: TermSelection) -> dict[str, int]:
    return _CONCEPT_COLUMN_WIDTHS | (_SEED_ID_COLUMN_WIDTHS if _has_notations(selection) else {})


def _iter_concept_rows(selection: TermSelection, options: ExportOptions) -> Iterator[Row]:
    graph, has_notations = selection.graph, _has_notations(selection)
    for term in _sort_by_label(selection, selection.terms):
        summary = build_term_summary(selection, term, has_sources=options.has_sources)
        parents = graph.get_values(term, "skos:broader")
        codes = (compress_code(iri) + f" ({relation})" * (relation != "exact") for relation, iri in summary.mappings)
        default_status = "partly reviewed" if term in selection.reviewed_terms else "unreviewed"
        yield (
            summary.label,
            *map(VALUE_SEPARATOR.join, (summary.lay_names, summary.synonyms, summary.abbreviations)),
            summary.definition,
            summary.source,
            summary.source_title,
            summary.sentence,
            VALUE_SEPARATOR.join(graph.get_text(parent, "rdfs:label") for parent in parents),
            VALUE_SEPARATOR.join([*codes, *summary.xrefs]),
            parse_review_status(graph.get_text(term, "okr:review")) or default_status,
            decode_term(options.rebase_node(term)),
            VALUE_SEPARATOR.join(decode_term(options.rebase_node(parent)) for parent in parents),
            *([graph.get_text(term, "skos:notation")] if has_notations else []),
        )


def _iter_fact_rows(selection: TermSelection, options: ExportOptions) -> Iterator[Row]:
    store = selection.graph.store
    loader = FactLoader(store, with_evidence=options.has_sources)
    for term in _sort_by_label(selection, selection.list_fact_subjects()):
        for fact in loader.load_facts(GraphNode(store, node[1:-1]) for node in selection.get_content(term).facts):
            evidence = fact.evidence[0] if fact.evidence else None
            yield (
                fact.term,
                fact.relation,
                fact.value,
                _format_fact_status(fact),
                fact.hedge,
                fact.confidence,
                fact.sentence_count,
                fact.review or "unreviewed",
                format_source(evidence.url, evidence.document) if evidence else "",
                " … ".join((*evidence.context, evidence.sentence)) if evidence else "",
                *(decode_term(options.rebase_node(f"<{iri}>")) for iri in (fact.iri, fact.value_iri)),
            )


def _format_fact_status(fact: Fact) -> str:
    return ("doubted" if fact.doubted else fact.status) + (", contradicted" if fact.contradicted else "")
