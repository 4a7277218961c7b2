"""plotly.js, which a page gets from its kernel unless the app's server has put it in the page."""

from importlib.resources import files

#: Set in the environment of a kernel whose page loads the script by itself.
IN_PAGE = "BANDLAB_PLOTLY_IN_PAGE"
FILE_NAME = "plotly.min.js"
#: Loads it while Voila is still starting. canvas.js waits for this promise.
LOADER = f'<script>bandlabPlotlyInPage = import("./voila/files/{FILE_NAME}")</script>'


def plotly_script() -> bytes:
    return files("plotly").joinpath("package_data", FILE_NAME).read_bytes()
