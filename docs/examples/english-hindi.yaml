# English to Hindi. Put train, dev and test files of your own beside this config.
# The defaults see that many word links cross, and learn to put English into Hindi's order.
# They also see that the scripts differ, and transliterate unknown names.
source: en
target: hi
corpus:
  train:
    - {source: train.en, target: train.hi}
  dev: {source: dev.en, target: dev.hi}
  test:
    test: {source: test.en, target: test.hi}
experiments:
  in-order: {reorder: {method: none}}
  one-order: {cascade: {orders: 1}}
  # With a Universal Dependencies parse of all the English, rules can take the learnt model's place:
  # by-rules:
  #   reorder: {rules: verb-final.rules}
  #   factors: {annotations: {source: [train.conllu, dev.conllu, test.conllu]}}
