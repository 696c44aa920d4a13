"""The notes of a reply: how the question was read, and what its answers do not show."""

from termloom.questions.patterns import ParsedQuestion
from termloom.questions.replies import Answer
from termloom.questions.sparql_graph import Row

SENTENCE_MATCH_NOTE = "No published statement says so. These answers have the words in a defining sentence: read it."

_MAX_LISTED_TERMS = 20


def build_notes(question: ParsedQuestion, answers: tuple[Answer, ...], rows: list[Row]) -> tuple[str, ...]:
    """Return the notes on `question` and its `answers`, which were built from the query result `rows`."""
    reading = f"Read as “{'” and “'.join(question.read_as)}”"
    if question.substitution_reason:
        reading = f"Since {question.substitution_reason}, this answers “{question.read_as[0]}”"
    notes = [
        *[reading] * bool(question.read_as),
        *dict.fromkeys(question.notes),
        *(f"Read without “{word}”." for word in dict.fromkeys(question.ignored_words)),
    ]
    notes += [f"No definition has “{word}”." for word in question.missing_words if answers and not answers[0].relation]
    if question.text_phrases:
        phrases = "” and “".join(question.text_phrases)
        notes.append(f"No statement has “{phrases}”. These answers have those words in their sentence: read it.")
    for senses in question.topics:
        if len(defined := [sense for sense in senses if sense.definition]) > 1 and not question.is_disjunction:
            notes.append(
                "The name has several senses: " + "; ".join(f"{s.label}, {s.definition}" for s in defined) + "."
            )
        elif not answers:
            notes += [f"{sense.label}: {sense.definition}" for sense in defined]
    if question.intent == "yes or no" and len(answers) > 1:
        is_one_source = len({evidence.document for answer in answers for evidence in answer.evidence}) == 1
        notes.append("The source says both: see its sentences." if is_one_source else "The sources disagree.")
    if question.intent == "comparison":
        notes += [
            f"“{side[0].label}” has no definition."
            for side in question.sides
            if not any(sense.definition for sense in side)
        ]
    if question.intent == "things" and question.topics and any(answer.relation and answer.about for answer in answers):
        notes.append("An answer that is said of a kind may not hold of the term itself.")
    if question.intent == "comparison" and any(answer.relation for answer in answers):
        notes.append("Each fact is published for one of the two only. It may still be true of the other.")
    if question.intent == "yes or no" and question.is_disjunction and answers:
        notes.append("This answers for one side of the “or” at least. The sentence shows which.")
    if question.intent == "count" and answers:
        notes.append("This counts what the terminology knows.")
    return (*notes, *_list_assumed_terms(rows))


def _list_assumed_terms(rows: list[Row]) -> list[str]:
    """Return the note that names the terms whose only matches in `rows` are assumed, if there are any."""
    supported = {row["answer"] for row in rows if row.get("assumed") != "true"}
    labels = sorted({row["label"] for row in rows if row["answer"] not in supported}, key=str.casefold)
    omitted_count = len(labels) - _MAX_LISTED_TERMS
    listing = "; ".join(labels[:_MAX_LISTED_TERMS]) + f"; and {omitted_count} more" * (omitted_count > 0)
    return [f"By general knowledge, with no sentence to show, the hierarchy also has: {listing}."] * bool(labels)
