"""FrameNet, VerbNet, PropBank and SemLink, as they are published."""
