import tarfile
from pathlib import Path

import numpy as np
import platformdirs
import pytest
from hypothesis import HealthCheck, settings

import verbkern as vk
from tests import miniature
from tests.english_sources import write_sources
from tests.miniature import write_folder
from verbkern import sample
from verbkern.cli import main
from verbkern.defaults import DEFAULT_PARSER
from verbkern.sample.files import write_sample

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, which is not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs ../shared/data")
    return folder


@pytest.fixture(scope="session")
def lsa250(data):
    return vk.load_vectors(data / "lsa250.txt.gz")


@pytest.fixture(scope="session")
def train():
    return vk.read_instances(sample.TRAIN, sample.LABEL)


@pytest.fixture(scope="session")
def held_out():
    return vk.read_instances(sample.TEST, sample.LABEL)


@pytest.fixture(scope="session")
def model(train):
    return vk.VerbClassifier().fit(*train)


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "sample.vk"
    model.save(path)
    return path


@pytest.fixture(scope="session")
def labeller():
    return vk.RoleLabeller().fit(*vk.read_arguments(sample.TRAIN))


@pytest.fixture(scope="session")
def labeller_file(labeller, tmp_path_factory):
    path = tmp_path_factory.mktemp("labeller") / "roles.vk"
    labeller.save(path)
    return path


@pytest.fixture
def write(tmp_path):
    def write(content, name="input.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def run(capsys):
    """Run a command that must succeed, and return its standard output."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert not ended.value.code, printed.err
        return printed.out

    return run


@pytest.fixture
def fail(capsys):
    """Run a command that must fail with one line and no result, and return the line."""

    def fail(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        message = ended.value.code
        assert message.startswith("error: ") and "\n" not in message
        assert capsys.readouterr().out == ""
        return message

    return fail


@pytest.fixture
def folder(tmp_path):
    """Write a dictionary of files into a new folder."""
    return lambda files: write_folder(tmp_path / f"folder{len(list(tmp_path.iterdir()))}", files)


@pytest.fixture(scope="session")
def parser(tmp_path_factory):
    """The folder of a small spaCy pipeline, trained here on the bundled sample."""
    import spacy

    spacy.util.fix_random_seed(0)
    nlp, examples = spacy.blank("en"), []
    encoder = {
        "@architectures": "spacy.HashEmbedCNN.v2",
        "width": 32,
        "depth": 2,
        "embed_size": 500,
    }
    encoder |= {
        "window_size": 1,
        "maxout_pieces": 2,
        "subword_features": True,
        "pretrained_vectors": None,
    }
    for name in ("tagger", "parser", "trainable_lemmatizer"):
        rarest = {"parser": "min_action_freq", "trainable_lemmatizer": "min_tree_freq"}.get(name)
        nlp.add_pipe(name, config={"model": {"tok2vec": encoder}} | ({rarest: 1} if rarest else {}))
    for each in vk.read_sentences(sample.TRAIN):
        heads = [token if head < 0 else head for token, head in enumerate(each.heads)]
        gold = {"tags": each.xpos, "lemmas": each.lemmas, "heads": heads, "deps": each.relations}
        doc = spacy.tokens.Doc(nlp.vocab, list(each.forms))
        examples.append(
            spacy.training.Example.from_dict(doc, {k: list(v) for k, v in gold.items()})
        )
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for _ in range(8):
        for start in range(10):
            nlp.update(examples[start::10], sgd=optimizer)
    nlp.vocab.set_vector("Lunch", np.array([1.0, 2.0]))
    nlp.vocab.set_vector("dinner", np.array([2.0, 1.0]))
    path = tmp_path_factory.mktemp("spacy")
    nlp.to_disk(path)
    return str(path)


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    """Keep the tests away from the user's own English model and downloads."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setattr(platformdirs, "user_data_path", lambda *_, **__: home / "data")
    monkeypatch.setenv("VERBKERN_CACHE", str(home / "cache"))
    monkeypatch.delenv("VERBKERN_MODEL", raising=False)


@pytest.fixture(scope="session")
def english_sources(tmp_path_factory):
    write_sources(folder := tmp_path_factory.mktemp("sources"))
    return folder


@pytest.fixture(scope="session")
def english_file(english_sources, parser, tmp_path_factory):
    """An English model that is built from the miniature sources."""
    folder = tmp_path_factory.mktemp("english")
    with pytest.MonkeyPatch.context() as patch, pytest.warns(match="not the pinned versions"):
        patch.setenv("VERBKERN_CACHE", str(folder))
        return vk.setup(folder / "english.vk", data=english_sources, parser=parser, n_jobs=1)


@pytest.fixture(scope="session")
def lexicons(data, tmp_path_factory):
    """The real SemLink and VerbNet releases, unpacked."""
    path = tmp_path_factory.mktemp("lexicons")
    for archive in (data / "lexicons").iterdir():
        with tarfile.open(archive) as packed:
            # Debian 12's Python has no filters, and later ones warn unless one is set.
            packed.extraction_filter = getattr(tarfile, "data_filter", None)
            packed.extractall(path)
    return path


@pytest.fixture
def sample_folder(tmp_path, monkeypatch, parser, english_file):
    """Miniatures stand in for the downloads: spaCy's model, SemLink and NLTK's corpora."""
    write_sample(folder := tmp_path / "work")
    (folder / DEFAULT_PARSER).symlink_to(parser)
    miniature.write_folder(folder / "semlink-1.2.2c", miniature.SEMLINK)
    for name, files in {"treebank": miniature.TREEBANK, "propbank": miniature.PROPBANK}.items():
        miniature.write_folder(tmp_path / "corpora" / name, files)
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    monkeypatch.setenv("VERBKERN_MODEL", str(english_file))
    monkeypatch.chdir(folder)
