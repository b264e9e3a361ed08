-- `_ortholog_candidates`, and an error if a scope may be several species.
-- Genes that share an id, such as two probes, are not `alone`.
--
--   SELECT * FROM _ortholog_ids(_genes_of_networks(['demo']), NULL)
CREATE MACRO _ortholog_ids(genes_to_place, naming_set) AS TABLE
WITH
candidates AS MATERIALIZED (FROM _ortholog_candidates(genes_to_place, naming_set)),
chosen AS MATERIALIZED (
    SELECT
        scope,
        CASE WHEN count(*) = 1 THEN min(species) ELSE error(concat(
            'netstore: By its ids, ''', scope, ''' may be ',
            string_agg(species, ' or ' ORDER BY species), ' in the orthologs ''', naming_set,
            '''. Ingest its data with --species set to one of them.'
        )) END AS species
    FROM (SELECT DISTINCT scope, species FROM candidates)
    GROUP BY scope
)
SELECT *, count(*) OVER (PARTITION BY scope, id) = 1 AS alone
FROM candidates SEMI JOIN chosen USING (scope, species)
-- Without a set, this spares DuckDB the planning of all above.
WHERE naming_set IS NOT NULL;
