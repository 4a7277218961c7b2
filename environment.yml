# conda env create -f environment.yml, from this folder.
name: bandlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - anywidget
  - dask-core
  - h5py
  - ipykernel
  - ipywidgets
  - jupyterlab
  - netcdf4
  - numba
  - plotly
  - pyarrow-core
  - rasterio
  - rioxarray
  - scikit-image
  - scikit-learn
  - voila
  - xarray
  - pip
  # pyproject.toml holds the version bounds, and brings the small packages not named above. One is
  # chemotools, whose conda build asks for a pyarrow too old for this Python.
  - pip:
      - --editable .
