"""The models' default settings, chosen on held-out parts of the training data."""

C = 10.0
MU = 0.7
LEAF_WEIGHT = 0.3
ROLE_LANDMARKS = 400
ENCODER = "FacebookAI/roberta-base"
