"""Moses from raw text to a translated test set: eflomal links, three rounds of batch MIRA and moses2.

Usage: moses_recipe.py PEERS SOURCE TARGET, in a folder with train, val and test_2016_flickr files. PEERS
holds Moses's binaries and its `scripts` folder. The translation goes to standard output.
"""

import shlex
import subprocess
import sys
from pathlib import Path

from measure import SMTFLOW

SEARCH = "-threads 1 -search-algorithm 1 -cube-pruning-pop-limit 400"
PREPARE = """
perl $S/tokenizer/tokenizer.perl -q -l $language < ../train.$role > tokens
perl $S/recaser/train-truecaser.perl --model case.$role --corpus tokens
perl $S/recaser/truecase.perl --model case.$role < tokens > train.$role
for part in val test_2016_flickr; do
  perl $S/tokenizer/tokenizer.perl -q -l $language < ../$part.$role |
    perl $S/recaser/truecase.perl --model case.$role > $part.$role
done
"""
# Our `symmetrize` stands in for symal, which would need eflomal's links rewritten.
TRAIN = f"""
perl $S/training/clean-corpus-n.perl train de en clean 1 80
eflomal-align -s clean.de -t clean.en -f forward -r reverse
{shlex.join(SMTFLOW)} symmetrize forward reverse --method grow-diag-final-and \\
  > model/aligned.grow-diag-final-and
lmplz -o 5 -S 1G -T . < train.en > lm.arpa
build_binary lm.arpa lm.binary
perl $S/training/train-model.perl -root-dir . -corpus clean -f de -e en -first-step 4 -cores 1 \\
  -sort-parallel 1 -external-bin-dir $B -alignment grow-diag-final-and -max-phrase-length 7 \\
  -score-options=--GoodTuring -reordering msd-bidirectional-fe -lm 0:5:$PWD/lm.binary:8
for part in val test_2016_flickr; do
  perl $S/training/filter-model-given-input.pl $PWD/for-$part model/moses.ini $part.de
done
perl $S/training/mert-moses.pl $PWD/val.de $PWD/val.en $B/moses2 $PWD/for-val/moses.ini --mertdir $B \\
  --working-dir $PWD/tuning --no-filter-phrase-table --batch-mira --maximum-iterations 3 \\
  --decoder-flags "{SEARCH}"
sed '/^.weight.$/,$d' for-test_2016_flickr/moses.ini > tuned.ini
sed -n '/^.weight.$/,$p' tuning/moses.ini >> tuned.ini
moses2 -f tuned.ini {SEARCH} < test_2016_flickr.de | perl $S/recaser/detruecase.perl |
  perl $S/tokenizer/detokenizer.perl -q -l $language > translation
"""


def main(peers: str, source: str, target: str) -> None:
    work, binaries = Path("moses"), shlex.quote(str(Path(peers).resolve()))
    (work / "model").mkdir(parents=True)
    script = f"B={binaries}; S=$B/scripts; PATH=$B:$PATH; export OMP_NUM_THREADS=1 LC_ALL=C.UTF-8\n"
    for role, language in (("de", source), ("en", target)):
        script += f"role={role}; language={shlex.quote(language)}{PREPARE}"
    with (work / "log").open("w") as log:
        subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script + TRAIN], cwd=work, stdout=log, stderr=log, check=True
        )
    sys.stdout.write((work / "translation").read_text())


if __name__ == "__main__":
    main(*sys.argv[1:])
