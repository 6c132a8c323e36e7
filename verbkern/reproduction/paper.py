"""What the two papers report: accuracy in percent."""

# The 2012 paper keeps only the frames that have more than 100 examples.
FRAMENET_MIN_EXAMPLES = 101


def _table(
    bow: float, sk: float, **trees: tuple[float, float, float]
) -> dict[tuple[str, str], float]:
    """Return accuracy by (tree, kernel), from each tree's figures for SST, PTK and SPTK."""
    cells = {
        (tree, kind): accuracy
        for tree, row in trees.items()
        for kind, accuracy in zip(("sst", "ptk", "sptk"), row, strict=True)
    }
    return cells | {("words", "bow"): bow, ("words", "sk"): sk}


# Croce, Moschitti, Basili and Palmer (2012), by tree and kernel. Their STK is SST.
TABLE_1 = _table(
    79.08, 82.08, ct=(83.83, 84.57, 84.46), grct=(84.83, 85.15, 85.28), lct=(77.73, 86.03, 86.72)
)
TABLE_2 = _table(91.13, 91.84, grct=(92.67, 92.97, 93.54), lct=(90.28, 92.99, 93.78))
TABLE_3 = _table(
    88.16, 89.86, ct=(91.14, 91.66, 91.66), grct=(91.71, 92.38, 92.33), lct=(89.20, 92.54, 92.55)
)

# Giuglea and Moschitti (2006), by what the role classifier is given.
ROLE_ACCURACY = {
    "gold frame": 90.8,
    "gold class": 88.23,
    "automatic frame": 85.64,
    "automatic class": 84.45,
    "neither": 80.99,
}
