"""`dropleaf train` and `dropleaf evaluate`."""

import time
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..document.budget import Budget
from ..errors import DropleafError, UsageError
from .documents import MaxWordsOption, RatioOption
from .terminal import tell

app = typer.Typer()

_TRAINING_PACKAGES = ("torch", "onnx", "safetensors", "huggingface_hub", "nltk")
_BLIND_SYSTEMS = "clean-lead,default"
SeedOption = Annotated[
    int, typer.Option("--seed", metavar="N", min=0, max=2**32 - 1, help="For every random choice.")
]


@app.command()
def train(
    corpus: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The folder of corpora.")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FOLDER", file_okay=False, help="A new folder for the model."),
    ],
    seed: SeedOption = 0,
    epochs: Annotated[int, typer.Option("--epochs", metavar="N", min=1, help="Passes for the encoder.")] = 16,
    teacher: Annotated[
        str | None,
        typer.Option("--distil", metavar="MODEL", help="Copy this model, and train only its fast encoder."),
    ] = None,
) -> None:
    """Rebuild the parsers and all models. Use the result with --model FOLDER, or FOLDER/fast."""
    if not all(map(find_spec, _TRAINING_PACKAGES)):
        raise DropleafError("training needs more packages: pip install 'dropleaf[train]'")
    from ..training.train import train as train_all

    started = time.monotonic()
    train_all(
        corpus,
        output,
        seed,
        epochs,
        lambda step: tell(f"{(time.monotonic() - started) / 60:5.1f} min  {step}"),
        teacher,
    )
    print(output)


@app.command()
def evaluate(
    file: Annotated[
        Path,
        typer.Argument(
            exists=True, dir_okay=False, help="JSON Lines with text, and summaries or a compression."
        ),
    ],
    max_words: MaxWordsOption = None,
    ratio: RatioOption = None,
    trees: Annotated[
        Path | None,
        typer.Option(
            "--trees",
            metavar="FOLDER",
            exists=True,
            file_okay=False,
            help="ID.dis, .rs3 or .rs4, for pd-edu and pd-sent.",
        ),
    ] = None,
    systems: Annotated[
        str | None, typer.Option("--systems", metavar="NAMES", help="Only these, such as edu,default.")
    ] = None,
    split: Annotated[
        Literal["tune", "held-out"] | None,
        typer.Option("--split", help="Only this part of a training corpus."),
    ] = None,
    model: Annotated[
        str, typer.Option("--model", metavar="NAME", help="fast, or a trained folder.")
    ] = "default",
    seed: SeedOption = 0,
    packets: Annotated[
        Path | None,
        typer.Option(
            "--packets", metavar="FOLDER", file_okay=False, help="Write a blind comparison for readers here."
        ),
    ] = None,
    ratings: Annotated[
        Path | None,
        typer.Option(
            "--ratings",
            metavar="FOLDER",
            exists=True,
            file_okay=False,
            help="Score readers' ratings; FILE is the key.",
        ),
    ] = None,
) -> None:
    """Score every system against references, with intervals for its gap to the opening words.

    Without --max-words or --ratio, a summary has 50 words and a sentence its reference's length.
    With --packets, readers judge instead, and documents take turns at 60 words and a quarter.
    """
    if ratings:
        if packets:
            raise UsageError("give --packets to write a comparison, or --ratings to score one, not both")
        return _score_ratings(file, ratings, seed)

    from rich.console import Console
    from rich.progress import track

    from ..evaluation.blind import write_packets
    from ..evaluation.comparison import BASELINE, compare
    from ..evaluation.examples import read_examples
    from ..evaluation.significance import RESAMPLES
    from ..evaluation.systems import Systems
    from ..models.manifest import model_folder, read_manifest

    budget, examples = Budget(max_words, ratio), read_examples(file, split, with_references=not packets)
    all_systems = Systems(model, trees, seed)
    available = all_systems.for_readers if packets else all_systems.by_name
    systems = systems or (_BLIND_SYSTEMS if packets else None)
    names = [BASELINE, *(name.strip().lower() for name in systems.split(","))] if systems else list(available)
    if unknown := [name for name in names if name not in available]:
        raise UsageError(
            f"no system {unknown[0]!r}: choose from {', '.join(available)}; pd-edu and pd-sent need --trees"
        )
    console = Console(stderr=True)
    progress = track(examples, "Scoring", console=console, transient=True, disable=not console.is_terminal)
    chosen = {name: available[name] for name in names}
    if packets:
        for reason in write_packets(progress, chosen, budget, packets, seed):
            tell(f"skipped {reason}")
        return tell(
            f"give readers the files in {packets / 'packets'}, and keep {packets / 'key.json'} from them"
        )
    comparison = compare(progress, chosen, budget)
    for reason in comparison.skipped:
        tell(f"skipped {reason}")
    if len(comparison.skipped) == len(examples):
        raise DropleafError(f"{file} has nothing to score")
    print(comparison.table(seed))
    print(f"\nIn brackets: the gap to {BASELINE} and its 95% interval, from {RESAMPLES} paired resamples.")
    print(
        f"examples:{len(examples) - len(comparison.skipped)} seed:{seed} "
        f"rouge-score:{version('rouge-score')} "
        f"model:{read_manifest(model_folder(model)).version} dropleaf:{version('dropleaf')}"
    )


def _score_ratings(key: Path, folder: Path, seed: int) -> None:
    from ..evaluation.blind import ratings_table, read_ratings

    scores, unrated = read_ratings(key, folder)
    if unrated:
        tell(f"left out {unrated} document{'s' * (unrated > 1)} that had a shortening with no rating")
    print(ratings_table(scores, seed))
    print("\nThe last two columns are on coherence plus quality, with a 95% interval for the gap.")
    print(f"documents:{len(next(iter(scores.values())))} seed:{seed}")
