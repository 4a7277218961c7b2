"""Serve one dashboard with Voila: behind a token, a kernel for each page, and none left behind."""

import asyncio
import html
import logging
import os
import re
import secrets
import shutil
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.utils import run_sync
from jupyter_server.auth.identity import PasswordIdentityProvider
from traitlets import default
from traitlets.config import Config
from voila.app import Voila

from bandlab.dashboards import script

# A kernel whose page has vanished without a word, as when a laptop sleeps, goes after this long.
ORPHAN_SECONDS = 600
# Voila's page asks another host for icons that it already has, and paints nothing until it hears.
_OWN_STYLES_ONLY = "frame-ancestors 'self'; style-src 'self' 'unsafe-inline' blob: data:"
# Any other JupyterLab extension that happens to be installed would only delay the first paint.
_EXTENSIONS = [
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager8",
    "anywidget",
]


class _Visitors(PasswordIdentityProvider):
    def get_user(self, handler: Any) -> Any:
        # Voila never sets this cookie, without which a closing page cannot end its kernel.
        if not handler.get_cookie("_xsrf"):
            handler.set_cookie("_xsrf", secrets.token_hex(16), samesite="Strict")
        return super().get_user(handler)


class _ThisPython(KernelSpecManager):
    """Ignores installed kernels, which may belong to a Python that has no bandlab."""

    @default("kernel_dirs")
    def _no_folders(self) -> list[str]:
        return []


class _Server(Voila):
    announce: Callable[[str], Any]
    show_in_browser = False

    def launch_browser(self) -> None:
        """Voila calls this once it listens."""
        address = f"{self.connection_url}?token={self.token}"
        self.announce(address)
        if self.show_in_browser:
            # By way of a private file, since other users can read a browser's command line.
            doorway = Path(self.connection_dir, "open.html")
            doorway.write_text(
                f'<meta http-equiv="refresh" content="0;url={html.escape(address)}">'
            )
            threading.Thread(target=webbrowser.open, args=[doorway.as_uri()], daemon=True).start()

    def stop(self) -> None:
        """End the kernels outright: a busy one that is asked to end prints a traceback."""
        run_sync(self._end_kernels)()
        shutil.rmtree(self.connection_dir)

    async def _end_kernels(self) -> None:
        # Otherwise Voila would wait for the next visitor's kernel to start, only to end it.
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        for kernel in self.kernel_manager.list_kernel_ids():
            await self.kernel_manager.get_kernel(kernel).shutdown_kernel(now=True)


def serve(
    code: str, *, ip: str, port: int, open_browser: bool, announce: Callable[[str], Any]
) -> None:
    """Serve the widget that ``code`` ends in, until interrupted. ``announce`` gets the address."""
    config = Config(
        Voila={
            "ip": ip,
            "port": port,
            "token": secrets.token_hex(24),
            "identity_provider_class": _Visitors,
            "log_level": logging.ERROR,
            "open_browser": True,
            "tornado_settings": {
                "headers": {"Content-Security-Policy": _OWN_STYLES_ONLY},
            },
        },
        VoilaConfiguration={
            "preheat_kernel": True,
            "kernel_spec_manager_class": _ThisPython,
            "file_allowlist": [re.escape(script.FILE_NAME)],
            "extension_allowlist": _EXTENSIONS,
        },
        # Otherwise other users of the machine could listen to what a kernel sends.
        KernelManager={"transport_encryption": "auto"},
        # The next visitor's kernel starts only once this visitor's page has had time to paint.
        VoilaKernelManager={"fill_delay": 3},
        MappingKernelManager={"cull_idle_timeout": ORPHAN_SECONDS, "cull_interval": 60},
    )
    # Tornado misreads Jupyter's ping settings, and would warn about them for every page.
    logging.getLogger("tornado.general").setLevel(logging.ERROR)
    # Voila serves files from the notebook's folder, so that folder holds nothing of the user's.
    with (
        tempfile.TemporaryDirectory(prefix="bandlab-") as folder,
        tempfile.TemporaryDirectory(prefix="bandlab-") as scratch,
    ):
        # Uploads then go with the server, however their kernel ended.
        code = f"import tempfile\ntempfile.tempdir = {scratch!r}\n{code}"
        notebook = Path(folder, "bandlab.ipynb")
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        Path(folder, script.FILE_NAME).write_bytes(script.plotly_script())
        os.environ[script.IN_PAGE] = "1"
        loader = nbformat.v4.new_markdown_cell(script.LOADER)
        cells = [loader, nbformat.v4.new_code_cell(code)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), notebook)
        server = _Server(config=config)
        server.announce, server.show_in_browser = announce, open_browser
        server.initialize([str(notebook)])
        server.start()
