# Multi30k (Elliott et al. 2016): 29,000 image captions, German to English.
# Get data/task1/raw/ from https://github.com/multi30k/dataset, gunzip its files, and copy this
# config beside them. The corpus is for research use; see its licence.
source: de
target: en
corpus:
  train:
    - {source: train.de, target: train.en}
  dev: {source: val.de, target: val.en}
  test:
    flickr: {source: test_2016_flickr.de, target: test_2016_flickr.en}
