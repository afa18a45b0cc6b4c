"""Language codes as people write them."""


def language_tag(code: str) -> str:
    """One spelling for `pt-BR`, `pt_BR` and `pt_br`."""
    return code.strip().lower().replace("-", "_")


def base_language(code: str) -> str:
    return language_tag(code).partition("@")[0].partition("_")[0]
