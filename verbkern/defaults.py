"""Default settings, chosen on held-out parts of the training data.

A fitted model stores the values that it used, so changing one here leaves stored models alone.
"""

DEFAULT_PARSER = "en_core_web_md"
ENCODER = "FacebookAI/roberta-base"

# The SVMs' C, and the settings of SPTK for verbs and roles.
C = 10.0
MU = 0.7
LEAF_WEIGHT = 0.3
# The number of training subtrees that the role labeller compares each candidate argument with.
ROLE_LANDMARKS = 400

# In the verb classifier's argument tree and window tree, the words are leaves and matter more than
# the shape, so leaves weigh more.
ARGUMENT_LEAF_WEIGHT, WINDOW_LEAF_WEIGHT = 3.0, 8.0
TOPIC_SHARE = 0.1  # the part of the kernel's weight that goes to the sentence's topic
# With an encoder, `fit` tries each of these as the trees' part of the kernel's weight.
TREE_SHARES = (0.1, 0.3, 0.6)
TARGET_GAMMA = 0.5  # the gamma of the RBF kernel on the encoder's vector of the verb
# The kernel between examples of two different verbs is multiplied by this factor. It is larger with
# an encoder, whose vectors already tell verbs apart.
OTHER_VERB, OTHER_VERB_WITH_ENCODER = 0.5, 0.8
