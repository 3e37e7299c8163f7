-- `editions.flags` holds what the library's filters ask, so that a filtered page is one walk along an index.
-- 1: no cover. 2: no copy was ever seen in a scan. 4: a copy is neither placed nor lent. 8: a copy is lent.

CREATE VIEW flags_due AS
SELECT id, (cover IS NULL)
    + 2 * (NOT EXISTS (SELECT 1 FROM copies CROSS JOIN spots ON copy_id = copies.id WHERE edition_id = e.id))
    + 4 * EXISTS (SELECT 1 FROM copies WHERE edition_id = e.id AND place_id IS NULL AND lent_to IS NULL)
    + 8 * EXISTS (SELECT 1 FROM copies WHERE edition_id = e.id AND lent_to IS NOT NULL) AS due
FROM editions e;

CREATE TRIGGER flags_after_cover AFTER UPDATE OF cover ON editions BEGIN
    UPDATE editions SET flags = flags & ~1 | (cover IS NULL) WHERE id = new.id;
END;
CREATE TRIGGER flags_after_new_copy AFTER INSERT ON copies WHEN new.place_id IS NULL OR new.lent_to IS NOT NULL BEGIN
    UPDATE editions SET flags = flags | iif(new.lent_to IS NULL, 4, 8) WHERE id = new.edition_id;
END;
CREATE TRIGGER flags_after_changed_copy AFTER UPDATE ON copies BEGIN
    UPDATE editions SET flags = (SELECT due FROM flags_due WHERE flags_due.id = editions.id)
    WHERE id IN (old.edition_id, new.edition_id);
END;
CREATE TRIGGER flags_after_deleted_copy AFTER DELETE ON copies BEGIN
    UPDATE editions SET flags = (SELECT due FROM flags_due WHERE flags_due.id = editions.id) WHERE id = old.edition_id;
END;
CREATE TRIGGER flags_after_new_spot AFTER INSERT ON spots BEGIN
    UPDATE editions SET flags = flags & ~2 WHERE id = (SELECT edition_id FROM copies WHERE id = new.copy_id);
END;
CREATE TRIGGER flags_after_changed_spot AFTER UPDATE OF copy_id ON spots BEGIN
    UPDATE editions SET flags = (SELECT due FROM flags_due WHERE flags_due.id = editions.id)
    WHERE id IN (SELECT edition_id FROM copies WHERE id IN (old.copy_id, new.copy_id));
END;
CREATE TRIGGER flags_after_deleted_spot AFTER DELETE ON spots BEGIN
    UPDATE editions SET flags = (SELECT due FROM flags_due WHERE flags_due.id = editions.id)
    WHERE id = (SELECT edition_id FROM copies WHERE id = old.copy_id);
END;
