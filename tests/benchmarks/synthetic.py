"""The synthetic spectra of every benchmark."""

import numpy as np

_CURVES = 30


def mixtures(n_samples, n_bands, n_classes=0):
    """Noisy mixtures of random curves, in float32, and their target.

    That is a class, from 1, on which the shares depend; or else the share of the first curve.
    """
    rng = np.random.default_rng(0)
    classes = rng.integers(max(1, n_classes), size=n_samples)
    shares = rng.random((max(1, n_classes), _CURVES), "f4")[classes]
    shares += rng.random(shares.shape, "f4")
    spectra = shares @ rng.standard_normal((_CURVES, n_bands), "f4").cumsum(axis=1)
    spectra += 0.5 * rng.standard_normal(spectra.shape, "f4")
    return spectra, classes + 1 if n_classes else shares[:, 0].astype(float)


def counts(shape):
    """A cube of them, as a sensor's 16-bit numbers."""
    spectra = mixtures(shape[0] * shape[1], shape[2])[0]
    return (2000 + 10 * spectra).astype("<i2").reshape(shape)
