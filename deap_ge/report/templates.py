"""The HTML templates, which escape every value that they are given."""

import jinja2

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("deap_ge.report", ""),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
