"""What users and tools call their columns."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from netstore.wording import some

_SEPARATORS = re.compile(r"[\W_]+")
# No-break spaces come from web pages, and full-width letters from East Asian keyboards.
_LOOKALIKES = re.compile("[\u00a0\uff0b\uff0d\uff0e\uff10-\uff1a\uff21-\uff3a\uff41-\uff5a]")


def regular(text: str) -> str:
    """Text in which what looks the same is the same, so that it joins and groups."""
    if text.isascii():
        return text
    # Joining files leaves their byte-order marks anywhere.
    text = text.replace("\ufeff", "")
    text = _LOOKALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", text)


def plain(name: str) -> str:
    """A column name without case and punctuation: `Entrez_Gene_Id` is `entrezgeneid`."""
    return _SEPARATORS.sub("", name).lower()


# Each pattern matches a whole plain name.
GENE_ID = (
    "(ensembl|ensg|ens|gencode)(gene)?(stable)?(ids?)?(version)?|gene(stable)?ids?(version)?"
    "|(probe|probeset|feature|tracking|target|locus)ids?|idref|locustag"
)
GENE = "genes?|probes?|probeset|features?|id|identifier|locus|orf|query(name)?|rownames?|rowid"
SYMBOL = (
    "(hugo|hgnc|mgi|official|approved|dbobject)?(gene)?symbols?"
    "|(external|associated|preferred)?genenames?|geneshortname|featurename|preferredname"
)
ENTREZ = "entrez(gene)?(ids?)?|ncbigene(formerlyentrezgene)?(ids?)?|locuslink(id)?"
BIOTYPE = "(gene)?biotype|genetype|typeofgene"
TRANSCRIPT = "(ensembl)?(transcript|isoform)(stable)?(ids?|name)?(version)?|tx(id|name)?"
ANY_GENE = f"{GENE_ID}|{GENE}|{SYMBOL}|{ENTREZ}|{TRANSCRIPT}|names?"
SAMPLE = "samples?(ids?|names?)?|run|(sample)?accession"

# The attributes that name genes and join them to annotations.
GENE_ATTRIBUTES = {"symbol": SYMBOL, "entrez": ENTREZ, "biotype": BIOTYPE}


def is_named(name: str, pattern: str) -> bool:
    """Whether a column name is one of those in `pattern`."""
    return re.fullmatch(pattern, plain(name)) is not None


def spelling_notes(what: str, labels: Iterable[str | None]) -> list[str]:
    """A note on labels that may be one, typed two ways. `Aa` and `aa` can differ, so none merge."""
    folded = {label: label.lower().rstrip(".") for label in labels if label}
    if len({*folded.values()}) == len(folded):
        return []
    spellings = defaultdict(list)
    for label, key in folded.items():
        spellings[key].append(label)
    alike = [" / ".join(group) for group in spellings.values() if len(group) > 1]
    return [f"{what} that differ only by case or a full stop are kept apart: {some(alike, 3)}."]
