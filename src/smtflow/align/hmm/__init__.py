"""The HMM word aligner, trained in both directions by agreement."""
