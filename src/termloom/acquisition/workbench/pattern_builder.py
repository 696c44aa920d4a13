"""Construction of patterns from form fields, for users who do not know the pattern notation."""

import re
from collections.abc import Sequence

from termloom.acquisition.workbench.pattern_parser import MAX_GAP, escape_pattern
from termloom.acquisition.workbench.records import PatternPart
from termloom.acquisition.workbench.semantic_types import format_type_name
from termloom.core.errors import UsageError


def build_pattern(parts: Sequence[PatternPart], *, any_order: bool = False, one_phrase: bool = False) -> str:
    """Return the pattern for `match` that `parts` describe. An empty word or type part is skipped.

    With `any_order`, each part may be on either side of the preceding parts. With `one_phrase`, the parts
    may be anywhere in the phrase whose head is the first part. Raise `UsageError` if a gap is out of range
    or all parts are empty.
    """
    pattern = ""
    for part in parts:
        if not 0 <= part.gap <= MAX_GAP:
            raise UsageError(f"{part.gap}: from 0 to {MAX_GAP} words may stand between two parts.")
        if text := _format_part(part):
            gap = f"~{part.gap}" if part.gap else "." if one_phrase else ""
            operator = gap + "<>" * any_order if pattern else ""
            pattern = " ".join(filter(None, (pattern, operator, text + "?" * part.optional)))
    if not pattern:
        raise UsageError("Give a word or a type to look for.")
    return f"{{{{ {pattern} }}}}" if one_phrase else pattern


def _format_part(part: PatternPart) -> str:
    words, pos = escape_pattern(part.value).split(), f"<{part.pos}>" if part.pos else ""
    if part.kind == "any":
        return pos or "*"
    if part.kind in ("noun phrase", "verb phrase"):
        head = f" head={words[-1]}" if words else ""
        phrase = f"<{'NP' if part.kind == 'noun phrase' else 'V'}{head}>"
        return f"({' '.join(words[:-1])} {phrase})" if words[1:] else phrase
    if not words:
        return ""
    if part.kind == "type":
        name = re.sub(r"[\W_]+", "-", format_type_name(part.value.strip())).lower()
        return f"[{name}]{pos}"
    return f"({' '.join(words)}{pos})" if words[1:] else words[0] + pos
