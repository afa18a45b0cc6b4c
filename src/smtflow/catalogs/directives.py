"""Format directives such as `%5.2f`, `{0}` and `${name}`, which a program fills in when it runs."""

import re
from collections.abc import Iterable

_WIDTH = r"(?:\d+|\*(?:\d+\$)?)?"
# In each syntax, a stray sign counts too: a translation that gains one is no longer a valid format.
_PRINTF = (
    rf"%[{{<]\w+[}}>]|%(?:\([^()]*\)|\d+\$)?[-+#' ]*{_WIDTH}(?:\.{_WIDTH})?(?:hh?|ll?|[Lqjzt])?"
    r"(?:<PRI\w+>|[A-Za-z%@])|%\d+%?|%"
)
_BRACES = r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*+\}|[{}]"
_NUMBERED, _TILDE = r"%L?(?:\d+|n)", r"~[^A-Za-z%~&\s]*+\S?"
_SYNTAXES = {
    **dict.fromkeys(("python-brace", "perl-brace", "csharp", "c++", "rust"), _BRACES),
    **dict.fromkeys(("qt", "qt-plural", "kde", "kde-kuit", "smalltalk", "ycp"), _NUMBERED),
    **dict.fromkeys(("lisp", "scheme"), _TILDE),
    "java": f"{_BRACES}|'",
    "sh": r"\$\w*",
}
_TEMPLATE = r"\$\{[\w-]+\}"
_is_named = re.compile(r"%(?:\(|\d+\$|[{<]\w|L?\d+$|%$)|\$|\{\w|'").match


def directive_pattern(flags: Iterable[str]) -> re.Pattern:
    """For an entry with these PO flags. Zope's `${name}` has no flag, so it always counts."""
    formats = (flag.removeprefix("possible-") for flag in flags if flag.endswith("-format"))
    names = (name.removesuffix("-format") for name in formats if not name.startswith(("no-", "impossible-")))
    return re.compile("|".join([_TEMPLATE, *sorted({_SYNTAXES.get(name, _PRINTF) for name in names})]))


def directives(pattern: re.Pattern, text: str) -> tuple[list[str], list[str]]:
    """Those that take their values in order, and, sorted, those that may move."""
    found = pattern.findall(text)
    return [item for item in found if not _is_named(item)], sorted(filter(_is_named, found))
