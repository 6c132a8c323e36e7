"""The shipped weights of the default mapping method, on real lexicons."""

import json
import runpy
from collections import defaultdict
from pathlib import Path

import pytest

import verbkern as vk
from tests.miniature import framenet_files, write_folder
from verbkern.mapping import frame_mapping
from verbkern.mapping.ranker import paper_links
from verbkern.mapping.scoring import accuracy, bands, gold_links

SCRIPT = Path(__file__).parents[1] / "scripts" / "fit_mapping_weights.py"


@pytest.fixture(scope="module")
def sources(data, lexicons, tmp_path_factory):
    """VerbNet 3.2, SemLink 1.2.2c, and 187 frames of FrameNet 1.5 that have only their verbs."""
    units = defaultdict(list)
    for line in (data / "framenet15/lexicon.tsv").read_text(encoding="utf-8").splitlines():
        lemma, frame = line.split("\t")
        units[frame].append(f"{lemma}.v")
    files = framenet_files({frame: ([], verbs) for frame, verbs in units.items()}, {})
    framenet = write_folder(tmp_path_factory.mktemp("framenet"), files)
    semlink = vk.SemLink(lexicons / "semlink-1.2.2c")
    return vk.Lexicons.read(framenet, lexicons / "verbnet-3.2", semlink)


@pytest.fixture(scope="module")
def links(sources, lsa250):
    return list(vk.FrameMapping(sources, vectors=lsa250).links.values())


def test_the_shipped_weights_agree_with_semlink_more_than_the_paper_does(sources, links):
    # The weights were fitted to these links, so this guards the file and measures no accuracy.
    gold = gold_links(sources)
    assert len(gold.frames) == 181
    ours = accuracy(links, gold)
    for least_shared in (3, 1):
        paper = accuracy(paper_links(sources, least_shared), gold)
        assert ours.frames > paper.frames and ours.verbs > paper.verbs
    assert ours.frames > 0.92 and ours.verbs > 0.88


def test_links_with_higher_scores_are_right_more_often(sources, links):
    low, middle, high = bands(links, gold_links(sources))
    assert low.accuracy < middle.accuracy < high.accuracy
    assert high.accuracy > 0.95 and high.frames > 100


def test_the_script_fits_weights_that_the_ranker_can_use(sources, lsa250, monkeypatch, tmp_path):
    # This FrameNet has no sentences to learn vectors from.
    monkeypatch.setattr(frame_mapping, "framenet_vectors", lambda _: lsa250)
    fitted = runpy.run_path(str(SCRIPT))["fit"](sources)
    for stage, weights in json.loads(frame_mapping.WEIGHTS.read_text()).items():
        assert fitted[stage].keys() <= weights.keys()
    (file := tmp_path / "weights.json").write_text(json.dumps(fitted))
    monkeypatch.setattr(frame_mapping, "WEIGHTS", file)
    assert accuracy(vk.FrameMapping(sources).links.values(), gold_links(sources)).frames > 0.9
