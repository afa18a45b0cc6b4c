# What a run hands back.

import uuid


rule build_system:
    """Choose the final rule and fit the confidence on dev, and gather the system in one folder."""
    input:
        parents("build_system"),
    output:
        result("build_system"),
    log:
        log_file("build_system"),
    benchmark:
        benchmark_file("build_system")
    threads: 1
    resources:
        mem_mb=megabytes(corpus=45, candidates=100),
        runtime=cpu_seconds(corpus=0.1, candidates=2),
    params:
        title=title("build_system"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule evaluate:
    """Score each decision on a test set with sacrebleu."""
    input:
        parents("evaluate"),
    output:
        result("evaluate"),
    log:
        log_file("evaluate"),
    benchmark:
        benchmark_file("evaluate")
    threads: 1
    resources:
        mem_mb=megabytes(candidates=110),
        runtime=cpu_seconds(sentences=2, candidates=1),
    params:
        title=title("evaluate"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule evaluate_links:
    """Score the word aligner against gold links."""
    input:
        parents("evaluate_links"),
    output:
        result("evaluate_links"),
    log:
        log_file("evaluate_links"),
    benchmark:
        benchmark_file("evaluate_links")
    threads: 1
    resources:
        mem_mb=megabytes(corpus=5),
        runtime=cpu_seconds(corpus=0.05),
    params:
        title=title("evaluate_links"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule analyse_corpus:
    """Measure overlap, unknown words and coverage for the report."""
    input:
        parents("analyse_corpus"),
    output:
        result("analyse_corpus"),
    log:
        log_file("analyse_corpus"),
    benchmark:
        benchmark_file("analyse_corpus")
    threads: 1
    resources:
        mem_mb=megabytes(corpus=15),
        runtime=cpu_seconds(corpus=0.1),
    params:
        title=title("analyse_corpus"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule report:
    """Collect the scores of all experiments."""
    input:
        parents("report"),
    output:
        result("report"),
    log:
        log_file("report"),
    benchmark:
        benchmark_file("report")
    threads: 1
    resources:
        mem_mb=megabytes(sentences=60),
        runtime=cpu_seconds(sentences=3),
    params:
        title=title("report"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule publish:
    """Gives a run one job when only its links are out of date: with none, its hooks would not fire."""
    output:
        # Snakemake keeps what its target asks for, even if temporary. The next run clears this folder.
        touch(directory(STORE.unfinished / f"publish-{uuid.uuid4().hex}")),
    localrule: True
    message:
        "link the results"
