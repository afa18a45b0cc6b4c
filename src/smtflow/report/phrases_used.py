"""A decoder's derivations as words."""

from smtflow.core.nbest import COPIED, SOURCE_END, SOURCE_START, TABLE_ENTRY, TARGET_LENGTH, NBest
from smtflow.core.text import Text
from smtflow.text.tokenizer import detokenize

Phrase = tuple[int, str, str, bool]
"""Its first source position, its source and target text, and whether it was copied untranslated."""


def phrases_used(sources: Text, chosen: NBest) -> list[list[Phrase]]:
    """The phrases of each sentence's only candidate, in output order; none if it has no derivation."""
    if chosen.derivations is None:
        return [[] for _ in range(len(chosen))]
    sentences = []
    for source, target, derivation in zip(sources.lines(), chosen.first(), chosen.derivations, strict=True):
        source_words, target_words, done = source.split(" "), target.split(" "), 0
        phrases = []
        for phrase in derivation.tolist():
            start, end = phrase[SOURCE_START], done + phrase[TARGET_LENGTH]
            sides = " ".join(source_words[start : phrase[SOURCE_END]]), " ".join(target_words[done:end])
            source_text, target_text = detokenize(sides, set_off_scripts=False)
            phrases.append((start, source_text, target_text, phrase[TABLE_ENTRY] == COPIED))
            done = end
        sentences.append(phrases)
    return sentences
