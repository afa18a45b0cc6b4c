# What each part is worth on Multi30k: every variant takes one away or adds one.
# See multi30k.yaml for where to get the corpus.
source: de
target: en
corpus:
  train:
    - {source: train.de, target: train.en}
  dev: {source: val.de, target: val.en}
  test:
    flickr: {source: test_2016_flickr.de, target: test_2016_flickr.en}
experiments:
  no-neural: {rerank: {neural: false}}
  no-osm: {osm: {order: 0}}
  no-class-lm: {class_lm: {count: 0}}
  no-coarse-lm: {rerank: {features: [model1, consensus, length]}}
  only-neural-features: {rerank: {features: [none]}}
  no-hmm: {align: {models: [ibm1, ibm2]}}
  with-hierarchical: {phrases: {hierarchical: true}}
  with-rare-phrases: {features: {rare_phrases: [1, 2, 3]}}
  with-more-rerank-features:
    rerank: {features: [model1, consensus, length, coarse_lm, backward_lm, word_order]}
  with-sparse-features:
    rerank: {features: [model1, consensus, length, coarse_lm, sparse_words, sparse_classes]}
