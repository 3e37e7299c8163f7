-- Corners are JSON, in pixels of the stored photo. A digest names a file, so a backup may put no path there.

ALTER TABLE places ADD COLUMN key TEXT;  -- place_names.name_key
CREATE UNIQUE INDEX places_by_key ON places (key);

CREATE TABLE scans (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    place_id INTEGER REFERENCES places (id) ON DELETE CASCADE,  -- NULL until the user has chosen one
    started_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    active_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    finished INTEGER NOT NULL DEFAULT 0,
    proposed INTEGER NOT NULL DEFAULT 0,  -- its place has been looked for
    proposed_place_id INTEGER REFERENCES places (id) ON DELETE SET NULL,
    proposed_room TEXT
);
CREATE INDEX scans_by_place ON scans (place_id);

CREATE TABLE scan_photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scan_id INTEGER NOT NULL REFERENCES scans (id) ON DELETE CASCADE,
    digest TEXT NOT NULL CHECK (digest NOT GLOB '*[^0-9a-f]*'),
    job TEXT,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    taken_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    counted INTEGER NOT NULL DEFAULT 0,  -- its sightings have been paired with the spots of its place
    reference INTEGER NOT NULL DEFAULT 0,  -- it still shows how its place looks
    UNIQUE (scan_id, digest)
);
CREATE INDEX scan_photos_by_digest ON scan_photos (digest);
CREATE INDEX scan_photos_by_job ON scan_photos (job);

-- One physical book at a place, however many photos show it.
CREATE TABLE spots (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    place_id INTEGER NOT NULL REFERENCES places (id) ON DELETE CASCADE,
    state TEXT NOT NULL DEFAULT 'doubt' CHECK (state IN ('doubt', 'named', 'dismissed', 'gone')),
    copy_id INTEGER REFERENCES copies (id) ON DELETE SET NULL,
    shelf_row INTEGER NOT NULL DEFAULT 0,
    position INTEGER NOT NULL DEFAULT 0,
    -- What naming it did to the library, so that a correction can take that back.
    copy_was TEXT CHECK (copy_was IN ('created', 'unplaced')),
    made_book INTEGER NOT NULL DEFAULT 0,
    replaced_spot_id INTEGER REFERENCES spots (id) ON DELETE SET NULL
);
CREATE INDEX spots_by_place ON spots (place_id, state);
CREATE INDEX spots_by_copy ON spots (copy_id);
CREATE INDEX spots_by_replaced ON spots (replaced_spot_id) WHERE replaced_spot_id IS NOT NULL;
CREATE INDEX spots_in_doubt ON spots (id) WHERE state = 'doubt';

-- The pictures that a book got from a spot.
CREATE TABLE spot_pictures (
    picture_id INTEGER PRIMARY KEY REFERENCES pictures (id) ON DELETE CASCADE,
    spot_id INTEGER NOT NULL REFERENCES spots (id) ON DELETE CASCADE
);
CREATE INDEX spot_pictures_by_spot ON spot_pictures (spot_id);

-- One book in one photo, and what was read on it there.
CREATE TABLE sightings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    photo_id INTEGER NOT NULL REFERENCES scan_photos (id) ON DELETE CASCADE,
    spot_id INTEGER REFERENCES spots (id) ON DELETE CASCADE,  -- NULL until the photo is counted
    kind TEXT NOT NULL CHECK (kind IN ('cover', 'spine', 'barcode')),
    corners TEXT NOT NULL CHECK (json_array_length(corners) = 4),
    crop TEXT NOT NULL CHECK (crop NOT GLOB '*[^0-9a-f]*'),
    whole INTEGER NOT NULL,  -- it shows all of a spine or a cover
    outdated INTEGER NOT NULL DEFAULT 0,  -- the book has since been seen elsewhere at the place
    sure_id INTEGER REFERENCES editions (id) ON DELETE SET NULL,
    suggested_id INTEGER REFERENCES editions (id) ON DELETE SET NULL,  -- a candidate good enough for accept-all
    text TEXT NOT NULL,
    title TEXT,
    authors TEXT NOT NULL CHECK (json_type(authors) = 'array'),
    isbn TEXT,
    candidates TEXT NOT NULL CHECK (json_type(candidates) = 'array')  -- [edition id, score], best first
);
CREATE INDEX sightings_by_photo ON sightings (photo_id);
CREATE INDEX sightings_by_spot ON sightings (spot_id);
CREATE INDEX sightings_by_crop ON sightings (crop);
CREATE INDEX sightings_by_sure ON sightings (sure_id) WHERE sure_id IS NOT NULL;
CREATE INDEX sightings_by_suggested ON sightings (suggested_id) WHERE suggested_id IS NOT NULL;

CREATE TABLE stock_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL CHECK (kind IN ('new', 'missing', 'moved')),
    answer TEXT CHECK (answer IN ('confirmed', 'dismissed')),
    photo_id INTEGER NOT NULL REFERENCES scan_photos (id) ON DELETE CASCADE,  -- the one that showed it
    spot_id INTEGER NOT NULL REFERENCES spots (id) ON DELETE CASCADE,  -- where the book is; if missing, where it was
    copy_id INTEGER REFERENCES copies (id) ON DELETE SET NULL,  -- if new: a copy elsewhere, which this one might be
    corners TEXT CHECK (json_array_length(corners) = 4)  -- if missing: the vacated spot
);
CREATE INDEX stock_changes_by_photo ON stock_changes (photo_id);
CREATE INDEX stock_changes_by_spot ON stock_changes (spot_id);
CREATE INDEX stock_changes_by_copy ON stock_changes (copy_id);
CREATE INDEX stock_changes_waiting ON stock_changes (id) WHERE answer IS NULL AND kind <> 'new';

CREATE TABLE review_actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT
);

-- What each spot was before an action. The details bring back a book that the action deleted.
CREATE TABLE review_steps (
    action_id INTEGER NOT NULL REFERENCES review_actions (id) ON DELETE CASCADE,
    spot_id INTEGER NOT NULL REFERENCES spots (id) ON DELETE CASCADE,
    state TEXT NOT NULL CHECK (state IN ('doubt', 'named', 'dismissed')),
    edition_id INTEGER REFERENCES editions (id) ON DELETE SET NULL,
    title TEXT,
    authors TEXT NOT NULL CHECK (json_type(authors) = 'array'),
    isbn TEXT
);
CREATE INDEX review_steps_by_action ON review_steps (action_id);
CREATE INDEX review_steps_by_spot ON review_steps (spot_id);
CREATE INDEX review_steps_by_edition ON review_steps (edition_id) WHERE edition_id IS NOT NULL;

CREATE TRIGGER copy_moved AFTER UPDATE OF place_id ON copies WHEN new.place_id IS NOT old.place_id BEGIN
    UPDATE spots SET state = 'gone' WHERE copy_id = new.id AND place_id IS NOT new.place_id;
END;
CREATE TRIGGER copy_lent AFTER UPDATE OF lent_to ON copies WHEN new.lent_to IS NOT NULL BEGIN
    DELETE FROM stock_changes WHERE copy_id = new.id AND kind = 'missing' AND answer IS NULL;
END;
CREATE TRIGGER copy_deleted BEFORE DELETE ON copies BEGIN
    UPDATE spots SET state = 'gone' WHERE copy_id = old.id;
END;
