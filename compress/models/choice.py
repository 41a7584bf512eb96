"""What can be asked of each model. Light enough to check before a document is queued."""

from ..errors import UsageError
from ..options import Options
from .manifest import model_folder, read_manifest


def check_options(options: Options, written_format: int | None = None) -> None:
    written_format = written_format or read_manifest(model_folder(options.model)).format
    if options.model == "classic":
        for wish, name in ((options.focus, "focus"), (options.gaps, "mark gaps")):
            if wish:
                raise UsageError(f"the classic model cannot {name}: use the default model")
    if options.max_risk and (options.model == "classic" or written_format == 1):
        which = "the classic model" if options.model == "classic" else "a model folder of format 1"
        raise UsageError(f"{which} gives no risks, so max_risk can only be 0: use the default model")
