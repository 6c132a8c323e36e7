"""Getting the English model's sources, and building it."""

import errno
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import verbkern as vk
from tests.english_sources import write_sources
from verbkern import sample
from verbkern.english import building, download, sources, training
from verbkern.english.corpora import Corpus, SourceReader
from verbkern.folders import cache_folder, data_folder, stored_model
from verbkern.formats.targets import labels_of
from verbkern.parsing import load_spacy

pytestmark = pytest.mark.filterwarnings("ignore:not the pinned")


class Host(BaseHTTPRequestHandler):
    """Serves `server.archives`. As GitHub does, it redirects an archive's address to another."""

    def do_GET(self):
        if "/archive/" in self.path and not self.path.startswith("/codeload"):
            self.send_response(302)
            self.send_header("Location", f"/codeload{self.path}")
            return self.end_headers()
        self.server.asked.append(path := self.path.removeprefix("/codeload"))
        if path not in self.server.archives:
            return self.send_error(404)
        content = self.server.archives[path]
        self.send_response(200)
        if "/archive/" not in path:  # GitHub does not say how long a repository's archive is.
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if path in self.server.cut else content)

    def log_message(self, *_):
        pass


def path_of(source):
    return urlsplit(source.url).path


def zipped(source, folder, extra=()):
    """The top folder is the package's name in NLTK and a wheel. GitHub's is `repository-commit`."""
    top = f"{source.name}-{Path(source.url).stem}" if "/archive/" in source.url else source.name
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{top}/unused/notes.md", "This is not needed.")
        for file in sorted(folder.rglob("*")):
            archive.write(file, f"{top}/{file.relative_to(folder).as_posix()}")
        for name in extra:
            archive.writestr(name, "x")
    return content.getvalue()


@pytest.fixture
def host(english_sources, monkeypatch):
    """A server on loopback, with the miniature sources pinned in place of the real ones."""
    pinned = [s._replace(digest=s.digest_of(english_sources / s.name)) for s in sources.SOURCES]
    real = sources.chosen_sources
    by_name = {each.name: each for each in pinned}
    monkeypatch.setattr(
        building, "chosen_sources", lambda names: [by_name[s.name] for s in real(names)]
    )
    monkeypatch.setattr(sources, "nltk_folders", list)
    with ThreadingHTTPServer(("127.0.0.1", 0), Host) as server:
        server.archives = {path_of(s): zipped(s, english_sources / s.name) for s in pinned}
        server.asked, server.cut, server.sources = [], set(), by_name
        monkeypatch.setenv("VERBKERN_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_setup_downloads_resumes_and_becomes_the_default(
    host, parser, english_file, run, fail, write
):
    story = write("We ordered two pizzas.")
    assert "run `verbkern setup`" in fail("analyze", story)
    host.cut.add(path_of(sources.PROPBANK))
    message = fail("setup", "--parser", parser)
    assert "propbank-frames could not be downloaded" in message and "Run this again" in message
    host.cut.clear()
    run("setup", "--parser", parser, "--jobs", 1)
    assert [path for path in set(host.asked) if host.asked.count(path) > 1] == [
        path_of(sources.PROPBANK)
    ]
    assert not list(cache_folder().rglob("notes.md")) and not list(cache_folder().rglob("*.pickle"))
    assert stored_model().read_bytes() == english_file.read_bytes()
    assert '"roleset": "order.02"' in run("analyze", story, "--parser", parser)


@pytest.mark.parametrize(
    ("name", "fault", "cause"),
    [
        ("semcor", "cut", "connection failed or was cut"),
        ("verbnet", "cut", "not a whole zip"),
        ("verbnet", "missing", "404"),
        ("verbnet", "changed", "digest"),
        ("verbnet", "x/verbnet3.4/../../../../evil.xml", "points outside its folder"),
        ("verbnet", "x\\..\\..\\evil.xml", "points outside its folder"),
        ("verbnet", "/evil.xml", "points outside its folder"),
    ],
)
def test_a_failed_download_names_the_source_and_leaves_nothing(
    host, english_sources, tmp_path, name, fault, cause
):
    source = host.sources[name]
    if fault == "cut":
        host.cut.add(path_of(source))
    elif fault == "missing":
        del host.archives[path_of(source)]
    else:
        entry = "x/verbnet3.4/new.xml" if fault == "changed" else fault
        host.archives[path_of(source)] = zipped(source, english_sources / name, [entry])
    with pytest.raises(vk.VerbkernError, match=f"{name} could not be.*{cause}.*--data DIR"):
        download.fetch(source, tmp_path / "a" / "downloads")
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == []


def test_a_full_disk_is_named(host, tmp_path, monkeypatch):
    def write_bytes(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    with pytest.raises(vk.VerbkernError, match=r"semcor: the disk of .* is full.*VERBKERN_CACHE"):
        download.fetch(host.sources["semcor"], tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_copy_is_fetched_again(host, tmp_path):
    file = download.fetch(host.sources["wordnet"], tmp_path) / "data.verb"
    whole = file.read_bytes()
    file.write_bytes(whole[:-5])
    download.fetch(host.sources["wordnet"], tmp_path)
    assert file.read_bytes() == whole


def test_spacys_model_is_found_where_setup_puts_it(host, parser, tmp_path):
    inner = tmp_path / "wheel" / "tiny_parser-3.8.0"
    load_spacy(parser).to_disk(inner.parent.mkdir() or inner)
    source = sources.PARSER._replace(name="tiny_parser", files=(f"{inner.name}/*",))
    host.archives[path_of(source)] = zipped(source, inner.parent)
    download.fetch(source._replace(digest=source.digest_of(inner.parent)), data_folder())
    assert vk.parse("We ordered pizza.", "tiny_parser")[0].forms[1] == "ordered"


def test_an_interrupted_build_keeps_its_steps(
    english_sources, parser, english_file, tmp_path, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    options = {"data": english_sources, "parser": parser, "n_jobs": 1}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training.Training, "_senses", interrupt)
        vk.setup(tmp_path / "english.vk", **options)
    assert not (tmp_path / "english.vk").exists()
    monkeypatch.setattr(training.Training, "_stages", interrupt)
    monkeypatch.setattr(vk.Parser, "_run", interrupt)
    assert vk.setup(tmp_path / "english.vk", **options).read_bytes() == english_file.read_bytes()


@pytest.mark.parametrize(
    ("names", "keys"),
    [
        ("nltk", {"VerbNet", "Frame"}),
        ("framenet", {"Frame"}),
        ("propbank-frames,verbnet", {"VerbNet", "Roleset"}),
    ],
)
def test_some_sources_give_some_inventories(english_sources, parser, tmp_path, run, names, keys):
    model = tmp_path / "some.vk"
    run("setup", "--data", english_sources, "--sources", names, "--parser", parser, "-o", model)
    (verb,) = vk.analyze(
        "The judge ordered the company to repay its customers.", model, parser=parser
    )[0].verbs[:1]
    assert set(verb.senses) == keys
    assert {key for key, name in verb.roles[0].names.items() if name} == keys


def test_mistakes_in_the_options(english_sources, parser, tmp_path, fail, monkeypatch):
    monkeypatch.setattr(sources, "nltk_folders", list)
    assert "nearest are semcor" in fail("setup", "--sources", "semcore")
    assert "needs UD_English-EWT" in fail("setup", "--sources", "propbank-release")
    assert "roles are learned from" in fail("setup", "--sources", "verbnet,semcor")
    message = fail("setup", "--data", tmp_path, "--parser", parser, "--sources", "framenet")
    assert "lacks framenet_v17 from https://" in message and "--sources" in message
    assert "spacy download" in fail("setup", "--data", english_sources, "--parser", "xx_absent")


def test_other_versions_are_used_with_a_warning(english_sources):
    with pytest.warns(vk.VerbkernWarning, match="not the pinned versions.*wordnet"):
        building._gathered([sources.WORDNET], english_sources)


def test_no_test_sentence_is_trained_on(tmp_path):
    test_words = write_sources(tmp_path)
    sentences = SourceReader(sources.found_in(tmp_path, sources.chosen_sources(None))).sentences()
    texts = [" ".join(each.words) for each in sentences]
    assert " ".join(test_words) not in texts
    assert {"The admiral ordered silence", "Ann gives alms", "We gave money"} <= set(texts)
    assert {each.corpus for each in sentences} == set(Corpus) - {Corpus.EXEMPLARS}


def test_class_pointers_find_their_verbs(english_sources):
    reader = SourceReader(sources.found_in(english_sources, sources.chosen_sources(None)))
    instances, _ = vk.read_arguments(sample.TRAIN)
    labels = zip(instances, labels_of(instances, "VerbNet"), strict=True)
    gold = {(tuple(each.sentence.forms), each.target): (label,) for each, label in labels}
    web = [each for each in reader.sentences() if each.corpus == Corpus.EWT]
    assert len(web) > 30
    assert all(m.senses["VerbNet"] == gold[tuple(s.words), m.word] for s in web for m in s.marks)


def test_the_model_holds_no_corpus_sentence(english_file):
    stored = english_file.read_bytes()
    assert b"They gave a bicycle to me." in stored  # VerbNet's own example
    for sentence in vk.read_sentences(sample.TRAIN):
        assert " ".join(sentence.forms[:5]).encode() not in stored
    assert b"The admiral ordered" not in stored
