"""Finding the trees, sentences and uses of verbs that are most like a given one."""
