"""Default settings, chosen on held-out parts of the training data.

A fitted model stores the values that it used, so changing one here leaves stored models alone.
"""

DEFAULT_PARSER = "en_core_web_md"
ENCODER = "FacebookAI/roberta-base"

C = 10.0
MU = 0.7
LEAF_WEIGHT = 0.3
ROLE_LANDMARKS = 400

# In these two trees of the verb classifier the words are leaves, and matter more than the shape.
ARGUMENT_LEAF_WEIGHT, WINDOW_LEAF_WEIGHT = 3.0, 8.0
TOPIC_SHARE = 0.1  # of the kernel's weight
TREE_SHARES = (0.1, 0.3, 0.6)  # beside an encoder, `fit` takes the best of these for the trees
TARGET_GAMMA = 0.5  # of the RBF kernel on the encoder's vector of the verb
# What an example of another verb counts for. An encoder tells verbs apart by itself.
OTHER_VERB, OTHER_VERB_WITH_ENCODER = 0.5, 0.8
