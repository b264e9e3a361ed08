-- The pairs of genes that are linked in at least min_networks networks, the most conserved first.
-- network_names chooses the networks; by default all count. Genes stand under the first network's
-- ids. same_sign is false for a pair that is positive in some networks and negative in others.
-- With ortholog_set_name, two orthogroups are one pair, and one_to_one is false if either has
-- several copies. Their weight in a network is that of the strongest edge between their copies.
-- Where those are over two pairs of genes, they must have more edges than chance gives at p = 0.05.
--
--   SELECT * FROM conserved_edges(1, network_names := ['demo']) LIMIT 10
CREATE MACRO conserved_edges(min_networks := 2, network_names := NULL, ortholog_set_name := NULL)
AS TABLE
WITH
chosen AS NOT MATERIALIZED (
    SELECT network, gene_a, gene_b, weight
    FROM edges
    WHERE coalesce(list_contains(_as_list(network_names), network), true)
),
renamed AS MATERIALIZED (
    SELECT scope AS network, gene, translated, n_copies, is_home
    FROM _translated_genes(
        _genes_of_networks(_as_list(network_names)),
        _as_list(network_names),
        ortholog_set_name,
        -- A store may hold networks of other species, which are a mistake only if they are named.
        coalesce(
            len(_as_list(network_names)),
            CASE WHEN min_networks::INTEGER > 1 THEN min_networks::INTEGER ELSE 0 END
        )
    )
    WHERE translated IS DISTINCT FROM gene OR n_copies > 1
),
renamed_ends AS NOT MATERIALIZED (
    SELECT
        chosen.network,
        CASE WHEN a.gene IS NULL THEN gene_a ELSE a.translated END AS id_a,
        CASE WHEN b.gene IS NULL THEN gene_b ELSE b.translated END AS id_b,
        coalesce(a.n_copies, 1) * coalesce(b.n_copies, 1) AS n_pairs,
        gene_a,
        gene_b,
        weight
    -- Where the ids agree, no edge is read for these joins.
    FROM (FROM chosen WHERE EXISTS (FROM renamed)) AS chosen
    LEFT JOIN renamed AS a ON a.network = chosen.network AND a.gene = gene_a
    LEFT JOIN renamed AS b ON b.network = chosen.network AND b.gene = gene_b
),
between_families AS MATERIALIZED (
    SELECT
        network,
        least(id_a, id_b) AS group_a,
        greatest(id_a, id_b) AS group_b,
        n_pairs,
        count(*) AS n_links,
        arg_min({a: gene_a, b: gene_b, weight: weight}, (-abs(weight), gene_a, gene_b)) AS strongest
    -- Without such a network, no edge is read.
    FROM renamed_ends SEMI JOIN (SELECT DISTINCT network FROM renamed WHERE n_copies > 1) USING (network)
    WHERE n_pairs > 1 AND id_a <> id_b
    GROUP BY network, group_a, group_b, n_pairs
),
beyond_chance AS MATERIALIZED (
    SELECT network, n_pairs, n_links
    FROM (SELECT DISTINCT network, n_pairs, n_links FROM between_families)
    JOIN _networks USING (network)
    WHERE n_pairs = 2
        OR hypergeom_p(n_links, n_edges, n_pairs, n_genes::BIGINT * (n_genes - 1) / 2) <= 0.05
),
linked_families AS NOT MATERIALIZED (
    FROM between_families SEMI JOIN beyond_chance USING (network, n_pairs, n_links)
),
pairs AS NOT MATERIALIZED (
    SELECT * FROM chosen WHERE NOT EXISTS (FROM renamed)
    UNION ALL
    SELECT network, least(id_a, id_b), greatest(id_a, id_b), weight
    FROM renamed_ends
    WHERE n_pairs = 1
    UNION ALL
    SELECT network, group_a, group_b, strongest.weight FROM linked_families
),
-- Counted first: a list for each of the many pairs that fall short would not fit in memory.
frequent AS (
    SELECT gene_a, gene_b FROM pairs GROUP BY ALL HAVING count(*) >= min_networks::INTEGER
),
described AS (
    SELECT
        gene_a,
        gene_b,
        count(*) AS n_networks,
        avg(weight) AS mean_weight,
        (min(weight) < 0) = (max(weight) < 0) AS same_sign,
        list_sort(list(network)) AS networks
    FROM pairs SEMI JOIN frequent USING (gene_a, gene_b)
    GROUP BY gene_a, gene_b
),
families AS MATERIALIZED (SELECT DISTINCT translated FROM renamed WHERE n_copies > 1),
-- Of the first network's copies, those that have the edge.
shown_copies AS (
    SELECT group_a AS gene_a, group_b AS gene_b, strongest AS shown
    FROM linked_families SEMI JOIN (FROM renamed WHERE is_home) USING (network)
)
SELECT
    coalesce(shown.a, gene_a) AS gene_a,
    coalesce(shown.b, gene_b) AS gene_b,
    n_networks,
    mean_weight,
    same_sign,
    networks,
    a.symbol AS symbol_a,
    b.symbol AS symbol_b,
    gene_a NOT IN (FROM families) AND gene_b NOT IN (FROM families) AS one_to_one
FROM described
LEFT JOIN shown_copies USING (gene_a, gene_b)
LEFT JOIN gene_names AS a ON a.id = stable_id(coalesce(shown.a, gene_a))
LEFT JOIN gene_names AS b ON b.id = stable_id(coalesce(shown.b, gene_b))
WHERE _all_stored('network', _as_list(network_names))
    AND _all_stored('orthologs', [ortholog_set_name])
ORDER BY n_networks DESC, abs(mean_weight) DESC, gene_a, gene_b;
