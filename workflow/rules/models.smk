# From sentence pairs to the decoder's models.


rule align_words:
    """Word alignment by EM, in both directions."""
    input:
        parents("align_words"),
    output:
        result("align_words"),
    log:
        log_file("align_words"),
    benchmark:
        benchmark_file("align_words")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=12),
        runtime=cpu_seconds(corpus=0.7),
    params:
        title=title("align_words"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule symmetrize:
    """Merge the links of the two directions."""
    input:
        parents("symmetrize"),
    output:
        result("symmetrize"),
    log:
        log_file("symmetrize"),
    benchmark:
        benchmark_file("symmetrize")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=5),
        runtime=cpu_seconds(corpus=0.05),
    params:
        title=title("symmetrize"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule extract_phrases:
    """Extract and score phrase pairs and their reordering."""
    input:
        parents("extract_phrases"),
    output:
        result("extract_phrases"),
    log:
        log_file("extract_phrases"),
    benchmark:
        benchmark_file("extract_phrases")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=5, budgeted=60),
        runtime=cpu_seconds(corpus=0.5),
    params:
        title=title("extract_phrases"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule train_lm:
    """A modified Kneser-Ney language model."""
    input:
        parents("train_lm"),
    output:
        result("train_lm"),
    log:
        log_file("train_lm"),
    benchmark:
        benchmark_file("train_lm")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=1.5, budgeted=5),
        runtime=cpu_seconds(corpus=0.1),
    params:
        title=title("train_lm"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule train_class_lm:
    """Induce word classes, and a language model over them."""
    input:
        parents("train_class_lm"),
    output:
        result("train_class_lm"),
    log:
        log_file("train_class_lm"),
    benchmark:
        benchmark_file("train_class_lm")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=2, budgeted=5),
        runtime=cpu_seconds(corpus=0.2),
    params:
        title=title("train_class_lm"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule train_extra_lm:
    """A further language model, of another order or of other text."""
    input:
        parents("train_extra_lm"),
    output:
        result("train_extra_lm"),
    log:
        log_file("train_extra_lm"),
    benchmark:
        benchmark_file("train_extra_lm")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=25),
        runtime=cpu_seconds(corpus=0.3),
    params:
        title=title("train_extra_lm"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule train_osm:
    """An n-gram model of translation and reordering operations."""
    input:
        parents("train_osm"),
    output:
        result("train_osm"),
    log:
        log_file("train_osm"),
    benchmark:
        benchmark_file("train_osm")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=5.5, budgeted=11),
        runtime=cpu_seconds(corpus=0.3),
    params:
        title=title("train_osm"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule train_neural:
    """Two neural joint models for the reranker, side by side."""
    input:
        parents("train_neural"),
    output:
        result("train_neural"),
    log:
        log_file("train_neural"),
    benchmark:
        benchmark_file("train_neural")
    threads: 2
    resources:
        mem_mb=megabytes(corpus=3, trained_words=400),
        runtime=cpu_seconds(trained_words=150),
    params:
        title=title("train_neural"),
    message:
        "{params.title}"
    shell:
        RUN_STEP
