"""Words in Cyrillic, Greek, Hangul, Arabic and Hebrew: how common each is, and which are names or cues."""

import zlib
from functools import cache
from pathlib import Path

import numpy as np

from coverfinder.books.titles import fold

WORDS_FILE = Path(__file__).with_name("data") / "script_words.npz"
ZIPF_STEPS = 20


def _words(text: str) -> frozenset[str]:
    return frozenset(fold(text).split())


CREDITS = _words("지음 저 글 엮음 편저 공저 지은이 씀 편 تأليف نوشته نویسنده اثر للكاتب بقلم מאת")
HELPERS = _words("옮김 역 그림 감수 번역 перевод переклад μετάφραση ترجمة مترجم تحقيق תרגום תרגם")
LAST_CUES = _words("지음 엮음 편저 공저 옮김")  # these belong to the name before, even on a line of their own
PUBLISHER_WORDS = _words(
    "издательство изд видавництво издателство nxb серия εκδόσεις دار منشورات نشر انتشارات הוצאת הוצאה"
)
IMPRINTS = _words(
    """аст эксмо азбука питер альпина миф росмэн махаон дрофа бхв фолио амфора corpus 민음사 문학동네 창비 길벗 김영사
    πατάκη καστανιώτη ψυχογιός μεταίχμιο כתר מודן כנרת"""
)
KOREAN_IMPRINT_ENDINGS = ("출판", "출판사", "북스", "미디어", "문고", "시리즈")
GENRES = _words("роман романы повести рассказы стихотворения μυθιστόρημα 장편소설 소설집 개정판 رواية رمان רומן")
KOREAN_SURNAMES = frozenset(
    "김이박최정강조윤장임한오서신권황안송류유전홍고문양손배백허남심노하곽성차주우구민진지엄채원천방공현함변"
)
VIETNAMESE_SURNAMES = frozenset(
    (
        "nguyễn",
        "trần",
        "lê",
        "phạm",
        "hoàng",
        "huỳnh",
        "phan",
        "vũ",
        "võ",
        "đặng",
        "bùi",
        "đỗ",
        "hồ",
        "ngô",
        "dương",
        "tô",
    )
)
# As translations write them. Lists of each country's own names lack these.
_FOREIGN_NAMES = _words(
    """агата адам айзек алан алекс альбер альфред антуан артур вальтер вирджиния габриэль гарри генри генрих герберт
    герман ги говард густав даниэль дениел джейн джек джеймс джером джоан джозеф джон джонатан джордж дин дэвид дэн жан
    жорж жюль иоганн карл карлос кен клиффорд крис курт льюис майкл маргарет марк мартин мигель мишель мэри нил оноре
    оскар патрик пауло питер пол пьер редьярд рекс ричард роберт роджер рэй сомерсет стефан стивен сьюзен теодор терри
    том томас уильям умберто уолтер филип франц фредерик фридрих фрэнк фрэнсис ханс харуки хорхе чак чарльз шарль
    шарлотта эдвард эдгар элизабет эмиль энн эрик эрих эрнест"""
)


def key_of(word: str) -> int:
    return zlib.crc32(fold(word).encode())


@cache
def _stored() -> dict[str, np.ndarray]:
    with np.load(WORDS_FILE) as stored:
        return dict(stored)


def _row(table: str, word: str) -> int | None:
    keys, key = _stored()[table], np.uint32(key_of(word))
    row = int(keys.searchsorted(key))
    return row if row < len(keys) and keys[row] == key else None


def zipf(word: str) -> float:
    """log10 of its uses in a billion words, or 0 if it is not listed."""
    return 0.0 if (row := _row("keys", word)) is None else float(_stored()["zipfs"][row]) / ZIPF_STEPS


def is_given_name(word: str) -> bool:
    return fold(word) in _FOREIGN_NAMES or _row("given_names", word) is not None
