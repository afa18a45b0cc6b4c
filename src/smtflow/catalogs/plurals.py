"""Which of an entry's two source texts each plural form of the target language translates."""

import gettext
import re
from pathlib import Path
from typing import NamedTuple, Self

from translate.lang.data import get_language

from smtflow.catalogs.directives import directive_pattern, directives
from smtflow.core.errors import InputError

UNSET = "nplurals=INTEGER; plural=EXPRESSION"
"""What a template's header holds."""

_RULE = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")
_COUNTS_TRIED = range(2, 202)


def usual_rule(language: str) -> str:
    """The language's `Plural-Forms`, or nothing if it is not known."""
    known = get_language(language)
    return f"nplurals={known[1]}; plural={known[2]}" if known else ""


class PluralRule(NamedTuple):
    forms: int
    singular: int
    """The form for a count of 1."""
    singular_is_shared: bool
    """Whether greater counts take it too, as 21 does in Russian."""

    @classmethod
    def parse(cls, header: str, path: Path) -> Self:
        try:
            if rule := _RULE.search(header):
                form_of = gettext.c2py(rule[2].strip())
                return cls(int(rule[1]), form_of(1), form_of(1) in map(form_of, _COUNTS_TRIED))
        except (ValueError, ZeroDivisionError):
            pass
        raise InputError(
            "its `Plural-Forms` is not a rule. Write it as `nplurals=2; plural=(n != 1);`.", path
        )

    def sources(self, singular: str, plural: str, flags: list[str]) -> list[str]:
        """`msgfmt -c` holds every form to the plural's directives; only a form for 1 alone may omit some."""
        pattern = directive_pattern(flags)
        (ordered, named), (all_ordered, all_named) = (directives(pattern, t) for t in (singular, plural))
        if self.singular_is_shared:
            fits = self.forms > 1 and (ordered, named) == (all_ordered, all_named)
        else:
            # Python's % refuses a tuple with values to spare.
            needed = all_ordered if "python-format" in flags else all_ordered[: len(ordered)]
            fits = ordered == needed and set(named) <= set(all_named)
        return [singular if fits and form == self.singular else plural for form in range(self.forms)]
