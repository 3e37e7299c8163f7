"""The shapes of what is printed on books. `Phrases` fills the slots; a number before a star repeats a pattern."""


def _patterns(text: str) -> list[str]:
    found = []
    for pattern in text.replace("\n", "|").split("|"):
        times, _, shape = pattern.strip().rpartition("*")
        found += [shape] * int(times or 1) if shape else []
    return found


def _small(*kinds: str) -> dict[str, str]:
    return dict(zip(("art", "prep", "conj", "pron"), kinds, strict=True))


SMALL_WORDS = {
    "en": _small("the the the a", "of of of of in in for to on with from at", "and and and &", "my your our her no"),
    "de": _small(
        "der die das die der das ein eine",
        "der des der des im in von vom mit für aus am auf zum zur unter über ohne",
        "und",
        "ich du wir sie mein meine alles nicht kein was wie wenn ist",
    ),
    "fr": _small("le la les le la un une", "de de du des à au en pour dans sur sans", "et", "je tu nous mon ma ce qui"),
    "es": _small("el la los las un una", "de de de del en para con a al sin", "y", "yo mi tu no que lo se cómo"),
    "it": _small("il la le i gli lo un una", "di di del della dei delle in nel per a con", "e", "io non mio che si"),
    "pt": _small("o a os as o a um uma", "de de da do dos das em no na para com sobre", "e", "eu não meu que se"),
    "nl": _small("de het de het een", "van van in voor met op naar uit", "en", "ik je mijn niet wat is"),
    "sv": _small("en ett den det", "i på av för med till om", "och", "jag du min inte som"),
    "pl": _small("ten ta to", "w z na do o dla", "i", "ja nie mój co jak"),
    "tr": _small("bir bu", "ile için gibi", "ve", "ben sen ne"),
}

OPENERS = _patterns(
    """3*i|2*you|2*we|2*how|2*what|2*when|2*why|where|2*all|this|do|if|never|no|not|it|they|she|he|one|my|your|let
    before|after|every|everything|nothing|once|only|so|there|these|to|who|don't|i'm|it's|you're|i've|she's|can't"""
)

FILLERS = {
    "thing": _patterns(
        "6*{noun}|3*{nouns}|4*{adj} {noun}|2*{adj} {nouns}|2*{noun} {noun}|{noun} {nouns}|{verbed} {noun}"
    ),
    "name": _patterns("3*{place}|2*{given}|{surname}|{person}|2*{made}|{rare}"),
    "subject": _patterns(
        """3*{learned_noun}|5*{learned_adj} {learned_noun}|2*{learned_adj} {nouns}|2*{noun} {learned_noun}
        {learned_adj} {noun} {learned_noun}|{adj} {verbing}|{noun} {verbing}|{acronym} {learned_noun}|{place} {noun}
        {learned_noun} and {learned_noun}|{tool} {verbing}|{learned_adj} {tool}|{noun}-{verbed} {nouns}"""
    ),
    "tool": _patterns("4*{acronym}|4*{place}|C++|C#|C|R|{made} {number}"),
    "group": _patterns("6*{word}|3*{word} {word}|{compound}"),
    "ordinal": _patterns("3*Second|3*Third|2*Fourth|Fifth|Sixth|Seventh|Eighth|Tenth|2nd|3rd|{number}th|Revised|New"),
}

STORY_TITLES = _patterns(
    """14*the {thing}|12*{thing}|4*{noun}|3*{name}|2*{made}|2*{compound}|2*{adj}|{verbed}|2*a {thing}|14*{sentence}
    6*the {thing} {prep} {thing}|4*the {noun} {prep} the {thing}|3*{noun} {prep} {thing}|2*{nouns} {prep} the {thing}
    3*the {thing} of {name}|2*{thing} {conj} {thing}|the {noun} {conj} the {noun}|2*{name}'s {thing}
    2*the {name} {noun}|{name} {noun}|{name} and the {thing}|{person} and the {noun} of {noun}|2*{verbing} the {thing}
    {verbing} {name}|2*{prep} the {thing}|in the {noun} of the {noun}|2*{pron} {thing}|a {noun} {prep} {thing}
    {number} {nouns}|{noun} {number}|{year}|{noun}, {noun}, {noun}|{nouns}, {nouns} {conj} {nouns}|{verb} {pron} {noun}
    the {noun} who {verbed} {thing}|how to {verb} {thing}|{sentence}?|{sentence}!|the life of {person}|{person}
    the {thing} and other stories|selected {nouns}|the best of {person}|{noun} {prep} {name}|the book of {thing}
    a {adj} history of {thing}|{verb} the {noun}|the {noun} book|mr. {surname}'s {noun}|{adj} {adj} {nouns}
    {person}'s {thing}|{sentence}, {name}|"{sentence}"|{noun} {noun} {noun}|dr. {name}|2*the {noun}'s {noun}
    the {noun} {prep} {name} {prep} {thing}|2*the {thing} of {person}"""
)
STUDY_TITLES = _patterns(
    """16*{subject}|3*introduction to {subject}|2*an introduction to {subject}|5*{subject} {prep} {subject}
    2*{subject} and {subject}|2*{nouns} of {subject}|2*the {noun} of {subject}|principles of {subject}
    fundamentals of {subject}|handbook of {subject}|{subject} for {nouns}|a {adj} course in {subject}
    {verbing} {subject}
    the {place} companion to {subject}|the {imprint} dictionary of {subject}|a history of {place}|{subject} {year}
    the {adj} guide to {subject}|{noun}, {learned_noun}, and {subject}|{subject} with {tool}|{subject} in {tool}
    {surname}'s {subject}|the {subject} {noun}|{place} in the {adj} {noun}|how to {verb} {subject}|{subject} manual
    {nouns} of {subject} for {nouns} and {nouns}|{subject} and its {nouns}|{place} {year}-{year}|{adj} {subject}
    {place} {noun} {noun} {noun}|{tool} {prep} {noun}|{adj} {tool} {number}"""
)
ENGLISH_SUBTITLES = _patterns(
    """3*a {adj} {noun}|an {learned_adj} approach|a {adj} introduction|2*the {thing} of {thing}|a {noun} of {thing}
    2*how {sentence}|why {sentence}|2*{subject} and {subject}|{noun}, {noun}, and the {noun} of {thing}|a life
    the {adj} story of {name}|{nouns} {prep} the {thing}|a guide to {subject}|{verbing} {thing}|{year}-{year}"""
)
OTHER_TITLES = _patterns(
    """8*{art} {group}|6*{group}|7*{art} {group} {prep} {group}|5*{group} {prep} {group}|2*{word} {conj} {word}
    2*{art} {word} {prep} {name}|3*{pron} {word} {word}|2*{word} {pron} {word}|{pron} {word} {prep} {group}|2*{name}
    2*{prep} {group}|{word} {prep} {art} {group}|{name} {conj} {art} {group}|{number} {group}|{group} {year}|{compound}
    {art} {compound}|{word} {prep} {word} {conj} {group}|{group}!|{word} {name}|{person}|{word}, {word}, {word}
    2*{word} {word} {prep} {word}|{word} {conj} {art} {group}|{word} {word} {art} {group}|{number} {word} {prep} {name}
    {art} {word} {conj} {word} {word}|{word} {compound}|{word}-{word}|{art} {word}-{word}|{made}"""
)
UNSPACED_TITLES = _patterns("{word}|3*{word}{word}|3*{word}{word}{word}|2*{word}{word}{word}{word}{word}")

SERIES = _patterns(
    """2*the {noun} series|the {name} chronicles|a {person} mystery|{noun} {nouns}|{imprint} classics|{name} trilogy
    {imprint} modern classics|{nouns} in {subject}|{learned_adj} texts in {learned_noun}|a {noun} of {thing} novel"""
)
OTHER_SERIES = _patterns("collection {word}|biblioteca {word}|serie {word}|{imprint} {word}|{group}")
IMPRINTS = _patterns(
    """12*{imprint}|4*{made}|2*{surname}|4*{noun}|{place}|3*{acronym}|{imprint} Books|{noun} Books|{made} Press
    {imprint} {imprint}|{surname} & {surname}|{place} University Press|{adj} {noun}|{noun} Publishing|{imprint} {noun}
    {surname} {surname} & Company|{made} {noun} Publications"""
)
OTHER_IMPRINTS = _patterns(
    """8*{imprint}|6*{made}|2*{surname}|2*{word}|{acronym}|{surname} Verlag|Editorial {made}|Éditions {surname}
    {compound}
    {imprint} Taschenbuch|Editora {word}|Ediciones {acronym}|{made} Editore"""
)
UNSPACED_IMPRINTS = _patterns(
    "3*{word}出版社|{word}{word}出版社|{word}書房|{word}文庫|{word}社|{word}丛书|{word}新書|{word}書店"
)
EDITIONS = _patterns("8*{ordinal} Edition|{ordinal} Ed.|International Edition|Revised and Updated|{year} Edition")
OTHER_EDITIONS = _patterns("{number}. Auflage|{number}e édition|{number}ª edición|{number}ª edição|Nuova edizione")
VOLUMES = _patterns("8*{n}|2*Vol. {n}|2*Volume {n}|2*Book {n}|Part {n}|#{n}|No. {n}")
OTHER_VOLUMES = _patterns("6*{n}|Band {n}|Bd. {n}|Tome {n}|Tomo {n}|Vol. {n}|N°{n}|Teil {n}|Deel {n}|Volume {n}")
BLURBS = _patterns(
    """3*A Novel|A Memoir|Stories|New York Times Bestseller|The International Bestseller|Winner of the {surname} Prize
    Author of {thing}|Bestselling author of the {thing}|'{adj}, {adj} and {adj}' {place} Times|'{sentence}' {person}
    Now a major {noun}|The No. 1 Bestseller|Over {number} million copies sold|Includes {acronym}|Fiction"""
)
OTHER_BLURBS = _patterns(
    "4*Roman|Thriller|Krimi|Novela|Romanzo|Romance|Spiegel Bestseller|Prix {surname} {year}|{word}"
)
HELPERS = _patterns("Translated by {person}|Illustrated by {person}|Foreword by {person}|Traducción de {person}")
GIVEN_NAMES = _patterns(
    """68*{given}|9*{given} {a}.|7*{given} {middle}|3*{a}. {b}.|4*{a}.{b}.|3*{a}.|{given} {a}|{a}{b}|{a}. {middle}
    {given}-{middle}"""
)
PARTICLES = {
    "en": _patterns("de|van|van der|van de|von|Le|de la|da|Du|Di|del"),
    "de": _patterns("3*von|van|de"),
    "fr": _patterns("4*de|Le|du|de La"),
    "pt": _patterns("4*de|2*da|dos|do|e"),
    "nl": _patterns("2*van|van der|van den|2*de|ter"),
}
