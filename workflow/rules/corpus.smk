# From files to tokenised sentence pairs.


rule align_sentences:
    """Align the sentences of the documents."""
    input:
        parents("align_sentences"),
    output:
        result("align_sentences"),
    log:
        log_file("align_sentences"),
    benchmark:
        benchmark_file("align_sentences")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=15),
        runtime=cpu_seconds(corpus=0.6),
    params:
        title=title("align_sentences"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule prepare_corpus:
    """Tokenise, filter, hold out dev and test, and truecase."""
    input:
        parents("prepare_corpus"),
    output:
        result("prepare_corpus"),
    log:
        log_file("prepare_corpus"),
    benchmark:
        benchmark_file("prepare_corpus")
    threads: 1
    resources:
        mem_mb=megabytes(corpus=12),
        runtime=cpu_seconds(corpus=0.1),
    params:
        title=title("prepare_corpus"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule select_data:
    """Select the training pairs that matter for the source side of dev and the test sets."""
    input:
        parents("select_data"),
    output:
        result("select_data"),
    log:
        log_file("select_data"),
    benchmark:
        benchmark_file("select_data")
    threads: cores(corpus=0.05)
    resources:
        mem_mb=megabytes(corpus=12),
        runtime=cpu_seconds(corpus=1.5),
    params:
        title=title("select_data"),
    message:
        "{params.title}"
    shell:
        RUN_STEP
