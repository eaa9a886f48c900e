"""Says how the fields of records were read, and how much each counted."""

import logging

from sts.tasks.compared import Found
from sts.text.display import printable

log = logging.getLogger(__name__)


def log_fields(found: Found) -> None:
    """Log each field's kind and weight, if the rows were compared field by field."""
    fields = found.about.get("fields", {})
    listed = (f"{name} {own['weight']:.0%} ({own['kind']})" for name, own in fields.items())
    if len(fields) > 1:
        source = ", after your decisions" if found.decisions.fitted else ""
        log.info(printable(f"The fields' weights{source}: {', '.join(listed)}."))
