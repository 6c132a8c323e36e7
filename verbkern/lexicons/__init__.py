"""Readers of FrameNet, VerbNet, PropBank and SemLink, in their published formats."""
