-- Times are ISO 8601 in UTC, dates are YYYY-MM-DD, and lists are JSON. AUTOINCREMENT keeps ids from being reused.

CREATE TABLE works (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT UNIQUE  -- titles.work_key; NULL for a book whose title is provisional, which is a work of its own
);

CREATE TABLE editions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    work_id INTEGER NOT NULL REFERENCES works (id),
    title TEXT NOT NULL,
    authors TEXT NOT NULL DEFAULT '[]' CHECK (json_type(authors) = 'array'),
    isbn TEXT UNIQUE,
    publisher TEXT,
    year INTEGER,
    series TEXT,
    tags TEXT NOT NULL DEFAULT '[]' CHECK (json_type(tags) = 'array'),
    notes TEXT,
    source TEXT,
    provisional INTEGER NOT NULL DEFAULT 0,
    cover TEXT CHECK (cover NOT GLOB '*[^0-9a-f]*'),  -- the digest of one of its pictures
    own_fields TEXT NOT NULL DEFAULT '',  -- the fields that the user gave or emptied, with spaces between
    title_order TEXT NOT NULL,
    author_order TEXT NOT NULL,
    flags INTEGER NOT NULL DEFAULT 3,  -- see 004_flags.sql
    added_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
);
CREATE INDEX editions_by_work ON editions (work_id);
CREATE INDEX editions_by_title ON editions (title_order, id, flags);
CREATE INDEX editions_by_author ON editions (author_order, title_order, id, flags);
CREATE INDEX editions_by_flags ON editions (flags);

-- What a book was called before an edit or a merge, so that importing an old list does not bring it back.
CREATE TABLE former_names (
    edition_id INTEGER NOT NULL REFERENCES editions (id) ON DELETE CASCADE,
    title TEXT NOT NULL,
    authors TEXT NOT NULL CHECK (json_type(authors) = 'array'),
    isbn TEXT,
    series TEXT,
    title_order TEXT NOT NULL
);
CREATE INDEX former_names_by_edition ON former_names (edition_id);
CREATE INDEX former_names_by_title ON former_names (title_order);
CREATE INDEX former_names_by_isbn ON former_names (isbn);

CREATE TABLE pictures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    edition_id INTEGER NOT NULL REFERENCES editions (id) ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('cover', 'spine')),
    digest TEXT NOT NULL CHECK (digest NOT GLOB '*[^0-9a-f]*'),  -- it names a file, so a backup may put no path here
    origin TEXT NOT NULL CHECK (origin IN ('user', 'scan', 'crawler')),
    source TEXT,  -- the file or URL
    added_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    UNIQUE (edition_id, digest)
);
CREATE INDEX pictures_by_digest ON pictures (digest);

CREATE TABLE places (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE  -- 'Room / Bookcase / Shelf', or fewer levels
);

CREATE TABLE copies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    edition_id INTEGER NOT NULL REFERENCES editions (id) ON DELETE CASCADE,
    place_id INTEGER REFERENCES places (id) ON DELETE SET NULL,  -- a lent copy keeps the place that it returns to
    lent_to TEXT,
    lent_since TEXT,
    CHECK ((lent_to IS NULL) = (lent_since IS NULL))
);
CREATE INDEX copies_by_edition ON copies (edition_id);
CREATE INDEX copies_by_place ON copies (place_id, edition_id) WHERE place_id IS NOT NULL;
CREATE INDEX copies_lent ON copies (edition_id) WHERE lent_to IS NOT NULL;

-- The user's answer to "which of these shelves do you own?", kept so that it is asked once.
CREATE TABLE import_shelves (
    name TEXT PRIMARY KEY,  -- folded
    owned INTEGER NOT NULL
);

-- Both are derived from `editions`. The words are folded before they get here, and `ascii` splits at spaces only.
CREATE VIRTUAL TABLE search_text USING fts5 (title, authors, rest, tokenize = "ascii tokenchars '+#'", prefix = '1 2');
CREATE TABLE search_words (
    length INTEGER NOT NULL,
    word TEXT NOT NULL,
    PRIMARY KEY (length, word)
) WITHOUT ROWID;

-- The log that the index follows. The random mark tells this history from another of the same length.
CREATE TABLE changes (
    sequence INTEGER PRIMARY KEY,
    edition_id INTEGER,
    mark INTEGER NOT NULL DEFAULT (random())
);
INSERT INTO changes DEFAULT VALUES;

CREATE TRIGGER edition_added AFTER INSERT ON editions BEGIN
    INSERT INTO changes (edition_id) VALUES (new.id);
END;
CREATE TRIGGER edition_edited AFTER UPDATE OF work_id, title, authors, isbn, source, provisional, cover ON editions BEGIN
    INSERT INTO changes (edition_id) VALUES (new.id);
    DELETE FROM works WHERE id = old.work_id AND NOT EXISTS (SELECT 1 FROM editions WHERE work_id = old.work_id);
END;
CREATE TRIGGER edition_deleted AFTER DELETE ON editions BEGIN
    INSERT INTO changes (edition_id) VALUES (old.id);
    DELETE FROM works WHERE id = old.work_id AND NOT EXISTS (SELECT 1 FROM editions WHERE work_id = old.work_id);
    DELETE FROM search_text WHERE rowid = old.id;
END;
CREATE TRIGGER picture_added AFTER INSERT ON pictures BEGIN
    INSERT INTO changes (edition_id) VALUES (new.edition_id);
END;
CREATE TRIGGER picture_moved AFTER UPDATE OF edition_id, kind, digest ON pictures BEGIN
    INSERT INTO changes (edition_id) VALUES (old.edition_id), (new.edition_id);
END;
CREATE TRIGGER picture_deleted AFTER DELETE ON pictures BEGIN
    INSERT INTO changes (edition_id) VALUES (old.edition_id);
END;
