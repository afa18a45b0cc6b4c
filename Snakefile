# smtflow: parallel text in, a tuned translation system and its scores out. See docs/experiments.md.


include: "workflow/rules/run.smk"
include: "workflow/rules/jobs.smk"
include: "workflow/rules/forking.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/words.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/translation.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/combination.smk"
include: "workflow/rules/shards.smk"


rule all:
    default_target: True
    input:
        wanted_results,
    message:
        "all experiments are done"
