-- Cover sources, and what the crawler remembers of them. Logins are never stored here.

CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT CHECK (kind IN ('folder', 'calibre', 'opds', 'pages', 'openlibrary')),
    location TEXT NOT NULL UNIQUE,
    options TEXT NOT NULL DEFAULT '{}' CHECK (json_type(options) = 'object'),
    enabled INTEGER NOT NULL DEFAULT 1,
    queued INTEGER NOT NULL DEFAULT 0,
    run TEXT CHECK (json_type(run) = 'object')
);

CREATE TABLE source_items (
    source_id INTEGER NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    version TEXT NOT NULL,
    outcome TEXT NOT NULL CHECK (outcome IN ('cover', 'placeholder', 'no_cover', 'failed')),
    run INTEGER NOT NULL,
    due_at REAL,  -- seconds since 1970
    image_url TEXT,
    etag TEXT,
    modified TEXT,
    digest TEXT,  -- of the file as it came
    picture TEXT,  -- the digest of the stored picture that it gave or repeated
    work TEXT,
    edition_id INTEGER REFERENCES editions (id) ON DELETE SET NULL,
    made_book INTEGER NOT NULL,
    PRIMARY KEY (source_id, key)
) WITHOUT ROWID;
CREATE INDEX source_items_by_picture ON source_items (picture, source_id) WHERE picture IS NOT NULL;
CREATE INDEX source_items_by_edition ON source_items (edition_id) WHERE edition_id IS NOT NULL;

CREATE TABLE source_pages (
    source_id INTEGER NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    url TEXT NOT NULL,
    run INTEGER NOT NULL,
    keys TEXT NOT NULL CHECK (json_type(keys) = 'array'),
    next TEXT,
    branches TEXT NOT NULL CHECK (json_type(branches) = 'array'),
    etag TEXT,
    modified TEXT,
    PRIMARY KEY (source_id, url)
);

-- Derived from the pictures' files, to notice the same art at another size or quality.
CREATE TABLE cover_hashes (
    digest TEXT PRIMARY KEY,
    bits BLOB NOT NULL CHECK (length(bits) = 32)
) WITHOUT ROWID;

-- Questions put to Open Library during review, and its answers.
CREATE TABLE lookups (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    question TEXT NOT NULL UNIQUE,  -- an ISBN, or words
    state TEXT NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'done', 'failed')),
    records TEXT NOT NULL DEFAULT '[]' CHECK (json_type(records) = 'array'),
    error TEXT,
    asked_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
);
CREATE INDEX lookups_queued ON lookups (id) WHERE state = 'queued';

-- No row until the user changes the default.
CREATE TABLE nightly (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    time TEXT,
    timezone TEXT,
    changed_at TEXT NOT NULL
);
