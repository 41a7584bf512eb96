"""The options that the queue's commands share."""

from typing import Annotated

import typer

from ..settings import MAX_PRIORITY, Settings

Paths = Annotated[
    list[str] | None, typer.Argument(metavar="PATH", help="Files or folders; - is standard input.")
]
DbOption = Annotated[
    str, typer.Option("--db", envvar="DROPLEAF_DB", metavar="URL", help="sqlite:///FILE or postgresql://...")
]
BrokerOption = Annotated[
    str | None,
    typer.Option(
        "--broker",
        envvar="DROPLEAF_BROKER",
        metavar="URL",
        help="redis://... or amqp://... Without one, the database carries the messages.",
    ),
]
# Accepted, so that a script can give every command the same pair of options.
UnusedBrokerOption = Annotated[str | None, typer.Option("--broker", hidden=True)]
LengthsOption = Annotated[
    str | None,
    typer.Option("--lengths", metavar="LIST", help="Store only the summary and these, as in 50,100,10%."),
]
BatchSizeOption = Annotated[
    int | None,
    typer.Option("--batch-size", metavar="N", min=1, help=f"EDUs in a syntax job [{Settings.batch_size}]."),
]
MaxWordsOption = Annotated[
    int | None,
    typer.Option("--max-words", metavar="N", min=1, help="The longest within N words, not the summary."),
]
StoredModelOption = Annotated[
    str | None, typer.Option("--model", metavar="NAME", help="Only the results of this model.")
]

FromOption = Annotated[
    str | None,
    typer.Option("--from", metavar="URL", help="The database that --query reads: any SQLAlchemy URL."),
]
QueryOption = Annotated[str | None, typer.Option("--query", metavar="SQL", help="Each row is a document.")]
CollectionOption = Annotated[
    str | None, typer.Option("--collection", metavar="NAME", help="The documents that are named NAME#key.")
]
IdFieldOption = Annotated[
    str | None,
    typer.Option("--id-field", metavar="NAME", help="The field or column that holds the key [id]."),
]
CarryOption = Annotated[
    list[str] | None,
    typer.Option(
        "--carry", metavar="LIST", help="Fields or columns to keep as metadata, as in section,date."
    ),
]
PruneOption = Annotated[
    bool, typer.Option("--prune", help="Delete the collection's documents that the input no longer has.")
]
PriorityOption = Annotated[
    int | None,
    typer.Option(
        "--priority", metavar="N", min=-MAX_PRIORITY, max=MAX_PRIORITY, help="Higher goes first [0]."
    ),
]
