# The inside of words, their factors and their order.


rule segment_corpus:
    """Cut rare words into morphs, if the vocabulary grows fast."""
    input:
        parents("segment_corpus"),
    output:
        result("segment_corpus"),
    log:
        log_file("segment_corpus"),
    benchmark:
        benchmark_file("segment_corpus")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=6),
        runtime=cpu_seconds(corpus=0.3),
    params:
        title=title("segment_corpus"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule annotate_corpus:
    """Give the training text its factors."""
    input:
        parents("annotate_corpus"),
    output:
        result("annotate_corpus"),
    log:
        log_file("annotate_corpus"),
    benchmark:
        benchmark_file("annotate_corpus")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=20),
        runtime=cpu_seconds(corpus=0.6),
    params:
        title=title("annotate_corpus"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule reorder_corpus:
    """Put the source into the target's order, if many links cross."""
    input:
        parents("reorder_corpus"),
    output:
        result("reorder_corpus"),
    log:
        log_file("reorder_corpus"),
    benchmark:
        benchmark_file("reorder_corpus")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=12),
        runtime=cpu_seconds(corpus=1.5),
    params:
        title=title("reorder_corpus"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule train_factors:
    """Phrase tables, generation tables and language models over factors."""
    input:
        parents("train_factors"),
    output:
        result("train_factors"),
    log:
        log_file("train_factors"),
    benchmark:
        benchmark_file("train_factors")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=60),
        runtime=cpu_seconds(corpus=1),
    params:
        title=title("train_factors"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule train_grammar:
    """Models of endings, tags and agreement for the reranker."""
    input:
        parents("train_grammar"),
    output:
        result("train_grammar"),
    log:
        log_file("train_grammar"),
    benchmark:
        benchmark_file("train_grammar")
    threads: 1
    resources:
        mem_mb=megabytes(corpus=25),
        runtime=cpu_seconds(corpus=2),
    params:
        title=title("train_grammar"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule train_guesser:
    """The known words, endings and compounds from which unknown words are guessed."""
    input:
        parents("train_guesser"),
    output:
        result("train_guesser"),
    log:
        log_file("train_guesser"),
    benchmark:
        benchmark_file("train_guesser")
    threads: 1
    resources:
        mem_mb=megabytes(corpus=8),
        runtime=cpu_seconds(corpus=0.1),
    params:
        title=title("train_guesser"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule train_analogy:
    """Index the known words for guesses by analogy."""
    input:
        parents("train_analogy"),
    output:
        result("train_analogy"),
    log:
        log_file("train_analogy"),
    benchmark:
        benchmark_file("train_analogy")
    threads: 1
    resources:
        mem_mb=megabytes(corpus=1),
        runtime=cpu_seconds(corpus=0.05),
    params:
        title=title("train_analogy"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule train_transliterator:
    """Mine names from the links and learn their spelling, if the scripts differ."""
    input:
        parents("train_transliterator"),
    output:
        result("train_transliterator"),
    log:
        log_file("train_transliterator"),
    benchmark:
        benchmark_file("train_transliterator")
    threads: 1
    resources:
        mem_mb=megabytes(corpus=3),
        runtime=cpu_seconds(corpus=0.1),
    params:
        title=title("train_transliterator"),
    message:
        "{params.title}"
    shell:
        RUN_STEP
