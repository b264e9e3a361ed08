-- For `netstore show`: whether an artifact is stale, its inputs, and all that was made from it.
--
--   SELECT * FROM _lineage_of('network', 'demo')
CREATE MACRO _lineage_of(shown_kind, shown_name) AS TABLE
SELECT
    (SELECT bool_or(stale) FROM artifacts WHERE kind = shown_kind AND name = shown_name) AS stale,
    (SELECT list(link ORDER BY link) FROM lineage AS link WHERE kind = shown_kind AND name = shown_name) AS inputs,
    (SELECT list(made ORDER BY steps, kind DESC, name DESC) FROM dependants(shown_kind, shown_name) AS made) AS used_by;
