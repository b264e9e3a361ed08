-- The genes behind one prediction: the gene's neighbours, or module mates, that have the term.
-- `annotated_as` is what each is annotated with directly. A walk also draws on genes further away.
-- The gene may be given by its symbol, and the term by its name.
--
--   SELECT * FROM explain_prediction('demo', 'RPL10', 'cytoplasmic translation')
CREATE MACRO explain_prediction(prediction_name, gene_id, term_id) AS TABLE
WITH made_from AS MATERIALIZED (
    SELECT network, annotation, module_set
    FROM prediction_sets AS its_set
    WHERE prediction = prediction_name
),
subject AS MATERIALIZED (
    SELECT _gene_in((SELECT network FROM made_from), gene_id) AS gene
    WHERE _current('prediction', prediction_name)
),
its_terms AS MATERIALIZED (
    SELECT term, name FROM terms SEMI JOIN made_from USING (annotation)
),
asked_term AS MATERIALIZED (
    SELECT term FROM its_terms WHERE term = term_id OR lower(name) = lower(term_id)
),
narrower AS (
    SELECT term FROM asked_term
    UNION
    SELECT term FROM term_ancestors SEMI JOIN made_from USING (annotation)
    WHERE ancestor IN (SELECT term FROM asked_term)
),
carriers AS (
    SELECT gene AS target, string_agg(coalesce(name, term), '; ' ORDER BY term) AS annotated_as
    FROM annotations
    SEMI JOIN made_from USING (annotation)
    SEMI JOIN narrower USING (term)
    JOIN its_terms USING (term)
    WHERE direct
    GROUP BY gene
),
partners AS MATERIALIZED (
    SELECT neighbor, weight
    FROM neighbors SEMI JOIN made_from USING (network) SEMI JOIN subject USING (gene)
),
voters AS (
    SELECT neighbor FROM partners WHERE (SELECT module_set IS NULL FROM made_from)
    UNION
    SELECT mate.gene
    FROM modules AS own
    SEMI JOIN made_from USING (module_set)
    SEMI JOIN subject USING (gene)
    JOIN modules AS mate USING (module_set, module)
),
linked AS MATERIALIZED (
    SELECT gene, target
    FROM _annotation_links(
        (
            SELECT list({scope: network, dataset: dataset, gene: gene})
            FROM nodes JOIN networks USING (network) SEMI JOIN made_from USING (network)
        ),
        (SELECT annotation FROM made_from)
    )
)
SELECT neighbor, symbol, weight, annotated_as
FROM voters
JOIN linked ON linked.gene = neighbor
JOIN carriers USING (target)
LEFT JOIN partners USING (neighbor)
LEFT JOIN gene_names ON id = stable_id(neighbor)
WHERE target NOT IN (SELECT target FROM linked SEMI JOIN subject USING (gene))
    AND (
        SELECT CASE
            WHEN count(*) > 0 THEN true
            ELSE error(concat(
                'netstore: There is no term ''', term_id, '''. Give its id or its whole name, ',
                'as in the table terms.'
            ))
        END
        FROM asked_term
    )
ORDER BY abs(weight) DESC, neighbor;
