"""What a model learned: its fragments, and each word's part in an answer."""
