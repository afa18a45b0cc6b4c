# Combining a config's experiments.


rule decide_dev:
    """Translate the dev set by an experiment's final rule."""
    input:
        parents("decide_dev"),
    output:
        result("decide_dev"),
    log:
        log_file("decide_dev"),
    benchmark:
        benchmark_file("decide_dev")
    threads: 1
    resources:
        mem_mb=megabytes(candidates=100),
        runtime=cpu_seconds(candidates=2),
    params:
        title=title("decide_dev"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule combine:
    """Combine the experiments' translations of a test set."""
    input:
        parents("combine"),
    output:
        result("combine"),
    log:
        log_file("combine"),
    benchmark:
        benchmark_file("combine")
    threads: 1
    resources:
        mem_mb=megabytes(corpus=20, sentences=20),
        runtime=cpu_seconds(corpus=0.3, sentences=10),
    params:
        title=title("combine"),
    message:
        "{params.title}"
    shell:
        RUN_STEP
