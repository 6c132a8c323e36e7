import gzip

import conllu as library
import pytest
from hypothesis import given
from hypothesis import strategies as st

import verbkern as vk
from tests.examples import DOGS_BARK, conllu


def parsed(path):
    instances, labels = vk.read_instances(path, "Frame")
    return vk.build_trees(instances), labels.tolist()


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("1\tDogs", "\ufeff1\tDogs"),
        lambda text: text.rstrip(),
        lambda text: text.replace("\n", " \t\n"),
        lambda text: text.replace("\t", "   "),
        lambda text: "\n# a title\n\n" + text.replace("\n\n", "\n\n\n"),
        lambda text: text.replace("1\tDogs", "1-2\tboth" + "\t_" * 8 + "\n1\tDogs"),
        lambda text: text.replace("2\tbark", "1.1\tgap" + "\t_" * 8 + "\n2\tbark"),
        lambda text: text.replace("Frame=", "SpaceAfter=No|OldFrame=x|Frame="),
    ],
)
def test_ordinary_variants_read_alike(write, change):
    assert parsed(write(change(DOGS_BARK * 2), "changed")) == parsed(write(DOGS_BARK * 2))


def test_conllu_plus_columns(write):
    text = "# global.columns = ID FORM HEAD DEPREL MISC\n1\tGo\t0\troot\tFrame=_\n"
    instances, labels = vk.read_instances(write(text), "Frame")
    assert (instances[0].lemma, labels.tolist()) == ("go", [None])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (conllu("a a X X 0 root", "b b X X 3 dep"), "line 6: HEAD is '3', out of the range 0 to 2"),
        (conllu("a a X X -1 root"), "line 5: HEAD is '-1'"),
        (conllu("a a X X _ _"), "line 5: the token has no HEAD"),
        (conllu("a a X X 0 root", "b b X X 3 dep", "c c X X 2 dep"), "line 6: .* cycle"),
        (conllu("a a X X 1 dep"), "line 5: .* cycle"),
        ("1\ta\ta\tX\tX\t_\t0\troot\t_\n", "line 5: expected 10 columns .* found 9"),
        (DOGS_BARK[:-1] + DOGS_BARK, "line 7: .* blank line missing"),
        (DOGS_BARK.replace("2\tbark", "x\tbark"), "line 6: 'x' is not a token ID"),
    ],
)
def test_errors_name_file_line_and_cause(write, bad, message):
    with pytest.raises(vk.VerbkernError, match=f"input.txt, {message}"):
        vk.read_sentences(write(DOGS_BARK + "# a comment\n" + bad))


def test_missing_key_lists_the_keys_there(write):
    with pytest.raises(vk.VerbkernError, match=r"'frame'.*keys there: Frame"):
        vk.read_instances(write(DOGS_BARK), "frame")


@given(st.lists(st.integers(0, 7), min_size=1, max_size=7))
def test_heads_are_accepted_exactly_when_they_form_trees(write, heads):
    def rooted(token):
        for _ in heads:
            token = token and heads[token - 1]
        return token == 0

    path = write(conllu(*(f"w w X X {head} dep" for head in heads)))
    if max(heads) <= len(heads) and all(map(rooted, range(1, len(heads) + 1))):
        assert vk.read_trees(path, "loct")[0].size == len(heads) + (heads.count(0) > 1)
    else:
        with pytest.raises(vk.VerbkernError):
            vk.read_sentences(path)


def test_agrees_with_the_library_on_a_treebank(data):
    path = data / "verbnet-ewt/test.conllu.gz"
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for ours, theirs in zip(vk.read_sentences(path), library.parse_incr(file), strict=True):
            words = [token for token in theirs if isinstance(token["id"], int)]
            assert list(ours.forms) == [token["form"] for token in words]
            assert list(ours.heads) == [token["head"] - 1 for token in words]


def test_finding_verbs_skips_auxiliaries(write):
    universal = conllu("has have AUX VBZ 2 aux", "gone go VERB VBN 0 root")
    conll_2008 = conllu("has have _ VBZ 0 ROOT", "gone go _ VBN 1 VC")
    verbs = vk.find_verbs(vk.read_sentences(write(universal + conll_2008)))
    assert [verb.lemma for verb in verbs] == ["go", "go"]


@pytest.mark.parametrize(
    "misc",
    ["frame=A", "Frames=A", "Frame:A", "Frame=A;Args=Agent:1", "LU=a.v,Frame=A", "Frame=A|Frame=B"],
)
def test_a_mistyped_label_is_named(write, misc):
    with pytest.raises(vk.VerbkernError, match="line 4: token 2 has"):
        vk.read_instances(write(DOGS_BARK + DOGS_BARK.replace("Frame=Noise", misc)), "Frame")


@pytest.mark.parametrize("tags", ["VBP _", "VBP VBP", "VBP VERB", "verb VBP"])
def test_tags_in_the_wrong_column(write, tags):
    path = write(conllu("Dogs dog NOUN NNS 2 nsubj", f"bark bark {tags} 0 root"))
    expected = vk.find_verbs(vk.read_sentences(write(DOGS_BARK, "clean")))
    assert vk.build_trees(vk.find_verbs(vk.read_sentences(path))) == vk.build_trees(expected)


def test_unknown_tags_are_named(write):
    with pytest.raises(vk.VerbkernError, match="universal or Penn tags in UPOS, not 'VVFIN'"):
        vk.find_verbs(vk.read_sentences(write(conllu("bellt bellen VVFIN _ 0 root"))))


def test_skipping_most_of_a_file_is_an_error(write):
    with pytest.raises(vk.VerbkernError, match="2 of 3 sentences are malformed"):
        vk.read_sentences(write(DOGS_BARK + conllu("a a X X 9 dep") * 2), skip_bad=True)
