"""Since Python 3.12 an f-string's holes may hold its own kind of quote."""

import pytest

from decisis.guard.code.languages import PYTHON
from decisis.guard.code.lexer import words_of


@pytest.mark.parametrize(
    ("code", "is_used"),
    [
        ('f"{row["a"] + md5(x)} done"', True),
        ("f'{row['#'] + md5(x)}'", True),
        ('rf"{row["a"]:>{width}} {md5(x)}"', True),
        ('f"{row["md5 is bad"]}"', False),
        ('f"{{" + "md5" + f"}}"', False),
        ('f"{{"; y = f"""{md5(x)}"""', True),
        ('f"{ never closed" + md5(x)', True),
    ],
)
def test_code_in_a_hole_is_code_and_text_is_text(code, is_used):
    words = words_of(PYTHON, f"{code}\nlast = 1")

    assert ("md5" in words) == is_used
    assert words[-3:] == ["last", "=", "1"]
