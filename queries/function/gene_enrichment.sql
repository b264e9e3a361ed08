-- The terms of a plain list of genes, with their hypergeometric p-values and FDR.
-- A background is counted as it is given. Without one it is the annotated genes of a species'
-- largest network, if that has three quarters of the list, and else every annotated gene.
-- A list is an SQL list, or text with commas between the genes.
--
--   SELECT * FROM gene_enrichment(['RPL10', 'RPL11', 'RPS6', 'RPS8'], 'go') LIMIT 10
CREATE MACRO gene_enrichment(
    gene_list, annotation_name, background_list := NULL,
    min_term_size := NULL, max_term_size := NULL, namespace_name := NULL
) AS TABLE
WITH listed AS MATERIALIZED (
    SELECT DISTINCT unnest(_as_list(gene_list)) AS gene
),
given AS MATERIALIZED (
    SELECT DISTINCT unnest(_as_list(background_list)) AS gene
),
largest AS MATERIALIZED (
    SELECT network, dataset, n_genes
    FROM _networks
    WHERE dataset IS NOT NULL AND n_genes >= 2 * (SELECT count(*) FROM listed)
        AND NOT EXISTS (FROM given)
    QUALIFY row_number() OVER (PARTITION BY species ORDER BY n_genes DESC, network) = 1
),
tried AS MATERIALIZED (
    SELECT '' AS scope, NULL::VARCHAR AS dataset, gene FROM given
    UNION ALL
    SELECT network, dataset, gene FROM _nodes JOIN largest USING (network)
),
in_tried AS MATERIALIZED (
    FROM _links(
        (SELECT list(tried) FROM tried),
        (SELECT list({target: gene, id_type: 'gene', id: gene, size: 1}) FROM listed)
    )
    QUALIFY EXISTS (FROM given)
        OR count(DISTINCT target) OVER (PARTITION BY scope) >= 0.75 * (SELECT count(*) FROM listed)
),
chosen AS MATERIALIZED (
    SELECT '' AS scope WHERE EXISTS (FROM given)
    UNION ALL
    (
        SELECT network FROM largest SEMI JOIN in_tried ON scope = network
        ORDER BY n_genes DESC, network LIMIT 1
    )
),
offered AS (SELECT '' AS scope, dataset, gene FROM tried SEMI JOIN chosen USING (scope)),
in_offered AS (SELECT '' AS scope, gene FROM in_tried SEMI JOIN chosen USING (scope)),
unbounded AS MATERIALIZED (
    SELECT true WHERE NOT EXISTS (FROM chosen)
),
all_genes AS MATERIALIZED (
    FROM offered WHERE NOT EXISTS (FROM unbounded)
    UNION
    SELECT '', NULL, gene
    FROM annotations
    WHERE annotation = annotation_name AND EXISTS (FROM unbounded)
),
in_list AS MATERIALIZED (
    SELECT scope, '' AS label, gene FROM in_offered
    UNION ALL
    SELECT scope, '', target
    FROM _annotation_links(
        (
            SELECT list({scope: '', dataset: NULL::VARCHAR, gene: gene})
            FROM listed
            WHERE EXISTS (FROM unbounded)
        ),
        annotation_name
    )
),
enriched AS MATERIALIZED (
    FROM _enrich(
        (SELECT list(in_list) FROM in_list),
        (SELECT list(all_genes) FROM all_genes),
        annotation_name, false, EXISTS (FROM given) OR EXISTS (FROM unbounded),
        smallest_term := min_term_size, largest_term := max_term_size, tested_namespace := namespace_name
    )
)
SELECT * EXCLUDE (scope, label)
FROM enriched LEFT JOIN _symbol_lists((SELECT list(genes) FROM enriched)) USING (genes)
WHERE _stored('annotation', annotation_name) AND _has_namespace(annotation_name, namespace_name) AND (
    SELECT CASE
        WHEN count(*) > 0 OR NOT EXISTS (FROM listed) THEN true
        ELSE error('netstore: None of the listed genes is in the background.')
    END
    FROM in_list
)
ORDER BY p_value, term_size, term;
