"""An explanation as one self-contained HTML page."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from sts.model.explanation import Explanation


def explanation_page(explanation: Explanation) -> str:
    templates = Environment(
        loader=PackageLoader("sts.model"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    terms = explanation.contributions | explanation.adjustments
    widest = max(map(abs, terms.values())) or 1.0
    page = templates.get_template("explanation.html").render(
        explanation=explanation, terms=terms, widest=widest
    )
    # A command line in another encoding leaves surrogates, which no file can hold.
    return page.encode(errors="replace").decode()
