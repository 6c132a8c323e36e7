"""The English model, which gives a predicate its class, frame, roleset and roles at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np

from verbkern.english.classifiers import Counts
from verbkern.english.examples import universal_clauses
from verbkern.english.roles import LABELLED, UNCALIBRATED, NamedSpan, RoleModel, plain_role
from verbkern.english.senses import AUXILIARIES, SenseModel
from verbkern.english.tagger import Tagger
from verbkern.errors import VerbkernError, check_choice, nearest
from verbkern.explain.explanation import Explanation
from verbkern.explain.fragments import Fragments
from verbkern.explain.word_classes import WordClasses
from verbkern.formats.targets import FRAME, ROLESET, VERB_CLASS
from verbkern.kernels.tree import TreeKernel
from verbkern.lexicons.unified import INVENTORIES, UnifiedLexicon, decode_lexicon
from verbkern.lexicons.verbnet import SyntacticFrame
from verbkern.roles.storing import restore_stages, store_stages
from verbkern.runtime import gc_paused
from verbkern.storage import parts
from verbkern.storage.archive import Archive, Weight, require
from verbkern.storage.model import StoredModel
from verbkern.syntax.adapters import as_instances
from verbkern.syntax.classes import Spellings
from verbkern.syntax.labels import NONE
from verbkern.syntax.sentence import Instance
from verbkern.vectors.contexts import Encoding
from verbkern.verbs.classifier import VerbClassifier
from verbkern.verbs.reading import Reading

_ENCODED_AT_ONCE = 5_000  # So many predicates fit in the cache of the encoder's vectors.


class Proposition(NamedTuple):
    """All that the models say of one predicate. Only the English model gives the last two."""

    reading: Reading
    roles: list[NamedSpan] | None
    class_name: str | None = None
    frame: SyntacticFrame | None = None  # the one of its class that its roles fit

    def is_mere_auxiliary(self) -> bool:
        """Tell whether the roleset is that of an auxiliary, and there is no frame and no role."""
        labels = {key: each.label for key, each in self.reading.senses.items()}
        return (
            labels.get(ROLESET) in AUXILIARIES
            and labels.get(FRAME, NONE) == NONE
            and not self.roles
        )

    def at_least(self, least: float) -> Proposition:
        """Leave out the senses and roles that are less probable, and what depends on them."""
        if not least:
            return self
        senses = {k: each for k, each in self.reading.senses.items() if each.confidence >= least}
        roles = []
        for role in self.roles or ():
            if role.names is None or role.confidences is None:
                roles += [role] * (role.span.confidence >= least)
                continue
            # PropBank's labels mean something with no roleset, unlike the other two kinds.
            sure = {
                k: p for k, p in role.confidences.items() if p >= least and k in (ROLESET, *senses)
            }
            kept = {*sure, *senses.keys() & {VERB_CLASS}}
            names = {key: name if key in kept else None for key, name in role.names.items()}
            description = role.description if ROLESET in senses and ROLESET in sure else None
            roles += [NamedSpan.of(role.span[1:3], names, sure, description)] if sure else []
        of_class = (self.class_name, self.frame) if VERB_CLASS in senses else ()
        return Proposition(self.reading._replace(senses=senses), self.roles and roles, *of_class)


class EnglishModel(StoredModel):
    """The model that `setup` builds, for classes, frames, rolesets and roles.

    `load_model` reads one, and `Analyzer` and `analyze` run it.

    Attributes
    ----------
    classifiers_ : dict of str to VerbClassifier
        The tree-kernel classifiers, under "VerbNet", "Frame" and "Roleset". One is absent if its
        sources were. Their own probabilities are not calibrated, as those of an analysis are.
    sources_ : list of str
        The names of the sources that it was built from.
    encoding_ : Encoding or None
        The encoder that it was built with, if any.
    """

    ARCHIVE_KIND = "english-model"

    @classmethod
    def _of(
        cls, senses: SenseModel, roles: RoleModel, encoding: Encoding | None, sources: Sequence[str]
    ) -> Self:
        model = cls()
        model._senses, model._roles, model.sources_ = senses, roles, list(sources)
        model.encoding_ = encoding
        model.classifiers_ = dict(senses.classifiers)
        return model

    _senses: SenseModel
    _roles: RoleModel
    sources_: list[str]
    classifiers_: dict[str, VerbClassifier]

    encoding_: Encoding | None

    def use_encoder(self, name: str) -> Self:
        """Load the model's encoder from another place.

        Parameters
        ----------
        name : str
            A Hugging Face name or a folder, with the weights that the model was built with.

        Returns
        -------
        EnglishModel
            This model.
        """
        if self.encoding_ is None:
            raise VerbkernError("this model was built with no encoder")
        self.encoding_ = self.encoding_.moved_to(name)
        for classifier in (each for each in self.classifiers_.values() if each.encoding_):
            classifier.use_encoder(name)
        return self

    def _propositions(self, instances: Sequence[Instance]) -> list[Proposition]:
        """Analyse predicates that `PredicateFinder` has found."""
        found, lexicon = [], self._senses.lexicon
        step = _ENCODED_AT_ONCE if self.encoding_ else len(instances) + 1
        for part in (instances[first : first + step] for first in range(0, len(instances), step)):
            sentences = (tuple(each.sentence.forms) for each in part)
            encoded = self.encoding_.word_vectors(sentences, part) if self.encoding_ else {}
            with gc_paused():
                readings = self._senses.readings(predicates := universal_clauses(part))
                labelled = self._roles.label(predicates, readings, encoded)
            for reading, (roles, frame) in zip(readings, labelled, strict=True):
                number = reading.senses[VERB_CLASS].label if VERB_CLASS in reading.senses else NONE
                name = None if number == NONE else lexicon.class_name(number)
                found.append(Proposition(reading, roles, name, frame))
        return found

    def _propbank_roles(self) -> list[str]:
        stages = self._roles.stages.get(ROLESET)
        return [*map(plain_role, stages.classifier.inventory.roles[NONE])] if stages else []

    def _classifier(self, key: str | None, sense: str | None = None) -> VerbClassifier:
        """Return the classifier of an inventory, or else the one that has a sense, or the first."""
        if key is not None:
            check_choice("the inventory", key, self.classifiers_)
            return self.classifiers_[key]
        for each in self.classifiers_.values():
            known = each.inventory_.class_counts
            if sense is None or Spellings(known).known(sense) in known:
                return each
        names = (n for each in self.classifiers_.values() for n in each.inventory_.class_counts)
        hint = nearest(sense or "", names)
        raise VerbkernError(f"the model has no class, frame or roleset {sense!r}{hint}")

    def fragments(
        self, name: str, versus: str | None = None, verb: str | None = None, **options: Any
    ) -> Fragments:
        """Find the tree fragments that weigh most for a sense, and against it.

        Parameters
        ----------
        name : str
            A class, a frame or a roleset.
        versus : str, optional
            Another sense of the same inventory, to contrast with it.
        verb : str, optional
            Keep only the fragments of this verb's sentences.
        **options : dict
            The options of `VerbClassifier.fragments`.

        Returns
        -------
        Fragments
            The heaviest fragments, with their weights.
        """
        found = self._classifier(None, name).fragments(name, versus, verb, **options)
        named = self._senses.lexicon.class_name
        return replace(found, name=named(found.name), versus=found.versus and named(found.versus))

    def word_classes(self, verb: str, slot: str, key: str | None = None) -> WordClasses:
        """Find the groups of similar words that pull one slot of a verb toward each sense.

        Parameters
        ----------
        verb : str
            The verb's lemma.
        slot : str
            A relation of Universal Dependencies, such as "obj".
        key : {"VerbNet", "Frame", "Roleset"}, optional
            The inventory. By default it is the model's first.

        Returns
        -------
        WordClasses
            The groups for each sense.
        """
        return self._classifier(key).word_classes(verb, slot)

    def explain(self, x: Any, name: str | None = None, key: str | None = None) -> Explanation:
        """Take the margin of one of a predicate's senses apart, by word and by fragment.

        Parameters
        ----------
        x : Instance
            A predicate in its sentence.
        name : str, optional
            The class, frame or roleset to explain. By default it is the model's answer.
        key : {"VerbNet", "Frame", "Roleset"}, optional
            The inventory. By default it is that of `name`, or else the model's first.

        Returns
        -------
        Explanation
            Its basis is "joint" if the answer is not the sense with the largest margin.
        """
        classifier = self._classifier(key, name)
        if len(predicates := universal_clauses(as_instances(x))) != 1:
            return classifier.explain(x)  # This names the mistake.
        (reading,), (clause,) = self._senses.readings(predicates), predicates
        label, _, basis = reading.senses[classifier.label_key_]
        found = classifier.explain(clause.instance, name or (None if label == NONE else label))
        named = self._senses.lexicon.class_name
        margins = {named(sense): margin for sense, margin in found.margins.items()}
        return replace(
            found,
            label=named(label),
            basis=basis,
            margins=margins,
            explained=named(found.explained),
        )

    def _to_archive(self) -> Archive:
        senses, roles = self._senses, self._roles
        header = {
            "sources": self.sources_,
            "counts": senses.counts,
            "weights": senses.weights,
            "calibration": roles.calibration,
        }
        kernel = next(iter(self.classifiers_.values())).kernel_
        classifiers = {
            k: parts.without_vectors(c._to_archive()) for k, c in self.classifiers_.items()
        }
        stored = {
            "kernel": parts.store_kernels({"tree": kernel}),
            "senses": Archive({}, {}).with_parts(classifiers),
            "roles": Archive({}, {}).with_parts(
                {k: store_stages(s) for k, s in roles.stages.items()}
            ),
        }
        stored["encoding"] = parts.store_encoding(self.encoding_)
        stored |= {"tagger": roles.tagger.to_archive()} if roles.tagger else {}
        # The lexicon is a member of its own, so that `lookup` need not read the rest.
        lexicon = np.frombuffer(msgspec.json.encode(senses.lexicon), np.uint8)
        return Archive(header, {"lexicon": lexicon}).with_parts(stored)

    @classmethod
    def _from_archive(cls, archive: Archive, n_jobs: int) -> Self:
        lexicon = decode_lexicon(archive.array("lexicon", np.uint8))
        (kernel,) = parts.restore_kernels(archive.part("kernel"), ["tree"], n_jobs)
        require(isinstance(kernel, TreeKernel), "it lacks its tree kernel")
        senses, roles = (
            archive._replace(vectors=kernel.vectors).part("senses"),
            archive.part("roles"),
        )
        classifiers = {
            key: VerbClassifier._from_archive(senses.part(key), n_jobs)
            for key in INVENTORIES
            if key in senses.header
        }
        stages = {
            k: restore_stages(roles.part(k), kernel, True) for k in LABELLED if k in classifiers
        }
        encoding = parts.restore_encoding(archive.part("encoding"))
        inventories = {key: each.classifier.inventory for key, each in stages.items()}
        tagger = Tagger.from_archive(archive.part("tagger"), inventories) if encoding else None
        counts = archive.value("counts", dict[str, dict[str, Counts]])
        calibration = archive.value("calibration", dict[str, list[Weight]])
        require(stages and counts.keys() == classifiers.keys(), "it lacks an inventory")
        sizes = {key: len(weights) for key, weights in calibration.items()}
        require(sizes == dict.fromkeys(stages, len(UNCALIBRATED)), "it lacks its calibration")
        require(_has_all_classes(lexicon, classifiers), "its lexicon lacks some classes")
        return cls._of(
            SenseModel(lexicon, classifiers, counts, archive.value("weights", dict[str, Weight])),
            RoleModel(lexicon, stages, calibration, tagger),
            encoding,
            archive.value("sources", list[str]),
        )

    def __repr__(self) -> str:
        return f"<EnglishModel: {', '.join(self._senses.lexicon.releases.values())}>"


def _has_all_classes(lexicon: UnifiedLexicon, classifiers: dict[str, VerbClassifier]) -> bool:
    own = classifiers[VERB_CLASS].inventory_.class_counts if VERB_CLASS in classifiers else ()
    return {NONE, *lexicon.classes}.issuperset(own)
