"""Sphinx's settings for the manual: `sphinx-build -W docs build/manual`."""

import verbkern

project = "verbkern"
release = verbkern.__version__
html_theme = "furo"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc"]

myst_heading_anchors = 3  # The pages link to each other's headings, as plain Markdown does.
templates_path = ["templates"]
exclude_patterns = ["templates"]
default_role = "code"
autodoc_typehints = "none"  # The docstrings give the types.
numpydoc_show_class_members = False  # The template lists them, each with its docstring.


def skip_foreign_members(app, what, name, member, skip, options):
    """Leave out what a class inherits from scikit-learn or Python, and its plain attributes."""
    member = getattr(member, "fget", None) or getattr(member, "func", member)
    return skip or not (getattr(member, "__module__", None) or "").startswith("verbkern")


def setup(app):
    app.connect("autodoc-skip-member", skip_foreign_members)
