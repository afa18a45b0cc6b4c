"""Statistical machine translation as a Snakemake workflow."""
