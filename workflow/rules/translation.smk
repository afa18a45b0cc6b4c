# Tuning, decoding, and choosing among the candidates.


rule tune:
    """Fit the decoder's weights on dev, decoding until they converge."""
    input:
        parents("tune"),
    output:
        result("tune"),
    log:
        log_file("tune"),
    benchmark:
        benchmark_file("tune")
    threads: cores(sentences=4)
    resources:
        mem_mb=megabytes(corpus=40, candidates=700),
        runtime=cpu_seconds(sentences=80, candidates=40),
    params:
        title=title("tune"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule generate_nbest:
    """Decode a dev or test set into n-best lists."""
    input:
        parents("generate_nbest"),
    output:
        result("generate_nbest"),
    log:
        log_file("generate_nbest"),
    benchmark:
        benchmark_file("generate_nbest")
    threads: cores(sentences=4)
    resources:
        mem_mb=megabytes(corpus=40, candidates=150),
        runtime=cpu_seconds(sentences=8, candidates=2),
    params:
        title=title("generate_nbest"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule train_rerank_models:
    """The language models that only the reranker uses."""
    input:
        parents("train_rerank_models"),
    output:
        result("train_rerank_models"),
    log:
        log_file("train_rerank_models"),
    benchmark:
        benchmark_file("train_rerank_models")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=3.5, budgeted=3),
        runtime=cpu_seconds(corpus=0.3),
    params:
        title=title("train_rerank_models"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule train_reranker:
    """Fit a second model to the dev lists."""
    input:
        parents("train_reranker"),
    output:
        result("train_reranker"),
    log:
        log_file("train_reranker"),
    benchmark:
        benchmark_file("train_reranker")
    threads: cores(sentences=4)
    resources:
        mem_mb=megabytes(corpus=2, candidates=270),
        runtime=cpu_seconds(candidates=10),
    params:
        title=title("train_reranker"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule tune_mbr:
    """Choose the scale of the MBR posterior on dev."""
    input:
        parents("tune_mbr"),
    output:
        result("tune_mbr"),
    log:
        log_file("tune_mbr"),
    benchmark:
        benchmark_file("tune_mbr")
    threads: 1
    resources:
        mem_mb=megabytes(candidates=100),
        runtime=cpu_seconds(candidates=2),
    params:
        title=title("tune_mbr"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule rerank:
    """Rerank a test set's lists."""
    input:
        parents("rerank"),
    output:
        result("rerank"),
    log:
        log_file("rerank"),
    benchmark:
        benchmark_file("rerank")
    threads: 1
    resources:
        mem_mb=megabytes(corpus=2, candidates=130),
        runtime=cpu_seconds(candidates=10),
    params:
        title=title("rerank"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule select_mbr:
    """Pick from each list by minimum Bayes risk."""
    input:
        parents("select_mbr"),
    output:
        result("select_mbr"),
    log:
        log_file("select_mbr"),
    benchmark:
        benchmark_file("select_mbr")
    threads: 1
    resources:
        mem_mb=megabytes(candidates=100),
        runtime=cpu_seconds(candidates=2),
    params:
        title=title("select_mbr"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule train_regression:
    """Choose each regression solver's strength, threshold and decoding weights on the dev set."""
    input:
        parents("train_regression"),
    output:
        result("train_regression"),
    log:
        log_file("train_regression"),
    benchmark:
        benchmark_file("train_regression")
    threads: cores(sentences=4)
    resources:
        mem_mb=megabytes(corpus=25, candidates=400),
        runtime=cpu_seconds(corpus=0.3, sentences=250),
    params:
        title=title("train_regression"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule evaluate_regression:
    """Translate a test set by regression, and score it beside the phrase-based system."""
    input:
        parents("evaluate_regression"),
    output:
        result("evaluate_regression"),
    log:
        log_file("evaluate_regression"),
    benchmark:
        benchmark_file("evaluate_regression")
    threads: cores(sentences=2)
    resources:
        mem_mb=megabytes(corpus=5, candidates=150),
        runtime=cpu_seconds(sentences=30),
    params:
        title=title("evaluate_regression"),
    message:
        "{params.title}"
    shell:
        RUN_STEP
