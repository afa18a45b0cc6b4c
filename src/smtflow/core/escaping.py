"""Words that ARPA files, Moses tables and n-best lists would mistake for their own syntax.

Only `|`, the markers `<s>`, `</s>` and `<unk>`, and words in square brackets are escaped, and as
hexadecimal references. Moses's tokeniser never writes those, so its `&apos;` and `&#124;` pass
through unchanged, and every word survives a round trip.
"""

import re

_SPECIAL = re.compile(r"\||&(?=#x(?:7c|26|3c|5b);)|(?<!\S)(?:<(?=(?:/?s|unk)>(?!\S))|\[(?=\S*\](?!\S)))")
_REFERENCE = re.compile(r"&#x(7c|26|3c|5b);")


def escape(words: str) -> str:
    return _SPECIAL.sub(lambda match: f"&#x{ord(match[0]):x};", words)


def unescape(words: str) -> str:
    return _REFERENCE.sub(lambda match: chr(int(match[1], 16)), words)
