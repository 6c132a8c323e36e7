from verbkern.formats.brackets import iter_bracketed
def read_trees(p): return list(iter_bracketed(p))
