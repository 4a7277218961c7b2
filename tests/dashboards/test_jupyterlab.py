"""The dashboards in JupyterLab, whose widget manager is not Voila's."""

import secrets

import nbformat

from tests.browser import caption, drawn, free_port, press, repainting, serving

CODE = "import bandlab as bl\nbl.dashboards.replay(bl.FCMBS(4).fit(bl.datasets.load('wine')))"


def test_a_search_is_stepped_through_and_run_again(page, tmp_path, monkeypatch):
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(CODE)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "a.ipynb")
    port, token = free_port(), secrets.token_hex(16)
    command = [
        *("jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        f"--IdentityProvider.token={token}",
        # Otherwise JupyterLab asks other hosts for news, updates and extensions.
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    with serving(command, port, tmp_path / "lab.log", cwd=tmp_path):
        page.goto(f"http://127.0.0.1:{port}/lab/tree/a.ipynb?token={token}")
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Cell .cm-content").first.click()
        page.keyboard.press("Control+Enter")
        drawn(page)
        before = caption(page)
        with repainting(page):
            press(page, "Next")
        assert caption(page) != before
        page.get_by_label("Bands", exact=True).fill("2")
        with repainting(page):
            press(page, "Run")
