"""Short runs of words in each script, from wordfreq's lists (CC BY-SA 4.0)."""

import re
import string
import unicodedata
from collections import Counter
from functools import cache
from itertools import accumulate
from random import Random

import numpy as np
import wordfreq

_VIETNAMESE = "đ" + "".join(
    unicodedata.normalize("NFC", vowel + tone)
    for vowel in "aăâeêioôơuưy"
    for tone in ("", *"\u0300\u0301\u0303\u0309\u0323")
)
COMMON = string.ascii_lowercase + string.digits + " .,:-!?"  # every head reads these too
LETTERS = {
    "cyrillic": "абвгдеёжзийклмнопрстуфхцчшщъыьэюяіїєґјљњћђџ",
    "greek": "αβγδεζηθικλμνξοπρστυφχψωάέήίόύώϊϋ",
    "hangul": "".join(map(chr, range(ord("가"), ord("힣") + 1))),
    "arabic": "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىيپچژکگی٠١٢٣٤٥٦٧٨٩۴۵۶،؟",
    "hebrew": "אבגדהוזחטיךכלםמןנסעףפץצקרשת'\"",
    "vietnamese": "".join(letter for letter in _VIETNAMESE if not letter.isascii()),
}
LANGUAGES = {
    "cyrillic": ("ru",) * 7 + ("uk", "bg", "sr"),
    "greek": ("el",),
    "hangul": ("ko",),
    "arabic": ("ar", "ar", "fa"),
    "hebrew": ("he",),
    "vietnamese": ("vi",),
    "latin": ("en",) * 6 + ("de", "fr", "es", "it", "pt", "pl", "cs", "tr", "sv", "ro", "hu", "lv"),
    "han": ("zh", "ja"),
}
# Scripts that nothing reads: the first and last consonant, and the first and last vowel sign.
UNREAD = {
    "armenian": "աֆաֆ",
    "armenian capitals": "ԱՖԱՖ",
    "bengali": "কনাূ",
    "devanagari": "कहाू",
    "ethiopic": "ሀቇሀቇ",
    "georgian": "აჰაჰ",
    "gujarati": "કનાૂ",
    "gurmukhi": "ਕਨਾੂ",
    "kannada": "ಕನಾೂ",
    "khmer": "កអាួ",
    "malayalam": "കഹാൂ",
    "myanmar": "ကအါူ",
    "sinhala": "කනාු",
    "tamil": "மஹாூ",
    "telugu": "కనాూ",
    "thai": "กฮะู",
}
_SERBIAN = dict(zip(["lj", "nj", "dž", *"abvgdđežzijklmnoprstćufhcčš"], "љњџабвгдђежзијклмнопрстћуфхцчш", strict=True))
_PERSIAN_DIGITS = str.maketrans(string.digits, "٠١٢٣۴۵۶٧٨٩")
_ARABIC_DIGITS = str.maketrans(string.digits, "٠١٢٣٤٥٦٧٨٩")
_WORDS = 40_000


def words_of(script: str, language: str, most: int = _WORDS) -> dict[str, float]:
    """With each one's share of all text, commonest first."""
    shares = list(wordfreq.get_frequency_dict("sh" if language == "sr" else language).items())[:most]
    if language == "sr":
        shares = [(re.sub("|".join(_SERBIAN), lambda found: _SERBIAN[found[0]], word), share) for word, share in shares]
    allowed = set(LETTERS.get(script, "") + string.ascii_lowercase * (script == "vietnamese"))
    kept = [(word, share) for word, share in shares if word.isalpha() and (not allowed or allowed >= set(word))]
    if script == "han":
        kept = [(word, share) for word, share in kept if not word.isascii()]
    return dict(kept)


@cache
def _vocabulary(script: str, language: str) -> tuple[list[str], list[float]]:
    """Words and their cumulative weights. Rare words are drawn more often than they are used, as in titles."""
    kept = words_of(script, language)
    power = 0.8 if script == "vietnamese" else 0.45  # its rare words are English
    return list(kept), list(accumulate(share**power for share in kept.values()))


def word(script: str, language: str, random: Random) -> str:
    words, weights = _vocabulary(script, language)
    return random.choices(words, cum_weights=weights)[0]


def in_case(text: str, style: str) -> str:
    """Greek capitals carry no accents, and a final sigma has a form of its own."""
    if style == "upper":
        return text.upper().translate(str.maketrans("ΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩ"))
    return re.sub(r"σ\b", "ς", {"title": text.title(), "sentence": text.capitalize()}.get(style, text))


def phrase(script: str, random: Random, mixed: bool = False) -> str:
    """About as much as fills six line heights, with a number, a mark or a Latin word now and then.

    A `mixed` one always has the Latin word.
    """
    language = random.choice(LANGUAGES[script])
    syllabic = script in ("hangul", "han")
    length = random.randint(2, 7) if syllabic else random.randint(4, 14)
    text = ""
    while len(text) < length:
        chosen, luck = word(script, language, random), random.random()
        if luck < 0.12 and script in LETTERS and script != "vietnamese":
            chosen = _jumble(script, language, len(chosen), random)
        elif luck > 0.97 and script in ("cyrillic", "greek", "latin"):
            chosen = chosen[0] + "."
        elif luck > 0.93:
            chosen += random.choice("،؟:." if script == "arabic" else ".,,::-!?")
        text += chosen + " " * (not syllabic or random.random() < (0.55 if script == "hangul" else 0.05))
    text = text.strip()[: length + (2 if syllabic else 5)].strip()
    if (luck := 0.0 if mixed else random.random()) < 0.2:
        extra = str(random.randrange(10 ** random.choice((1, 1, 2, 2, 3, 4))))
        if luck < (0.11 if script == "hangul" else 0.05):
            extra = in_case(word("latin", "en", random)[:7], random.choice(("upper", "title", "lower")))
        elif script == "arabic" and random.random() < 0.6:
            extra = extra.translate(_PERSIAN_DIGITS if language == "fa" else _ARABIC_DIGITS)
        space = " " * (not syllabic or random.random() < 0.6)
        text = space.join((text, extra) if random.random() < 0.5 else (extra, text))
    if syllabic or script in ("arabic", "hebrew"):
        return text
    return in_case(text, random.choices(("upper", "title", "sentence", "lower"), (5, 2, 2, 1))[0])


def _jumble(script: str, language: str, length: int, random: Random) -> str:
    """Names and loan words follow no list, and rare letters need practice."""
    if script == "hangul":
        return "".join(random.choices(_everyday_syllables(), k=length))
    letters = [letter for letter in LETTERS[script] if letter.isalpha() or script == "hebrew"]
    spoken = "".join(word(script, language, random) for _ in range(4))
    return "".join(random.choice(letters if random.random() < 0.3 else spoken) for _ in range(length))


@cache
def _everyday_syllables() -> list[str]:
    """The 2,350 of KS X 1001, which every Korean font has."""
    return [syllable for syllable in LETTERS["hangul"] if len(syllable.encode("euc-kr")) == 2]


def syllable_biases() -> dict[str, np.ndarray]:
    """The everyday syllables, and what each adds to the logits of its jamo, which know little of each other."""
    uses = Counter(syllable for word in _vocabulary("hangul", "ko")[0] for syllable in word)
    biases = 0.5 * np.log1p([uses[syllable] for syllable in _everyday_syllables()])
    return {
        "syllables": np.array(list(map(ord, _everyday_syllables())), np.int32),
        "syllable_biases": biases.astype(np.float16),
    }


def unread_phrase(script: str, random: Random) -> str:
    first, last, first_sign, last_sign = map(ord, UNREAD[script])

    def syllable() -> str:
        return chr(random.randint(first, last)) + chr(random.randint(first_sign, last_sign)) * (random.random() < 0.5)

    return " ".join("".join(syllable() for _ in range(random.randint(2, 5))) for _ in range(random.randint(1, 3)))
