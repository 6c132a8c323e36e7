from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import verbkern as vk
from verbkern import sample
from verbkern.cli import main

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
