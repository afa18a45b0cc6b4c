# The parts of the heavy steps, when `shards` is over 1. See docs/sharding.md.


rule fit_sentence_model:
    """Learn how lengths and words relate, from all the documents."""
    input:
        parents("fit_sentence_model"),
    output:
        part("fit_sentence_model"),
    log:
        log_file("fit_sentence_model"),
    benchmark:
        benchmark_file("fit_sentence_model")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=15),
        runtime=cpu_seconds(corpus=0.6),
    params:
        title=title("fit_sentence_model"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule align_sentences_shard:
    """Align a share of the documents."""
    input:
        parents("align_sentences_shard"),
    output:
        part("align_sentences_shard"),
    log:
        log_file("align_sentences_shard"),
    benchmark:
        benchmark_file("align_sentences_shard")
    threads: cores(corpus_share=0.3)
    resources:
        mem_mb=megabytes(corpus_share=15),
        runtime=cpu_seconds(corpus_share=0.6),
    params:
        title=title("align_sentences_shard"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule tokenize_shard:
    """Tokenise a share of the pairs."""
    input:
        parents("tokenize_shard"),
    output:
        part("tokenize_shard"),
    log:
        log_file("tokenize_shard"),
    benchmark:
        benchmark_file("tokenize_shard")
    threads: 1
    resources:
        mem_mb=megabytes(corpus_share=10),
        runtime=cpu_seconds(corpus_share=0.1),
    params:
        title=title("tokenize_shard"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule start_alignment:
    """Index the corpus, and list the words that occur together."""
    input:
        parents("start_alignment"),
    output:
        part("start_alignment"),
    log:
        log_file("start_alignment"),
    benchmark:
        benchmark_file("start_alignment")
    threads: cores(corpus=0.3)
    resources:
        mem_mb=megabytes(corpus=7),
        runtime=cpu_seconds(corpus=0.05),
    params:
        title=title("start_alignment"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule expect_shard:
    """A share of the E-step of one round of EM."""
    input:
        parents("expect_shard"),
    output:
        part("expect_shard"),
    log:
        log_file("expect_shard"),
    benchmark:
        benchmark_file("expect_shard")
    threads: cores(corpus_share=0.3)
    resources:
        mem_mb=megabytes(corpus=4, corpus_share=2),
        runtime=cpu_seconds(corpus_share=0.05),
    params:
        title=title("expect_shard"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule maximise_round:
    """The M-step of one round of EM."""
    input:
        parents("maximise_round"),
    output:
        part("maximise_round"),
    log:
        log_file("maximise_round"),
    benchmark:
        benchmark_file("maximise_round")
    threads: 1
    resources:
        mem_mb=megabytes(corpus=5),
        runtime=cpu_seconds(corpus=0.02),
    params:
        title=title("maximise_round"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule count_phrases_shard:
    """Extract and count a share of the phrase pairs."""
    input:
        parents("count_phrases_shard"),
    output:
        part("count_phrases_shard"),
    log:
        log_file("count_phrases_shard"),
    benchmark:
        benchmark_file("count_phrases_shard")
    threads: cores(corpus_share=0.3)
    resources:
        mem_mb=megabytes(corpus=6),
        runtime=cpu_seconds(corpus=0.05, corpus_share=0.35),
    params:
        title=title("count_phrases_shard"),
    message:
        "{params.title}"
    shell:
        RUN_STEP


rule decode_shard:
    """Decode a share of a dev or test set."""
    input:
        parents("decode_shard"),
    output:
        part("decode_shard"),
    log:
        log_file("decode_shard"),
    benchmark:
        benchmark_file("decode_shard")
    threads: cores(sentences=4)
    resources:
        mem_mb=megabytes(corpus=40, candidates=150),
        runtime=cpu_seconds(sentences=8, candidates=2),
    params:
        title=title("decode_shard"),
    message:
        "{params.title}"
    shell:
        RUN_STEP
