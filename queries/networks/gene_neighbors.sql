-- One gene's neighbours in every network that has it, the strongest first.
-- The gene is an id or a symbol. n_networks counts the networks in which the neighbour recurs.
-- With ortholog_set_name, the gene's orthologs in the networks of other species are included, and
-- `ortholog` is what their neighbour is in the gene's own species, if that is one-to-one;
-- the symbol is then the ortholog's.
-- `neighbor_votes_all` gives the terms that the neighbours vote for.
--
--   SELECT * FROM gene_neighbors('RPL10') WHERE rank <= 5
CREATE MACRO gene_neighbors(gene_id, ortholog_set_name := NULL) AS TABLE
WITH
meant AS MATERIALIZED (SELECT network AS scope, gene FROM _genes_meant(gene_id, NULL)),
placed AS MATERIALIZED (FROM _ortholog_ids(_genes_of_networks(NULL), ortholog_set_name)),
origins AS MATERIALIZED (SELECT species, id FROM placed SEMI JOIN meant USING (scope, gene)),
counterparts AS (
    SELECT other_species AS species, other_id AS id
    FROM _ortholog_sides(ortholog_set_name) SEMI JOIN origins USING (species, id)
),
subjects AS MATERIALIZED (
    SELECT scope AS network, gene FROM meant
    UNION
    SELECT scope, gene FROM placed SEMI JOIN counterparts USING (species, id)
),
-- Joined on the gene alone first, which lets the scan skip row groups and compare one id.
touching AS MATERIALIZED (
    FROM neighbors SEMI JOIN (SELECT DISTINCT gene FROM subjects) USING (gene)
),
homeward AS (
    SELECT species, id, other_id AS ortholog
    FROM _ortholog_sides(ortholog_set_name)
    WHERE one_to_one AND other_species = (SELECT min(species) FROM origins)
),
identified AS MATERIALIZED (
    SELECT
        network,
        touching.gene,
        neighbor,
        weight,
        ortholog,
        stable_id(touching.gene) AS scope,
        stable_id(coalesce(ortholog, placed.id, neighbor)) AS species_id
    FROM touching
    SEMI JOIN subjects USING (network, gene)
    LEFT JOIN placed ON placed.scope = network AND placed.gene = neighbor
    LEFT JOIN homeward USING (species, id)
),
-- Networks that write the gene alike have one kind of id, so their neighbours make one list.
neighborhoods AS (
    SELECT scope, min(dataset) AS dataset, species_id AS gene
    FROM identified JOIN _networks USING (network)
    GROUP BY scope, species_id
),
identities AS (
    SELECT scope, gene AS species_id, common_id AS identity
    FROM _common_ids((SELECT list(neighborhoods) FROM neighborhoods), NULL, 0)
)
SELECT
    network,
    gene,
    neighbor,
    symbol,
    weight,
    rank() OVER (PARTITION BY network, gene ORDER BY abs(weight) DESC) AS rank,
    count(DISTINCT network) OVER (PARTITION BY identity) AS n_networks,
    ortholog
FROM identified
JOIN identities USING (scope, species_id)
LEFT JOIN gene_names ON id = species_id
WHERE _all_stored('orthologs', [ortholog_set_name]) AND (
    SELECT CASE
        WHEN count(*) > 0 THEN true
        ELSE error(concat('netstore: No network has a gene ''', gene_id, '''.'))
    END
    FROM subjects
)
ORDER BY network, gene, rank, neighbor;
