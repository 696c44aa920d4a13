"""The ranking features of a word's lexical entries, and their scores in its context.

An entry's score is a sum: one term for the word and its tag, which is cached, and one for each contextual cue.
"""

from typing import Final

from termloom.grammar.constraints.admissibility import UNKNOWN_CLASS
from termloom.grammar.feature_sums import FeatureSum, Symbol, WeightTable
from termloom.grammar.features import FeatureExtractor, WordContext
from termloom.grammar.leaves import Leaf, Lexeme, WordModel
from termloom.grammar.molecules import LexicalEntry
from termloom.grammar.vocabulary import EntryChoice, GrammarVocabulary
from termloom.lexicon.table import Lexicon

_MAX_MODELS_PER_TAG: Final = 1 << 15
_FRAME_BY_TEMPLATE: Final = {"vo": "object_control", "vs": "clause", "ving": "gerund"}


class EntryRanker:
    """Scores the entries that `vocabulary` and `lexicon` give a word, by the weights in `table`."""

    _vocabulary: GrammarVocabulary
    _lexicon: Lexicon
    _table: WeightTable
    _models_by_tag: dict[str, dict[str, WordModel]]

    def __init__(self, vocabulary: GrammarVocabulary, lexicon: Lexicon, table: WeightTable) -> None:
        self._vocabulary, self._lexicon, self._table, self._models_by_tag = vocabulary, lexicon, table, {}

    def get_word_model(self, text: str, tag: str) -> WordModel:
        """Return the cached model of the word `text` with `tag`."""
        models = self._models_by_tag.get(tag)
        if models is None or len(models) >= _MAX_MODELS_PER_TAG:
            models = self._models_by_tag[tag] = {}
        model: WordModel | None = models.get(text)
        if model is None:
            model = models[text] = self._build_word_model(text, tag)
        return model

    def build_leaves(self, extractor: FeatureExtractor, index: int, features: FeatureSum) -> list[Leaf]:
        """Return a leaf for each entry of the word at `index` in `extractor`, best first. The best scores 0.

        `features` is an empty sum of this ranker's weights.
        """
        model = extractor.tokens[index].model
        if len(model.lexemes) == 1:
            return [model.lexemes[0].build_leaf(index, index, 0.0)]
        context = extractor.get_context(index)
        leaves: list[Leaf] = []
        for lexeme in _filter_lexemes(model, context):
            score = lexeme.score
            for cue in context.cues:
                _add_cue_features(features, model, lexeme, cue, cue is context.label_cue)
                score += features.pop_total()
            leaves.append(lexeme.build_leaf(index, index, score))
            rank = len(leaves) - 1
            while rank and leaves[rank - 1].score < score:
                leaves[rank - 1], leaves[rank] = leaves[rank], leaves[rank - 1]
                rank -= 1
        best_score: float = leaves[0].score if leaves else 0.0
        for leaf in leaves:
            leaf.score -= best_score
        return leaves

    def list_entry_features(self, extractor: FeatureExtractor, index: int) -> dict[LexicalEntry, list[str]]:
        """Return the feature names of each entry that the word at `index` in `extractor` may have."""
        word, model, context = extractor.words[index], extractor.tokens[index].model, extractor.get_context(index)
        choices = {choice.entry: choice for choice in self._vocabulary.find_choices(word.text, self._lexicon, word.tag)}
        names = {}
        for lexeme in _filter_lexemes(model, context):
            features = FeatureSum()
            for cue in context.cues:
                _add_cue_features(features, model, lexeme, cue, cue is context.label_cue)
            entry = lexeme.profile.entry
            names[entry] = self._list_word_features(choices[entry], word.tag) + features.names
        return names

    def _build_word_model(self, text: str, tag: str) -> WordModel:
        choices = self._vocabulary.find_choices(text, self._lexicon, tag)
        lexemes: list[Lexeme] = []
        for choice in choices:
            lexeme = Lexeme(choice.entry, choice.lemma, self._get_classes(choice))
            lexeme.listed_form = None if choice.tag else Symbol(text.lower())
            for name in self._list_word_features(choice, tag):
                lexeme.score += self._table.find_weight(name, 0.0)
            lexemes.append(lexeme)
        model = WordModel(lexemes, tag, (choices[0].tag[:3] or lexemes[0].profile.cat) if choices else "")
        templates = _collect_templates(model)
        model.has_restrictions = not templates.isdisjoint(("label", "poss", "aux"))
        model.is_quality = not templates.isdisjoint(("adj", "pred")) and self._is_quality_word(text)
        return model

    def _list_word_features(self, choice: EntryChoice, tag: str) -> list[str]:
        """Return the names of the context-free features of `choice`, for a word with `tag`."""
        entry, lemma, choice_tag, probability = choice
        name, template = entry.name, entry.template
        names = [f"e {name}", f"e {template}", f"e {template} w {lemma.lower()}"]
        if tag:
            names.append(f"e {name} {tag}")
        if not choice_tag:
            return names
        prior = int(probability**0.5 * 5)
        names += [f"e prior {prior} {bool(tag)}", f"e {entry.pos} prior {prior}"]
        if entry.pos == "verb":
            frames = self._lexicon.frames(lemma)
            names.append(f"e {template} {'transitive' in frames} {'intransitive' in frames}")
            if template in _FRAME_BY_TEMPLATE:
                names.append(f"e {template} {_FRAME_BY_TEMPLATE[template] in frames}")
        if tag:
            names += [f"e agrees {choice_tag == tag}", f"e {choice_tag} for {tag}"]
        return names

    def _get_classes(self, choice: EntryChoice) -> tuple[str, ...]:
        entry = choice.entry
        if entry.classes or entry.pos in ("-", "pron") or choice.tag == "LABEL":
            return entry.classes
        if entry.pos == "adv":
            # Beside a noun (*and sometimes the eyes*) an adverb modifies the clause, so a general role is allowed.
            return (*self._lexicon.classes(choice.lemma, "adv"), UNKNOWN_CLASS)
        return ("Number",) if entry.pos == "num" else self._lexicon.classes(choice.lemma, entry.pos)

    def _is_quality_word(self, text: str) -> bool:
        is_adjective = text.islower() and self._lexicon.tags(text).get("JJ", 0) > 1 / 3
        return is_adjective and {*self._lexicon.classes(text, "noun")[:1]} <= {"Person", "Attribute"}


def _add_cue_features(features: FeatureSum, model: WordModel, lexeme: Lexeme, cue: Symbol, is_label_cue: bool) -> None:
    """Add to `features` those of `lexeme`, which is one of those of `model`, with the contextual `cue`."""
    prefix = lexeme.profile.template_prefix
    features.add(prefix, cue)
    if is_label_cue and model.tag is not None:
        features.add(prefix, model.tag, cue)
        features.add(lexeme.profile.name_prefix, cue)
    if lexeme.listed_form is not None:
        features.add(prefix, lexeme.listed_form, cue)


def _collect_templates(model: WordModel) -> set[str]:
    return {lexeme.profile.template for lexeme in model.lexemes}


def _filter_lexemes(model: WordModel, context: WordContext) -> list[Lexeme]:
    """Return the lexemes of `model`, without those that `context` rules out regardless of the tag."""
    if not model.has_restrictions:
        return model.lexemes
    templates, follows_noun = _collect_templates(model), context.previous_kind.startswith("NN")
    if follows_noun and "label" in templates:  # the B of "hepatitis B" is not the head
        return [lexeme for lexeme in model.lexemes if lexeme.profile.template not in ("noun", "name", "amount")]
    if follows_noun and "poss" in templates:  # the 's of "Crohn's disease" is not "is"
        return [lexeme for lexeme in model.lexemes if lexeme.profile.template in ("poss", "skip", "det")]
    if "aux" in templates and context.next_kind == "neg":  # in "does not spread", the verb is "spread"
        return [lexeme for lexeme in model.lexemes if lexeme.listed_form is not None]
    return model.lexemes
