"""The `verbkern` command. Commands import what they need when they run, so `--help` is quick."""

from __future__ import annotations

import atexit
import gc
import io
import sys
import warnings

import typer

from verbkern import progress
from verbkern.cli import (
    analysis,
    classifier,
    corpora,
    demo,
    english,
    experiments,
    explaining,
    kernels,
    mapping,
    roles,
    search,
)
from verbkern.cli.options import add_command
from verbkern.cli.terminal import progress_bars, say, stop_promptly
from verbkern.display.tables import printable
from verbkern.errors import VerbkernError

app = typer.Typer(
    help="Who did what to whom, by VerbNet, FrameNet and PropBank; and fast tree kernels.",
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    demo.demo,
    english.setup,
    analysis.analyze,
    english.lookup,
    search.search,
    kernels.gram,
    classifier.fit,
    classifier.predict,
    classifier.evaluate,
    explaining.fragments,
    explaining.explain,
    corpora.parse,
    corpora.lsa,
    experiments.cross_validate,
    experiments.curve,
    experiments.compare,
    experiments.reproduce,
):
    add_command(app, command)
add_command(app, mapping.map_frames, "map")
for name, purpose, commands in (
    ("roles", "Train and test a semantic role labeller.", (roles.fit, roles.evaluate)),
    (
        "import",
        "Turn a published corpus into labelled CoNLL-U.",
        (corpora.framenet, corpora.semlink, corpora.propbank, corpora.semcor),
    ),
):
    group = typer.Typer(help=purpose, no_args_is_help=True, rich_markup_mode=None)
    for member in commands:
        add_command(group, member)
    app.add_typer(group, name=name)


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and report errors that the user can put right in a line, with no traceback."""
    # Settings of the whole process are changed only when verbkern runs as a program.
    if arguments is None:
        # A corpus is millions of objects with no cycles, so collecting garbage often wastes time.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)  # This skips the last collection, which would delay the exit.
        # joblib warns of unused tasks when a command stops reading their results early.
        warnings.filterwarnings("ignore", r"\d+ tasks", module="joblib")
        stop_promptly()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with warnings.catch_warnings(), progress.listening(progress_bars()):
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            app(arguments, prog_name="verbkern")
    except VerbkernError as error:
        sys.exit(printable(f"error: {error}"))
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(printable(f"error: {where}{error.strerror or error}"))
    except MemoryError as error:
        sys.exit(f"error: out of memory. {error}")
