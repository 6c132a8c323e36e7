"""A small sample for the demo, the notebooks and the tests.

Its sentences were written for verbkern by a language model, and are model-labelled with
VerbNet 3.3 classes and parsed by spaCy. Their roles come from those parses by rule. They are
easy, so accuracy on them is no evidence.
The two miniature lexicons borrow names from FrameNet and VerbNet, and are model-written too.
"""

from pathlib import Path

TRAIN = Path(__file__).with_name("train.conllu")
TEST = Path(__file__).with_name("test.conllu")
FRAMENET = Path(__file__).with_name("framenet")
VERBNET = Path(__file__).with_name("verbnet")
LABEL = "VerbNet"
