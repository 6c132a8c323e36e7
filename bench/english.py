"""The English model: `analyze`, tables, `lookup` and `setup`, with an encoder too; and `map`."""

from __future__ import annotations

import csv
import statistics
from functools import partial

import verbkern as vk
from bench.inputs import Inputs
from bench.measure import Measure, call, command, heading, plain_spacy, report, seconds
from bench.roles import beside_spacy

_ENCODED = 400  # sentences


def run(inputs: Inputs) -> None:
    if not (model := inputs.english):
        return
    heading("The English model")
    beside_spacy(inputs, model)
    for count in (10, 2_000):
        with (table := inputs.scratch / "in.csv").open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([("id", "text"), *enumerate(inputs.sentences[:count])])
        for suffix in ("csv", "parquet"):
            written = command("analyze", model, table, "-o", inputs.scratch / f"out.{suffix}")
            report(f"verbkern analyze, {count:,} rows of CSV to {suffix}", written)
        analyses = vk.analyze(inputs.sentences[:count], model)
        report(f"to_pandas, {count:,} documents", call(analyses.to_pandas, 0))
    for word in ("sneeze", "take"):
        report(
            f"verbkern lookup {word}",
            min(command("lookup", word, "--model", model) for _ in range(2)),
        )
        report(f"vk.lookup({word!r}), again", call(partial(vk.lookup, word, model), 0))


def run_setup(inputs: Inputs) -> None:
    if inputs.english_sources:
        heading("Building the English model")
        words = "--data", inputs.english_sources, "-o", inputs.scratch / "english.vk"
        report("verbkern setup --data", command("setup", *words))


def run_map(inputs: Inputs) -> None:
    if inputs.lexicons:
        heading("Mapping")
        framenet, verbnet = inputs.lexicons
        words = "--framenet", framenet, "--verbnet", verbnet, "-o", inputs.scratch / "mapping.tsv"
        report("verbkern map", command("map", *words))
        report("vk.LinkTable, reading its table", call(partial(vk.LinkTable, words[-1]), 0))


def run_encoder(inputs: Inputs) -> None:
    """Compare with one pass of a network of BERT-base's size for each verb, as AllenNLP makes."""
    if not inputs.english_encoder:
        return
    import torch
    from transformers import AutoTokenizer, BertConfig, BertModel

    heading("With an encoder, one core")
    torch.set_num_threads(1)
    analyzer, texts = vk.Analyzer(inputs.english_encoder, n_jobs=1), inputs.sentences
    analyzer(texts[-200:])  # This loads the encoder, and prepares the support examples.
    ours = Measure(seconds(partial(analyzer, texts[:_ENCODED])), 0)
    assert analyzer.english and analyzer.english.encoding_
    tokenizer = AutoTokenizer.from_pretrained(analyzer.english.encoding_.name)
    # Untrained weights take the same time as trained ones.
    network = BertModel(BertConfig(vocab_size=len(tokenizer)), add_pooling_layer=False).eval()
    passes = []
    for doc in plain_spacy().pipe(texts[: _ENCODED // 4]):
        batch = [doc.text] * sum(token.pos_ in ("VERB", "AUX") for token in doc)
        with torch.inference_mode():
            passes.append(
                seconds(partial(network, **tokenizer(batch, return_tensors="pt"))) if batch else 0
            )
    theirs, rate = 1 / statistics.mean(passes), _ENCODED / ours.seconds
    report(
        "BERT-base for each verb, 100 sentences",
        Measure(sum(passes), 0),
        f"{theirs:.1f} sentences a second",
    )
    report(
        f"Analyzer, {_ENCODED} sentences",
        ours,
        f"{rate:.1f} a second, {rate / theirs:.1f} x as many",
    )
