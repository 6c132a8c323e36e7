"""Readers and writers of file formats: CoNLL-U, bracketed trees, SVM data files and tables."""
