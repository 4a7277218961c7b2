"""Pictures for figures. A PNG is smaller to send and quicker to paint than a heat map."""

import base64
import io

import numpy as np
import plotly.colors
import plotly.graph_objects as go
import xarray as xr
from PIL import Image, ImageColor

from bandlab.plots.style import PALETTE

MAX_SIDE = 400
NO_DATA = (240, 240, 240)

# Okabe and Ito's colours, then Paul Tol's muted and light ones.
CLASS_COLOURS = (
    *PALETTE,
    *("#332288", "#882255", "#999933", "#44AA99", "#DDCC77", "#117733", "#FFAABB", "#99DDFF"),
    *("#AA4499", "#BBCC33", "#EE8866", "#777777"),
)


def preview(image: xr.DataArray, max_side: int = MAX_SIDE) -> tuple[xr.DataArray, int]:
    """Every so many rows and columns of a cube or a map, to suit a screen; and that stride."""
    stride = -(-max(image.shape[:2]) // max_side)
    return image[::stride, ::stride], stride


def png(pixels: np.ndarray) -> str:
    """A grey or RGB array of bytes as the ``source`` of an image trace."""
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "png", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def stretch(values: np.ndarray) -> np.ndarray:
    """Scale to [0, 1] between the 2nd and the 98th percentile. No-data stays NaN."""
    present = np.isfinite(values)
    if not present.any():
        return np.full(values.shape, np.nan)
    low, high = np.percentile(values[present], [2, 98])
    return np.where(present, np.clip((values - low) / ((high - low) or 1), 0, 1), np.nan)


def paint(codes: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Look each code up in a table of RGB rows. A negative code is no-data."""
    return np.vstack([colours, NO_DATA]).astype(np.uint8)[np.where(codes < 0, -1, codes)]


def shade(shares: np.ndarray, scale: str = "Greys_r") -> np.ndarray:
    """Values in [0, 1] as RGB, on one of plotly's sequential colour scales."""
    stops = rgb(getattr(plotly.colors.sequential, scale))
    levels, places = np.linspace(0, 1, 256), np.linspace(0, 1, len(stops))
    table = np.column_stack([np.interp(levels, places, channel) for channel in stops.T])
    return paint(np.nan_to_num(np.clip(shares, 0, 1) * 255, nan=-1).astype(int), table)


def rgb(colours: list[str]) -> np.ndarray:
    """CSS colours as rows of red, green and blue."""
    return np.array([ImageColor.getrgb(colour)[:3] for colour in colours]).reshape(-1, 3)


def class_colours(target: xr.DataArray | None, classes: np.ndarray) -> list[str]:
    """The colour of each class value: the one that its file gives, or else one of ours."""
    attrs = {} if target is None else target.attrs
    values, colours = (
        np.atleast_1d(attrs.get(key, [])).tolist() for key in ("class_values", "class_colors")
    )
    known = dict(zip(values, colours, strict=False))
    return [
        known.get(value, CLASS_COLOURS[place % len(CLASS_COLOURS)])
        for place, value in enumerate(np.asarray(classes).tolist())
    ]


def picture(pixels: np.ndarray, stride: int = 1) -> go.Image:
    """An image trace whose axes count the pixels of the full scene."""
    hover = "row %{y}, column %{x}<extra></extra>"
    return go.Image(source=png(pixels), dx=stride, dy=stride, hovertemplate=hover)


def pixel_axes(figure: go.Figure, row: int, col: int) -> None:
    """Name a picture's axes and hug them round it."""
    hugging = {"constrain": "domain", "showgrid": False, "showline": False, "row": row, "col": col}
    figure.update_xaxes(title_text="Column (pixels)", **hugging)
    figure.update_yaxes(title_text="Row (pixels)", **hugging)
