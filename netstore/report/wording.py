"""Words that the plots, the findings and the methods share."""

PREDICTION_METHODS = {"neighbors": "neighbours", "modules": "module mates", "rwr": "a random walk"}


def fdr_text(fdr: float) -> str:
    return f"FDR {fdr:.2g}" if fdr > 1e-300 else "FDR below 1e-300"
