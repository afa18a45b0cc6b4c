# BLEU against data size: feature decay and random selection at three budgets, beside all the data (`main`).
# train: the first 300,000 French-English pairs of Europarl. dev: the first 1,000 lines of newstest2010.
# Feature decay reads the source side of dev and of the test set. It never reads the test set's references.
source: fr
target: en
corpus:
  train:
    - {source: train.fr.xz, target: train.en.xz}
  dev: {source: dev.fr, target: dev.en}
  test:
    newstest2013: {source: newstest2013.fr, target: newstest2013.en}
rerank: {neural: false}
grid:
  select.method: [fda, random]
  select.share: [0.05, 0.15, 0.5]
