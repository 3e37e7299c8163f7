-- An import reads this table once, which costs far less than keeping an index in random order.
DROP INDEX listed_rows_by_name;

-- Setting `flags` rewrites three indexes, even to the value that it had.
DROP TRIGGER flags_after_new_copy;
CREATE TRIGGER flags_after_new_copy AFTER INSERT ON copies WHEN new.place_id IS NULL OR new.lent_to IS NOT NULL BEGIN
    UPDATE editions SET flags = flags | iif(new.lent_to IS NULL, 4, 8)
    WHERE id = new.edition_id AND NOT flags & iif(new.lent_to IS NULL, 4, 8);
END;
