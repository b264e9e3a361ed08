-- One row a candidate of each consistency study, ranked, with the recommended one marked.
-- mean and sd are of the adjusted Jaccard index over the splits. A candidate beats the null if its
-- mean is above that on permuted data by 0.01 plus four of the null's standard deviations. That
-- must hold for the null's own splits too: one with an outlier in both halves agrees more by chance.
-- score = (mean - null_mean) x coverage - edge_density, so that neither a network of a few genes
-- nor a dense one wins for being so. difference is the score less the best one's, paired by split.
-- Plain correlations owe much of their score to the few strongest patterns, which whitening damps
-- on purpose. So they rank after the others, once a whitened candidate beats the null.
--
--   SELECT candidate, rank, mean, sd, coverage, score, recommended FROM consistency_summary
CREATE VIEW consistency_summary AS
WITH
splits AS (
    SELECT
        study,
        candidate,
        repeat,
        -- Two empty networks agree in nothing.
        coalesce(max(value) FILTER (measure = 'adjusted_jaccard'), 0) AS adjusted,
        max(value) FILTER (measure = 'global_jaccard') AS unadjusted,
        max(value) FILTER (measure = 'coverage') AS covered,
        max(value) FILTER (measure = 'edge_density') AS filled
    FROM _consistency
    GROUP BY study, candidate, repeat
),
permuted AS (
    SELECT
        study,
        candidate,
        avg(coalesce(value, 0)) AS null_mean,
        stddev_samp(coalesce(value, 0)) AS null_sd,
        max(repeat) AS null_repeats
    FROM _consistency_null
    WHERE measure = 'adjusted_jaccard'
    GROUP BY study, candidate
),
scored AS (
    SELECT *, (adjusted - null_mean) * covered - filled AS split_score
    FROM splits JOIN permuted USING (study, candidate)
),
means AS (
    SELECT
        study,
        candidate,
        avg(adjusted) AS mean,
        stddev_samp(adjusted) AS sd,
        null_mean,
        null_sd,
        least(avg(adjusted), avg(adjusted) FILTER (repeat <= null_repeats))
            > null_mean + 0.01 + 4 * null_sd AS beats_null,
        avg(covered) AS coverage,
        avg(filled) AS edge_density,
        avg(unadjusted) AS global_jaccard,
        avg(split_score) AS score
    FROM scored
    GROUP BY study, candidate, null_mean, null_sd
),
described AS (
    SELECT
        *,
        -- A Python function has no sign, and is neither.
        sign IS NOT NULL AND method LIKE 'whitened-%' AS is_whitened,
        sign IS NOT NULL AND NOT is_whitened
            AND bool_or(is_whitened AND beats_null) OVER (PARTITION BY study) AS yields
    FROM means JOIN _consistency_candidates USING (study, candidate)
),
ranked AS (
    SELECT
        *,
        row_number() OVER (
            PARTITION BY study ORDER BY beats_null DESC, yields, round(score, 12) DESC, position
        ) AS rank
    FROM described
),
best AS (
    SELECT study, repeat, split_score AS best_score
    FROM scored SEMI JOIN (FROM ranked WHERE rank = 1) AS winner USING (study, candidate)
),
paired AS (
    SELECT
        study,
        candidate,
        avg(split_score - best_score) AS difference,
        stddev_samp(split_score - best_score) AS difference_sd
    FROM scored JOIN best USING (study, repeat)
    GROUP BY study, candidate
)
SELECT
    study, candidate, method, density, min_r, top_k, rank, mean, sd, coverage, null_mean, null_sd,
    beats_null, edge_density, global_jaccard, score, difference, difference_sd,
    rank = 1 AND beats_null AS recommended, is_default
FROM ranked JOIN paired USING (study, candidate)
ORDER BY study, rank;
