"""The command `demo`."""

from pathlib import Path
from textwrap import indent
from typing import Annotated

from typer import Option

import verbkern as vk
from verbkern import sample
from verbkern.display.tables import text_table


def demo(
    folder: Annotated[
        Path | None,
        Option("--output", "-o", help="Instead, write the sample's files into this new folder."),
    ] = None,
) -> None:
    """Train and test a classifier on the bundled sample, explaining each step."""
    if folder:
        from verbkern.sample.files import write_sample

        write_sample(folder)
        print(f"Wrote the sample to {folder}. The manual's commands run in that folder.")
        return
    train, train_labels = vk.read_instances(sample.TRAIN, sample.LABEL)
    test, test_labels = vk.read_instances(sample.TEST, sample.LABEL)
    verbs = ", ".join(sorted({instance.lemma for instance in train}))
    print(
        f"1. The sample has {len(train) + len(test)} parsed sentences, model-labelled with "
        f"{len(set(train_labels))} VerbNet classes of\n   {verbs}.\n\n"
        "2. Each verb becomes a few trees of the words around it, such as this one:\n"
        f"   {train[0]}\n   {vk.build_trees(train[:1], 'loct')[0]}\n\n"
        f"3. From {len(train)} of the sentences, verbkern learns word vectors, and for each class"
        "\n   an SVM that compares such trees with the smoothed partial tree kernel.\n",
        flush=True,
    )
    model = vk.VerbClassifier().fit(train, train_labels)

    print("4. Here are held-out uses of 'order', which is 58.3 (command) or 13.5.1 (obtain):")
    for instance, gold, answer in zip(test, test_labels, model.predict(test), strict=True):
        if instance.lemma == "order":
            print(f"   {answer:7} {'right' if answer == gold else 'wrong'}  {instance}")

    print("\n5. All held-out sentences, beside always choosing a verb's most frequent class:")
    print(text_table(*vk.evaluate(model, test, test_labels).accuracy_table()))
    print("The sample is small, easy and model-labelled, so this is no evidence of real accuracy.")

    print("\n6. A role labeller learns from the same sentences. Here is one that it has not seen:")
    labeller = vk.RoleLabeller().fit(*vk.read_arguments(sample.TRAIN))
    print(indent(str(vk.analyze(test[:1], labeller)), "   "))
    print(
        "\nThe same steps as commands, which take your own CoNLL-U files too:\n"
        "   verbkern demo -o sample && cd sample\n"
        f"   verbkern fit train.conllu --label {sample.LABEL} -o classes.vk\n"
        "   verbkern evaluate classes.vk test.conllu\n"
        "   verbkern roles fit train.conllu -o roles.vk\n"
        "   verbkern analyze roles.vk test.conllu"
    )
