"""The noisy-channel cascade on English-Japanese sound pairs: its links, and its answers both ways."""

import time
from itertools import product

from measure import parser
from transliterate import part_of, pronunciations

from smtflow.fst.carmel import read_carmel
from smtflow.fst.search import Cascade
from smtflow.settings.translit import ChannelSettings
from smtflow.translit.cascade import Channel, SoundPair, pronunciation_model, read_sound_pairs, train_channel


def accuracy(hits: list[list[bool]]) -> str:
    return ", ".join(f"top-{k} {sum(any(row[:k]) for row in hits) / len(hits):.1%}" for k in (1, 5))


def link_agreement(pairs: list[SoundPair], channel: Channel) -> str:
    """A pair that could not be aligned counts as wrong."""
    rows = [(pair.links, links) for pair, links in zip(pairs, channel.links, strict=True)]
    whole = sum(given == learnt for given, learnt in rows) / len(rows)
    same = sum(a == b for given, learnt in rows for a, b in zip(given, learnt, strict=False))
    return f"{whole:.1%} of {len(rows)} pairs, {same / sum(len(given) for given, _ in rows):.1%} of links"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--part", choices=("dev", "test"), default="test")
    arguments = options.parse_args()
    folder = arguments.data / "translit"
    pairs = read_sound_pairs(folder / "epron-jpron.tsv")
    train, held = part_of(pairs, "train"), part_of(pairs, arguments.part)
    words = read_carmel(folder / "eword.wfsa")
    known = {arc.input for arc in words.arcs}
    sounds = {word.upper(): each for word, each in pronunciations(folder).items() if word.upper() in known}
    lexicon = pronunciation_model((word, each) for word in sounds for each in sounds[word])

    def sounds_like(answer: list[str], gold: str) -> bool:
        return gold in map(" ".join, product(*map(sounds.get, answer)))

    for use_links in (False, True):
        channel = train_channel(train, ChannelSettings(use_links=use_links), 1)
        print("given links" if use_links else f"EM: links agree in {link_agreement(train, channel)}")
        print("  perplexity:", *(f"{perplexity:.2f}" for perplexity in channel.perplexities))
        forward = Cascade([channel.machine])
        hits = [
            [said == pair.target.split() for said, _ in forward.best(pair.source.split(), 5)] for pair in held
        ]
        print(f"  English to Japanese sounds: {accuracy(hits)} of {len(held)}")
        backward = Cascade([machine.inverted() for machine in (channel.machine, lexicon, words)])
        start = time.process_time()
        answers = [backward.best(pair.target.split(), 5) for pair in held]
        seconds = time.process_time() - start
        hits = [
            [sounds_like(answer, pair.source) for answer, _ in found]
            for pair, found in zip(held, answers, strict=True)
        ]
        print(f"  Japanese sounds to words with the English sounds: {accuracy(hits)}, {seconds:.1f} CPU s")


if __name__ == "__main__":
    main()
