"""The command line. Each command is a module here that imports the library only when it runs."""

import atexit
import gc
from importlib import import_module
from typing import Any

import click

from bandlab.cli.terminal import printable
from bandlab.core.errors import BandlabError

COMMANDS = ("app", "info", "select", "cluster", "features")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (BandlabError, OSError) as error:
            raise click.ClickException(" ".join(printable(str(error)).split())) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="bandlab")
def main() -> None:
    """Choose the few wavelengths that matter in hyperspectral cubes and infrared spectra."""
    # Otherwise Python spends a good part of a second sweeping the libraries' objects as it ends.
    atexit.register(gc.freeze)
