"""What titles and names in other scripts than Latin may differ in, and still be the same."""

import re
import unicodedata
from functools import cache
from pathlib import Path

SIMPLIFIED_FILE = Path(__file__).with_name("simplified.txt")  # from the Unicode Han Database (Unicode licence)

_SAME_LETTERS = {
    **dict(zip("ىیکةٱ", "ييكها", strict=True)),  # Arabic and Persian keyboards differ in these
    **dict(zip("ךםןףץ", "כמנפצ", strict=True)),
    **{chr(katakana): chr(katakana - 0x60) for katakana in range(ord("ァ"), ord("ヶ") + 1)},
    "ـ": "",  # it only stretches a word
    "׳": "",
}

_ORDINAL_WORDS = (
    "перв втор трет четв[её]рт пят шест седьм восьм девят десят",
    "перш друг трет четверт п.?ят шост сьом восьм дев.?ят десят",
    "πρ[ωώ]τ δε[υύ]τερ τρ[ιί]τ τ[εέ]ταρτ π[εέ]μπτ",
    "ال[اأ]ول الثاني الثالث الرابع الخامس السادس السابع الثامن التاسع العاشر",
    "اول دوم سوم چهارم پنجم ششم هفتم هشتم نهم دهم",
    "ראשון שני שלישי רביעי חמישי שישי",
    "א ב ג ד ה ו ז ח ט י",
    "α β γ δ ε",
)
_ENDING = "(?:[ыои]й|[аь]?я|а|[οη][σς]?)?"
_ORDINALS = [(value, stem + _ENDING) for stems in _ORDINAL_WORDS for value, stem in enumerate(stems.split(), 1)]
_VOLUME_WORDS = r"том|т\.|книга|кн\.|часть|частина|част|ч\.|τ[οό]μος|μ[εέ]ρος|(?:ال)?(?:جزء|مجلد)|جلد|כרך|חלק|tập|quyển"

# As patterns for titles in any case. Each alternative of the first has one group, the number.
VOLUME = (
    rf"\b(?:{_VOLUME_WORDS}) ?(\d{{1,4}}|(?<= )(?:[ivx]{{1,6}}|{'|'.join(word for _, word in _ORDINALS)})(?! \w))\b"
    r"|(?:제 ?|(?<!\d))(\d{1,3}) ?[권巻](?!\w)"
)
MAY_NAME_VOLUME = r"том|[тч]\.|кн|част|τ[οό]μ|μ[εέ]ρ|جزء|جلد|כרך|חלק|tập|quyển|권"

_FAMILY_NAME_FIRST = re.compile(
    "([\u3400-\u9fff々]{1,3}) ([\u3041-\u3096\u3400-\u9fff々]{1,4})|([가-힣]) ([가-힣]{1,2})"
)
_CYRILLIC = "[\u0400-\u04ff]"
_PATRONYMIC = f"{_CYRILLIC}+(?:вич|вна|ична|ьич)"
_SURNAME_FIRST = re.compile(
    rf"({_CYRILLIC}[\w-]+) "
    rf"((?:{_CYRILLIC}{{1,2}}\. ?)*{_CYRILLIC}\.?|(?!{_PATRONYMIC} ){_CYRILLIC}{{2,}} {_PATRONYMIC})"
)


@cache
def _simplified() -> dict[str, str]:
    pairs = SIMPLIFIED_FILE.read_text(encoding="utf-8").replace("\n", "")
    return dict(zip(pairs[::2], pairs[1::2], strict=True))


def plain_letter(character: str) -> str:
    """Simplified Chinese, hiragana, Western digits, and nothing for the vowel marks of Hebrew and Arabic."""
    if "\u0590" <= character <= "\u06ff":
        if unicodedata.category(character) == "Mn":
            return ""
        if character.isdecimal():
            return str(int(character))
    if "\u4e00" <= character <= "\u9fff":
        return _simplified().get(character, character)
    return _SAME_LETTERS.get(character, character)


def ordinal(word: str) -> str | None:
    """The value in digits of what follows "том" or its like."""
    return next((str(value) for value, pattern in _ORDINALS if re.fullmatch(pattern, word, re.IGNORECASE)), None)


def in_usual_form(name: str) -> str:
    """Russian lists put the surname first with no comma, and a space inside an East Asian name is optional."""
    if name.isascii():
        return name
    name = " ".join(name.split())
    if _FAMILY_NAME_FIRST.fullmatch(name):
        return name.replace(" ", "")
    found = _SURNAME_FIRST.fullmatch(name)
    return f"{found[2]} {found[1]}" if found else name
