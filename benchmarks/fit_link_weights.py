"""Fit the weights of `align/probabilities.py` on dev links, and show how they carry over to a new language.

A sure link counts as 1 and a possible one as a half, which is what each is worth to AER.
"""

import numpy as np
from gold_corpora import GoldCorpus, gold_corpora
from measure import parser
from scipy.optimize import minimize
from scipy.special import expit

from smtflow.align import probabilities
from smtflow.align.alignment import posteriors_of
from smtflow.align.error_rate import alignment_error_rate
from smtflow.align.link_keys import keys_of
from smtflow.align.probabilities import Candidates, candidate_links, link_probabilities
from smtflow.align.training import train_aligner
from smtflow.core.text import Bitext
from smtflow.settings.align import USUAL_THRESHOLD, AlignSettings


class DevSet:
    def __init__(self, corpus: GoldCorpus) -> None:
        bitext = Bitext.from_lines(corpus.lines("en"), corpus.lines(corpus.language))
        self.corpus, self.gold = corpus, corpus.gold()
        self.grid, _, self.traits = posteriors_of(train_aligner(bitext), bitext)(0, len(self.gold.sure))
        links, attachments = candidate_links(self.grid, self.traits)
        model2 = posteriors_of(train_aligner(bitext, AlignSettings(models="ibm1,ibm2")), bitext)
        self.candidates = {
            "LINK_WEIGHTS": [links],
            "IBM_LINK_WEIGHTS": [candidate_links(model2(0, len(self.gold.sure)).grid, None)[0]],
            "ATTACHMENT_WEIGHTS": attachments,
        }

    def worth(self, keys: np.ndarray) -> np.ndarray:
        kinds = (self.gold.sure, self.gold.possible)
        return sum(np.isin(keys, keys_of(links.row_of_each_value(), *links.values.T)) / 2 for links in kinds)


def fit(examples: list[tuple[Candidates, DevSet]]) -> dict[str, float]:
    x = np.vstack(
        [np.column_stack((np.ones(len(each.keys)), *each.features.values())) for each, _ in examples]
    )
    y = np.concatenate([dev.worth(each.keys) for each, dev in examples])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = x @ weights
        value = (np.logaddexp(0, logits) - y * logits).sum() + weights[1:] @ weights[1:] / 2
        return value, x.T @ (expit(logits) - y) + np.append(0, weights[1:])

    weights = minimize(loss, np.zeros(x.shape[1]), jac=True).x.round(2).tolist()
    return dict(zip(("bias", *examples[0][0].features), weights, strict=True))


def use_weights_from(sets: list[DevSet]) -> None:
    for name in sets[0].candidates:
        getattr(probabilities, name).update(
            fit([(each, dev) for dev in sets for each in dev.candidates[name]])
        )


def main() -> None:
    arguments = parser(__doc__).parse_args()
    sets = [DevSet(corpus) for corpus in gold_corpora(arguments.data, [10_000, 100_000], is_dev=True)]
    for dev in sets:
        use_weights_from([other for other in sets if other.corpus.language != dev.corpus.language])
        links = link_probabilities(dev.grid, dev.traits).above(USUAL_THRESHOLD)
        print(f"{dev.corpus.name}, other languages' weights: AER {alignment_error_rate(links, dev.gold):.1f}")
    use_weights_from(sets)
    for name in sets[0].candidates:
        print(name, "=", getattr(probabilities, name))


if __name__ == "__main__":
    main()
