-- True if the artifact is in the store, and an error if not. Macros put it in their last WHERE, so
-- that a mistyped name does not pass for an empty result.
--
--   SELECT _stored('network', 'demo')
CREATE MACRO _stored(wanted_kind, wanted_name) AS (
    SELECT CASE
        WHEN NOT _unmistakable(wanted_name) THEN false
        WHEN count(*) > 0 THEN true
        ELSE error(concat('netstore: The store has no ', wanted_kind, ' named ''', wanted_name, '''.'))
    END
    FROM (SELECT kind AS stored_kind, name AS stored_name FROM _stored_names)
    WHERE stored_kind = wanted_kind AND stored_name = wanted_name
);
