-- folder: differential

-- One row a comparison of co-expression between two groups of samples.
CREATE TABLE differentials (
    differential VARCHAR,
    group_1 VARCHAR,  -- a data set, or a level of a trait
    group_2 VARCHAR,
    n_1 INTEGER,      -- independent samples: replicates are averaged, and count once
    n_2 INTEGER,
    method VARCHAR,
    test VARCHAR,     -- permutation or fisher
    n_genes INTEGER,
    n_edges BIGINT,   -- the pairs that passed
    grouped_by VARCHAR,  -- the trait that names the replicates, if one does
    n_paired INTEGER     -- the donors that are in both groups
);

-- The pairs whose correlation differs, sorted, with gene_a < gene_b.
CREATE TABLE differential_edges (
    differential VARCHAR,
    gene_a VARCHAR,
    gene_b VARCHAR,
    r_1 FLOAT,
    r_2 FLOAT,
    z DOUBLE,        -- Fisher's; positive where r_1 is the higher
    p_value DOUBLE,  -- by the test: the share of pairs that differ as much by chance
    fdr DOUBLE       -- by the test; the family is all pairs of genes
);

-- How much each gene's correlations with all others differ.
CREATE TABLE rewiring (
    differential VARCHAR,
    gene VARCHAR,
    score DOUBLE,    -- the root mean square of r_1 - r_2 over all of its pairs
    degree INTEGER,  -- its pairs in differential_edges
    p_value DOUBLE,  -- of the score, from permuted labels; null under the fisher test
    fdr DOUBLE
);
