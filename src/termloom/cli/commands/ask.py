"""`termloom ask`: answers with their evidence, for one question, a file of them, or a prompt."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from termloom.cli.options import json_option, kb_option
from termloom.cli.output import print_json, print_message, print_text, sanitize_text
from termloom.cli.rdf_options import SECONDS, retries_option
from termloom.core.errors import ReadError, TermloomError, UsageError

if TYPE_CHECKING:
    from termloom.api.questions import Answer, Asker, Evidence, Reply

_MAX_ANSWERS, _MAX_SENTENCES, _MAX_TERMS = 20, 2, 3
"""Display limits that apply without --all."""

_MAX_COMPLETIONS = 200


@click.command()
@click.argument("words", metavar="[QUESTION]", nargs=-1)
@kb_option
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="Answer each line of a file, or of standard input for -.",
)
@json_option
@click.option("--sparql", is_flag=True, help="Also show the query.")
@click.option(
    "--all", "everything", is_flag=True, help=f"Show every answer and sentence, not the first {_MAX_ANSWERS}."
)
@click.option("--endpoint", metavar="URL", help="Ask a triplestore's SPARQL endpoint in place of the knowledge base.")
@click.option("--graph", metavar="IRI", help="The graph at the endpoint that the terminology was pushed to.")
@click.option("--timeout", type=SECONDS, default=60, show_default=True, help="Seconds to wait for the endpoint.")
@retries_option
def command(
    words: tuple[str, ...],
    kb: Path,
    file: str | None,
    as_json: bool,
    sparql: bool,
    everything: bool,
    endpoint: str | None,
    graph: str | None,
    timeout: float,
    retries: int,
) -> None:
    """Answer a question in English, with the sentence behind each answer.

    With no QUESTION, a prompt opens: Tab completes a term, the arrow keys bring back earlier questions, and Ctrl-D
    leaves. A question that is not understood, one with an unknown term, and one to which nothing is known each get
    their own reply, and the exit status is still 0.

    \b
    Examples:
      termloom ask "What causes measles?"
      termloom ask which diseases affect the joints
      termloom ask "Is gout a kind of arthritis?" --sparql
      termloom ask --file questions.txt --json
      termloom ask "What is asthma?" --endpoint http://localhost:7878/query --graph urn:terms
    """
    if words and file:
        raise UsageError("Give a question or --file, not both.")
    if graph and not endpoint:
        raise UsageError("--graph names a graph at an --endpoint.")
    from termloom.api.questions import Asker

    remote = None
    if endpoint is not None:
        from termloom.rdf.connection import Endpoint

        remote = Endpoint(endpoint, graph, timeout, retries)

    def print_reply(reply: Reply) -> None:
        if as_json:
            print_json(reply, exclude_field="figure")
        else:
            print_text("\n".join(_format_reply(reply, sparql, everything)))
        sys.stdout.flush()

    with Asker(kb, endpoint=remote) as asker:
        if words:
            print_reply(asker.ask(" ".join(words)))
        elif file or not sys.stdin.isatty():
            for number, question in enumerate(_read_questions(file or "-")):
                if not as_json and question:
                    print_text("\n" * bool(number) + f"? {question}")
                if as_json or question:
                    print_reply(asker.ask(question))
        else:
            for question in _prompt_for_questions(asker):
                try:
                    print_reply(asker.ask(question))
                except TermloomError as error:
                    print_message(f"Error: {error}")


def _read_questions(file: str) -> list[str]:
    """Return the questions in `file`. Each line is a question, or a JSON object with the field `question`."""
    import msgspec

    from termloom.corpus.streams import open_bytes, read_text

    try:
        with open_bytes(None if file == "-" else Path(file)) as stream:
            text = read_text(stream)
    except ReadError as error:
        raise TermloomError(f"{file}: {error}") from error
    lines = [line.strip() for line in io.StringIO(text, newline=None)]
    for index, line in enumerate(lines):
        if line.startswith("{"):
            try:
                lines[index] = msgspec.convert(msgspec.json.decode(line)["question"], str)
            except (msgspec.MsgspecError, KeyError) as error:
                raise TermloomError(f'{file}, line {index + 1}: not JSON with a "question" in text.') from error
    return lines


def _prompt_for_questions(asker: Asker) -> Iterator[str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import CompleteEvent, Completer, Completion
    from prompt_toolkit.document import Document
    from prompt_toolkit.history import FileHistory, History, InMemoryHistory

    class TermCompleter(Completer):
        def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
            for prefix_length, label in asker.get_completions(document.text_before_cursor)[:_MAX_COMPLETIONS]:
                yield Completion(sanitize_text(label), -prefix_length)

    path = Path(click.get_app_dir("termloom")) / "questions.history"
    history: History = FileHistory(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
    except OSError as error:
        print_message(f"Questions are not remembered: {path}: {error.strerror}.")
        history = InMemoryHistory()
    session: PromptSession[str] = PromptSession(
        "ask> ", history=history, completer=TermCompleter(), complete_while_typing=False
    )
    print_message("Ask a question. Tab completes a term, and Ctrl-D leaves.")
    while True:
        try:
            question = session.prompt().strip()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        if question.lower() in ("exit", "quit"):
            return
        if question:
            yield question


def _format_reply(reply: Reply, sparql: bool, show_all: bool) -> Iterator[str]:
    if sparql and reply.sparql:
        yield reply.sparql + "\n"
    reading_notes = reply.notes[: bool(reply.read_as)]
    yield from reading_notes
    show_relation = len({answer.relation for answer in reply.answers}) > 1
    has_facts = any(answer.relation for answer in reply.answers)
    for answer in reply.answers[: None if show_all else _MAX_ANSWERS]:
        yield _format_answer_heading(answer, None if show_all else _MAX_TERMS, show_relation, has_facts)
        evidence = answer.evidence[: None if show_all else _MAX_SENTENCES]
        for source in evidence:
            yield from _format_evidence(source)
        if hidden_count := len(answer.evidence) - len(evidence):
            yield f"    and {hidden_count:,} more {'sentence' if hidden_count == 1 else 'sentences'}"
    if len(reply.answers) > _MAX_ANSWERS and not show_all:
        yield f"These are {_MAX_ANSWERS} of {len(reply.answers):,} answers. --all shows the rest."
    if reply.message:
        yield reply.message
    if reply.suggestions:
        yield f"Did you mean: {'; '.join(reply.suggestions)}?"
    yield from reply.notes[len(reading_notes) :]
    if reply.passages:
        yield "Passages that may help. They are not answers:"
        yield from (line for passage in reply.passages for line in _format_evidence(passage))


def _format_evidence(source: Evidence) -> Iterator[str]:
    yield f"    “{' '.join(' … '.join((*source.context, source.sentence)).split())}”"
    yield "      " + ", ".join(dict.fromkeys(filter(None, (source.title, source.document, source.url))))


def _format_answer_heading(answer: Answer, max_terms: int | None, show_relation: bool, has_facts: bool) -> str:
    label, phrase = answer.label, answer.phrase
    remarks = [answer.relation.replace("_", " ")] if show_relation and answer.relation else []
    remarks += [f"hedged: {answer.hedge_text}"] if answer.hedged else []
    remarks += [f"derived by {answer.derivation}"] if answer.derivation else []
    if about := answer.about[:max_terms]:
        remarks.append(f"said of {', '.join(about)}{', …' * (about != answer.about)}")
    is_redundant = has_facts and label not in ("yes", "no") and phrase.casefold().count(label.casefold())
    text = phrase if is_redundant or phrase == label else f"{label}: {phrase}"
    return f"{text} ({'; '.join(remarks)})" if remarks else text
