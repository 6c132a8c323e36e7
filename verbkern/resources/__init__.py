"""The published lexicons and corpora."""

DEFAULT_PARSER = "en_core_web_md"
