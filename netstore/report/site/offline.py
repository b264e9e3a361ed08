"""`netstore report`: one HTML file that needs nothing else, and is the same for the same store."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from netstore.errors import ParameterError
from netstore.formats.writing.target import check_target, new_file
from netstore.public import public
from netstore.report import canvas
from netstore.report.reading import Named
from netstore.report.site.answers import Answers
from netstore.report.site.asking import questions
from netstore.report.site.luggage import Luggage
from netstore.report.site.outline import title_of
from netstore.report.site.shell import shell
from netstore.store import Artifact, Store
from netstore.wording import some
from netstore.workers.sharing import sharing

log = logging.getLogger(__name__)

MOST_BYTES = 9_800_000


@public
def write_report(
    store: Store,
    output: str | os.PathLike[str],
    networks: Named | Sequence[Named] = (),
    *,
    replace: bool = False,
) -> Path:
    """Write the report on a store or, given `networks`, on those and what belongs to them."""
    path = Path(output)
    if path.suffix.lower() not in (".html", ".htm"):
        raise ParameterError(f"The report is a web page: end {path.name} in .html.")
    check_target(path, replace)
    page, _ = rendered(store, networks)
    with new_file(path, replace) as partial:
        partial.write_bytes(page)
    log.info("Wrote %s (%.1f MB).", path, len(page) / 1e6)
    return path


def warm_up() -> None:
    """Load what a report needs, for a caller that has a core to spare beforehand."""
    questions()
    shell("")
    canvas.warm_up()


def rendered(store: Store, networks: Named | Sequence[Named]) -> tuple[bytes, list[Artifact]]:
    """The page, and the results behind it."""
    with (
        sharing(),
        Answers(store, networks) as answers,
        Luggage(answers, store.workers.threads) as luggage,
    ):
        scope, title = answers.scope, title_of(answers.scope)
        if stale := [result for result in scope.shown if result in scope.stale]:
            log.warning("Stale, and marked so in the report: %s.", some(stale))
        text = {name: answers.answer(name, {}) for name in ("findings", "methods")}
        held = luggage.filled(text, MOST_BYTES - len(shell(title, text | {"held": {}})))
        return shell(title, text | {"held": held}), scope.used
