# English to Turkish. Put train, dev and test files of your own beside this config.
# The defaults see that many word links cross, and learn to put English into Turkish order.
# The variants try two ways to share what is known among the many forms of a Turkish word.
source: en
target: tr
corpus:
  train:
    - {source: train.en, target: train.tr}
  dev: {source: dev.en, target: dev.tr}
  test:
    test: {source: test.en, target: test.tr}
experiments:
  factors: {factors: {}}
  segmented: {segment: {target: morphs}}
