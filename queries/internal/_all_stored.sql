-- `_stored` for a list of names, in which a null, or a null for the list, stands for no name.
--
--   SELECT _all_stored('network', ['demo'])
CREATE MACRO _all_stored(listed_kind, listed_names) AS (
    SELECT CASE WHEN count(*) = 0 THEN true ELSE error(concat(
        'netstore: The store has no ', listed_kind, ' named ''', min(listed_name), '''.'
    )) END
    FROM (SELECT unnest(listed_names::VARCHAR[]) AS listed_name)
    WHERE listed_name IS NOT NULL
        AND listed_name NOT IN (SELECT name FROM _stored_names WHERE kind = listed_kind)
);
