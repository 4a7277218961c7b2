title: bandlab
author: the bandlab maintainers
copyright: ""
only_build_toc_files: false

execute:
  # builder/execution.py has run the notebooks already.
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

sphinx:
  config:
    # Jupyter Book's own list includes Thebe, whose script fails on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinx_togglebutton
    autodoc_typehints: none
    napoleon_use_ivar: true
    strip_signature_backslash: true  # or fitted attributes lose their final underscore
    html_extra_path: [_extra]
    html_show_copyright: false
    mathjax_path: tex-svg.js
    myst_heading_anchors: 3
    nb_merge_streams: true
    html_theme_options:
      logo: { text: bandlab }
      home_page_in_toc: true
      navbar_persistent: []
      use_download_button: false
      use_fullscreen_button: false
