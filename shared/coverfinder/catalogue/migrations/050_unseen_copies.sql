-- The copies that were recorded at a scan's place, and that its photos did not show when they were counted.
CREATE TABLE unseen_copies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scan_id INTEGER NOT NULL REFERENCES scans (id) ON DELETE CASCADE,
    copy_id INTEGER NOT NULL,  -- no foreign key: an open question must not hold a copy back from being undone
    answered INTEGER NOT NULL DEFAULT 0,
    UNIQUE (scan_id, copy_id)
);

INSERT OR IGNORE INTO unseen_copies (scan_id, copy_id)
SELECT latest.id, copy_id
FROM (SELECT place_id, max(scan_id) AS id FROM scans JOIN scan_photos ON scan_id = scans.id GROUP BY place_id) latest
JOIN spots USING (place_id)
WHERE state = 'named' AND copy_id IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM sightings JOIN scan_photos ON scan_photos.id = photo_id WHERE spot_id = spots.id AND scan_id = latest.id
);

-- A new arrival waits for an answer too, if it may be a copy from another place.
DROP INDEX stock_changes_waiting;
CREATE INDEX stock_changes_waiting ON stock_changes (id) WHERE answer IS NULL AND (kind <> 'new' OR copy_id IS NOT NULL);
