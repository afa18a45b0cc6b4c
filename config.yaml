# A small German to English system that trains in a minute or two, with nothing to download.
# Paths are relative to this file, and results/ appears beside it. docs/config.md lists every key.
source: de
target: en

corpus:
  train:
    # The human translations of Plone's interface, from the PO catalogs of an installed package.
    - {package: plone.app.locales}
    # Documents are split into sentences and aligned first. These few are model-written.
    - {source: data/documents/de, target: data/documents/en, unit: document}
    # Your own text, a sentence a line (.gz, .bz2 and .xz too):
    # - {source: train.de, target: train.en}
    # Or one file with both languages (TMX, XLIFF, PO, TSV, CSV, JSON Lines):
    # - {file: memory.tmx}

  # Dev and test sets that are not named here are held out of train.
  # dev: {source: val.de, target: val.en}
  # test:
  #   news: {source: test.de, target: [test.en, second-reference.en]}

# Everything else has a default. For example:
# align: {models: [ibm1, ibm2]}
# symmetrize: {method: grow-diag-final-and}
# lm: {order: 5}
# rerank: {neural: false}
# decode: {distortion_limit: 6, nbest: 100}

# Variants run beside `main`, and share every step that they leave alone.
# experiments:
#   trigram: {lm: {order: 3}}
# grid: {symmetrize.method: [union, intersection]}
# learning_curve: [500, 1000, 2000]
# seeds: 3
