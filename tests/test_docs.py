"""Runs the manual's examples in the folder that `verbkern demo -o` writes."""

import re
import shlex
from pathlib import Path

import pytest
from distributed import LocalCluster
from typer.main import get_command

import verbkern as vk
from verbkern.cli import app
from verbkern.defaults import DEFAULT_PARSER

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"(<!-- needs corpora -->\n)?```(sh|python)\n(.*?)```", re.DOTALL)
# `.ci/run` runs the first itself. The others start a cluster or a benchmark, or download a model.
NOT_OURS = ("python3 -m venv", "source .venv", "dask ", "python -m ", "pip install")


def commands(block):
    for line in block.replace("\\\n", " ").splitlines():
        if not line.startswith(NOT_OURS):
            yield from (shlex.split(part, comments=True) for part in line.split(" && "))


def check_options(words):
    command = get_command(app)
    while hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    command.make_context("verbkern", words)


@pytest.mark.parametrize(
    "page", [n for n, p in PAGES.items() if BLOCK.search(p.read_text("utf-8"))]
)
def test_examples_run(page, sample_folder, monkeypatch, run):
    names = {}
    for needs_corpora, language, block in BLOCK.findall(PAGES[page].read_text("utf-8")):
        if language == "python":
            exec(block, names)
            continue
        for program, *words in commands(block):
            assert program in ("verbkern", "cd")
            if program == "cd":
                monkeypatch.chdir(words[0])
                Path(DEFAULT_PARSER).symlink_to(Path("..", DEFAULT_PARSER))
            elif needs_corpora:
                check_options(words)
            elif "--scheduler" in words:
                with LocalCluster(n_workers=1, processes=False, dashboard_address=None) as cluster:
                    run(*words[:-1], cluster.scheduler_address)
            else:
                run(*words)


@pytest.mark.parametrize("page", PAGES)
def test_links_and_modules_exist(page):
    text = PAGES[page].read_text("utf-8")
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = PAGES[page].parent / (file or page)
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
    for module in re.findall(r"`(\w+/\w+\.py)`", text):
        assert (ROOT / "verbkern" / module).exists()


def test_reference_lists_every_public_name():
    listed = re.findall(r"^   (\w+)$", PAGES["api.md"].read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(vk.__all__)
