"""Fit the weights of the default mapping method to SemLink's links, and write them as JSON.

The package's verbkern/mapping/weights.json comes from SemLink 1.2.2c, FrameNet 1.5 and VerbNet 3.2:

    python scripts/fit_mapping_weights.py framenet_v15/ verbnet-3.2/ semlink-1.2.2c/ \\
        -o verbkern/mapping/weights.json
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path

import verbkern as vk
from verbkern.mapping.scoring import gold_links

DECIMALS = 3


def fit(lexicons: vk.Lexicons) -> dict[str, dict[str, float]]:
    """Return the weight of each feature, in each of the ranker's three stages."""
    gold = gold_links(lexicons)
    ranker = vk.FrameMapping(lexicons).ranker
    assert ranker is not None  # only the paper's method has no ranker
    return {
        stage: {feature: round(weight, DECIMALS) for feature, weight in weights.items()}
        for stage, weights in ranker.fit(gold, gold.frames)._asdict().items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("framenet", type=Path, help="FrameNet's folder")
    parser.add_argument("verbnet", type=Path, help="VerbNet's folder")
    parser.add_argument("semlink", type=Path, help="SemLink's folder")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the JSON file to write")
    options = parser.parse_args()
    try:
        lexicons = vk.Lexicons.read(options.framenet, options.verbnet, vk.SemLink(options.semlink))
        weights = fit(lexicons)
    except vk.VerbkernError as error:
        raise SystemExit(f"error: {error}") from None
    options.output.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
