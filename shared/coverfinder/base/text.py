"""Users' text files as text, and any text as something safe to print."""

# What spreadsheets save in. Among all the encodings there are, a short file fits the wrong one too often.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "latin-1", "mac-roman", "cp1250", "cp1251", "cp1253"),
    *("cp1254", "cp1255", "cp1256", "cp874", "koi8-r", "koi8-u", "cp932", "gb18030", "big5", "cp949"),
)


def encoding_of(content: bytes) -> str:
    import chardet  # slow to import, and every command prints

    return chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"] or "utf-8"


def decoded(content: bytes) -> str:
    return content.decode(encoding_of(content), "replace")


def printable(text: str) -> str:
    """With a space for each terminal escape, line break or undecodable byte."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)
