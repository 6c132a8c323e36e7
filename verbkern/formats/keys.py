"""The MISC keys under which the importers write a target's sense."""

FRAME, VERB_CLASS, ROLESET = "Frame", "VerbNet", "Roleset"
