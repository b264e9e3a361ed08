-- In a network, or with null in each, the genes that a user may mean by any of their ids or
-- names: those that match most closely.
--
--   SELECT * FROM _genes_meant('RPL10', 'demo')
CREATE MACRO _genes_meant(meant_gene, meant_network) AS TABLE
WITH
meant_records AS MATERIALIZED (SELECT source_kind, source, gene, symbol, entrez FROM _gene_records),
meant_aliases AS MATERIALIZED (
    SELECT 'genes' AS source_kind, gene_table AS source, gene, id_type, alias FROM gene_aliases
),
other_ids AS MATERIALIZED (
    SELECT
        unnest([stable_id(gene), entrez, symbol]) AS id,
        CASE WHEN symbol = meant_gene THEN 3 WHEN contains(symbol, '///') THEN 5 ELSE 4 END AS closeness
    FROM meant_records
    WHERE lower(symbol) = lower(meant_gene) OR stable_id(gene) = stable_id(meant_gene)
        OR entrez = meant_gene OR contains(' /// ' || symbol || ' /// ', ' /// ' || meant_gene || ' /// ')
    UNION ALL
    SELECT unnest([stable_id(gene), entrez, symbol]), CASE id_type WHEN 'synonym' THEN 6 ELSE 5 END
    FROM (FROM meant_aliases WHERE contains(lower(alias), lower(stable_id(meant_gene))))
    JOIN meant_records USING (source_kind, source, gene)
    WHERE lower(stable_id(alias)) = lower(stable_id(meant_gene))
    UNION ALL
    -- The rows of a network may be a gene's probes or transcripts.
    SELECT stable_id(alias), 5
    FROM meant_aliases
    SEMI JOIN (
        FROM meant_records WHERE lower(symbol) = lower(meant_gene) OR stable_id(gene) = stable_id(meant_gene)
    ) USING (source_kind, source, gene)
    WHERE id_type <> 'synonym'
    UNION ALL
    SELECT stable_id(meant_gene), 2
),
matching AS (
    SELECT network, gene, min(CASE WHEN gene = meant_gene THEN 1 ELSE closeness END) AS closeness
    FROM (
        SELECT network, gene, unnest(
            CASE WHEN contains(gene, '|') THEN list_append(string_split(gene, '|'), gene) ELSE [gene] END
        ) AS written
        FROM _nodes AS meant_nodes
        -- Unlike an OR, a range lets the scan skip other networks. Every name sorts before '~'.
        WHERE network BETWEEN coalesce(meant_network, '') AND coalesce(meant_network, '~')
            AND (contains(gene, '|') OR stable_id(gene) IN (SELECT id FROM other_ids))
    )
    JOIN other_ids ON other_ids.id = stable_id(written)
    GROUP BY network, gene
)
SELECT network, gene
FROM matching
WHERE _unmistakable(meant_gene)
QUALIFY closeness = min(closeness) OVER (PARTITION BY network);
