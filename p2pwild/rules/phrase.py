"""An English message that remembers how it was put together, so that it can be translated."""

from typing import Self


class Phrase(str):
    """The text of `template` with its `{blanks}` filled. A value may be a phrase itself."""

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Self:
        phrase = super().__new__(cls, template.format(**values))
        phrase.template, phrase.values = template, values
        return phrase
