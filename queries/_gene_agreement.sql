-- Each compared gene's edges in two networks, counted and weighed. An edge agrees if both have it
-- with the same sign. Isolated genes have zeros.
--
--   SELECT * FROM _gene_agreement('demo', 'demo', false)
CREATE MACRO _gene_agreement(first_network, second_network, shared_genes) AS TABLE
WITH
compared AS MATERIALIZED (FROM _compared_genes(first_network, second_network, shared_genes)),
first_edges AS (SELECT gene_a, gene_b, weight::DOUBLE AS x FROM edges WHERE network = first_network),
second_edges AS (SELECT gene_a, gene_b, weight::DOUBLE AS y FROM edges WHERE network = second_network),
ends AS (
    SELECT unnest([gene_a, gene_b]) AS gene, x, y, (x < 0) = (y < 0) AS agrees
    FROM first_edges FULL JOIN second_edges USING (gene_a, gene_b)
    WHERE gene_a IN (FROM compared) AND gene_b IN (FROM compared)
),
sums AS (
    SELECT
        gene,
        count(x) AS degree_a,
        count(y) AS degree_b,
        count(*) FILTER (x < 0) AS negative_a,
        count(*) FILTER (y < 0) AS negative_b,
        count(*) FILTER (agrees) AS n_agreeing_edges,
        count(*) AS union_edges,
        sum(abs(x)) AS strength_a,
        sum(abs(y)) AS strength_b,
        sum(least(abs(x), abs(y))) FILTER (agrees) AS agreeing_weight,
        sum(greatest(abs(x), abs(y))) AS union_weight
    FROM ends
    GROUP BY gene
)
SELECT gene, coalesce(COLUMNS('_(a|b|edges|weight)$'), 0)
FROM compared LEFT JOIN sums USING (gene);
